"""A record compares, hashes and prints as the dataclass of the same fields does."""

from dataclasses import field

from featledger.model.records import record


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
