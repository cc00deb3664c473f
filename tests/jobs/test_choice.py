import pytest

from featledger.model.errors import FeatledgerError
from featledger.model.job_choice import choose_categories, read_words
from support import feature


@pytest.fixture
def snapshot(repo):
    repo.begin(feature("F1", category="Search"), feature("F2"), feature("user-login"), feature("Big one"))
    return repo.snapshot()


def test_operands_are_ids_or_one_description(snapshot):
    for words, plans, ids, description in [
        (["f2", "@1", "F2"], False, ("F2", "F1"), None),
        (["F1, F2"], True, ("F1", "F2"), None),
        (["big one"], True, ("Big one",), None),
        (["Finish F1 first", "F1"], False, ("F1",), "Finish F1 first"),
        (["Greet"], True, (), "Greet"),
    ]:
        assert read_words(words, snapshot, plans=plans) == (ids, description)


def test_a_mistyped_id_never_becomes_a_description(snapshot):
    slips = [(["F9"], True), (["F1 F9"], True), (["user-lgoin"], True), (["signup"], False)]
    for words, plans in [*slips, (["Share", "notes"], True)]:
        with pytest.raises(FeatledgerError, match="has no item"):
            read_words(words, snapshot, plans=plans)


def test_a_category_is_spelt_as_in_the_ledger(snapshot):
    assert choose_categories(["search "], snapshot) == ("Search",)
    with pytest.raises(FeatledgerError, match="no category 'serch'"):
        choose_categories(["serch"], snapshot)
