"""A record compares, hashes and prints as the dataclass of the same fields does."""

import dataclasses
import inspect
import pickle

import pytest

from featledger.model.records import asdict, field, mutable_record, record, replace


@record
class Box:
    name: str
    size: int = 1
    labels: dict = field(default_factory=dict, hash=False)
    cache: object = field(default=None, compare=False, repr=False)


@record
class Word:
    name: str


def test_the_first_value_is_built_like_the_later_ones():
    @record
    class Sum:
        parts: list = field(default_factory=list)
        total: int = field(init=False)

        def __post_init__(self):
            self.total = sum(self.parts)

    assert [(each.parts, each.total) for each in (Sum(), Sum(), Sum([1, 2]))] == [
        ([], 0),
        ([], 0),
        ([1, 2], 3),
    ]


def test_records_are_equal_by_their_class_and_compared_fields():
    assert Box("a", cache=1) == Box("a", cache=2)
    assert Box("a") not in (Box("b"), Box("a", 2), Box("a", labels={"x": 1}), Word("a"), ("a", 1, {}))
    assert Word("a") == Word("a") != "a"


def test_equal_records_hash_alike():
    assert len({Box("a", labels={"x": 1}), Box("a", labels={"x": 1}, cache=[]), Box("b")}) == 2


def test_a_record_shows_its_fields():
    assert repr(Box("a", cache="hidden")) == "Box(name='a', size=1, labels={})"


def test_dataclasses_takes_a_record_for_one_of_its_own():
    box = Box("a", labels={"word": Word("b")})
    assert dataclasses.is_dataclass(box)
    plain = {"name": "a", "size": 1, "labels": {"word": {"name": "b"}}, "cache": None}
    assert asdict(box) == dataclasses.asdict(box) == plain
    assert replace(box, size=2) == dataclasses.replace(box, size=2) == Box("a", 2, box.labels)
    assert [(each.type, each.compare) for each in dataclasses.fields(Box)][::3] == [
        (str, True),
        (object, False),
    ]
    assert pickle.loads(pickle.dumps(box)) == box


def test_a_record_takes_its_fields_and_no_others():
    assert Box("a").labels is not Box("a").labels
    assert list(inspect.signature(Box).parameters) == ["name", "size", "labels", "cache"]
    for wrong in (Box, lambda: Box("a", colour="red"), lambda: replace(Box("a"), colour="red")):
        with pytest.raises(TypeError, match=r"Box\.__init__"):
            wrong()


def test_replace_keeps_every_field_of_a_real_dataclass():
    @dataclasses.dataclass(kw_only=True)
    class Point:
        x: int = 0
        y: int = 0

    assert replace(Point(x=1), y=2) == Point(x=1, y=2)


def test_a_mutable_record_has_its_values_in_vars_and_no_hash():
    @mutable_record
    class Pile:
        parts: list = field(default_factory=list)
        size: int = 0

    pile = Pile()
    pile.size = 3
    assert (vars(pile), pile) == ({"parts": [], "size": 3}, Pile([], 3))
    with pytest.raises(TypeError, match="unhashable"):
        hash(pile)


def test_the_field_of_dataclasses_is_refused_and_not_taken_for_a_default():
    with pytest.raises(TypeError, match=r"Pile\.parts needs the `field` of featledger"):

        @record
        class Pile:
            parts: list = dataclasses.field(default_factory=list)
