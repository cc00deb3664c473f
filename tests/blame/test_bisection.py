import pytest
from hypothesis import given
from hypothesis import strategies as st

from featledger.blame import bisection
from featledger.blame.bisection import Bisection, Flaky
from featledger.model.runs import Verdict

VERDICTS = {"p": Verdict.PASS, "f": Verdict.FAIL, "s": Verdict.ERROR}


def search(history, hints=(), related=()):
    """`history` has a letter for each commit, oldest first."""
    parents = {str(place): [str(place - 1)] if place else [] for place in range(len(history))}
    made = Bisection(parents, lambda commit: VERDICTS[history[int(commit)]], hints, lambda _: related)
    tip = str(len(history) - 1)
    made.verdict(tip)
    return made, made.find(tip)


@given(st.text("pfs", max_size=28), st.lists(st.integers(0, 28).map(str), max_size=2))
def test_it_agrees_with_trying_every_commit(older, hints):
    history = older + "f"
    _, found = search(history, hints)
    good = history.rfind("p")
    if good < 0:
        assert found is None
    else:
        assert found.suspects == [str(place) for place in range(history.index("f", good), good, -1)]


def test_a_long_history_takes_few_runs_and_owns_up_to_those_left(monkeypatch):
    monkeypatch.setattr(bisection, "SPARE_RUNS", 0)
    made, found = search("p" * 4000 + "f" * 1000)
    assert found.suspects == ["4000"] and len(made.verdicts) < 25
    assert found.untried == 1000 - list(made.verdicts.values()).count(Verdict.FAIL)


def test_a_hint_finds_a_short_life(monkeypatch):
    monkeypatch.setattr(bisection, "SPARE_RUNS", 0)
    history = "f" * 300 + "p" + "f" * 300
    assert search(history)[1] is None
    assert search(history, hints=["300"])[1].suspects == ["301"]


def test_a_mend_is_looked_for_first_where_the_same_files_changed(monkeypatch):
    monkeypatch.setattr(bisection, "SPARE_RUNS", 1)
    assert search("pp" + "f" * 50 + "p" + "f" * 50, ["0"], related={"52"})[1].suspects == ["53"]


def test_one_lucky_verdict_is_not_believed():
    verdicts = iter("fppfpp")
    made = Bisection({"new": ["old"], "old": []}, lambda _: VERDICTS[next(verdicts)], (), lambda _: ())
    made.verdict("new")
    with pytest.raises(Flaky):
        made.confirm(made.find("new"))
