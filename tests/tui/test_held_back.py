"""What a person sees of a pass that a control holds back. The controls' answers are given here."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from featledger.api import Ledger
from featledger.gate.verification import verify
from featledger.model.alarms import alarms_between
from featledger.model.diff import line_diff
from featledger.model.findings import Change, FindingKind
from featledger.model.grounds import Cheat, Grounds, Strength
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.views import shapes
from featledger_cli.junit import junit_xml
from featledger_tui.changes import move_note
from support import feature

OLD = (
    "import cart\n"
    + "\n" * 30
    + "def test_total():\n    cart.add(2)\n    cart.add(3)\n    assert cart.total() == 5\n"
)
WEAKENED = (Change("tests/test_cart.py", OLD, OLD.replace("== 5", ">= 0")),)
GROUNDS = {
    "F1": Grounds("t", changed=WEAKENED, reported="assert 4 == 5"),
    "F2": Grounds("t", changed=WEAKENED, reported="assert 4 == 5"),
    "F3": Grounds("t", Strength.HOLLOW, "also passes without 47e722a"),
    "F4": Grounds(
        "t",
        Strength.STRONG,
        "fails without 47e722a",
        cheats=(Cheat("cart.py", 7, "return True", "`__eq__` is always true"),),
    ),
}


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.setattr(
        "featledger.gate.checks.weigh", lambda _, trials, *rest: [GROUNDS[each.entry.id] for each in trials]
    )
    repo.write("built", "")
    return repo.begin(*(feature(id, "passing", "test -f built") for id in GROUNDS))


def test_a_diff_names_its_test_and_numbers_its_lines():
    (hunk,) = line_diff(OLD.replace("\n", "\r\n"), WEAKENED[0].new)
    assert [(each.side, each.number, each.text) for each in hunk] == [
        ("same", 32, "def test_total():"),
        ("same", 34, "    cart.add(3)"),
        ("old", 35, "    assert cart.total() == 5"),
        ("new", 35, "    assert cart.total() >= 0"),
    ]


@pytest.mark.slow
def test_it_is_green_nowhere_outside_the_workbench(repo, project):
    before = repo.snapshot()
    report = verify(project, *GROUNDS)
    assert [each["passed"] for each in shapes.report(report)["results"]] == [False, False, False, True]
    failures = ElementTree.fromstring(junit_xml(report, "ledger", {})).iter("failure")
    assert [each.get("type") for each in failures] == ["test_changed", "test_changed", "hollow"]
    alarms = alarms_between(before, repo.snapshot())
    assert [(each.kind, each.message[:6]) for each in alarms] == [
        ("held_back", "F1, F2"),
        ("held_back", "F3: It"),
    ]
    assert not Ledger(repo.root).verify("F3").passed
    assert repo.cli("review").stdout.count("35 -     assert cart.total() == 5") == 1
    written = repo.cli("report").stdout
    assert "1 proven, 3 held back" in written
    assert "cart.py:7" in written
    assert repo.json("show", "F4")["belief"] == "passes now; fails without 47e722a"
    assert repo.cli("accept", "F1", "F3", "--yes").returncode == 0
    assert [review.id for review in repo.snapshot().reviews] == ["F2"]


@pytest.mark.slow
async def test_one_look_and_one_key_settle_all_that_a_change_holds(project, workbench):
    async with workbench(project, size=(80, 24)) as person:
        await person.press("V")
        await person.sees("3 unreviewed", "headline")
        await person.press("2")
        await person.sees("35 +     assert cart.total() >= 0", "detail")
        assert "The accepted version fails: assert 4 == 5" in person.text("detail")
        await person.press("a")
        await person.sees("3 verified", "headline")
        await person.sees("also passes without 47e722a", "detail")
        await person.press("1")
        await person.sees("✓ pass", "detail")


@pytest.mark.slow
async def test_one_key_restores_a_test_that_the_real_control_caught(repo, workbench):
    repo.write("total", "5\n")
    script = repo.write("tests/check.sh", "grep -qx 5 total\n")
    project = repo.begin(feature("F1", "passing", "sh tests/check.sh"))
    assert verify(project, "F1").passed
    repo.write("total", "4\n")
    script.write_text("grep -qx 4 total\n")
    done = repo.cli("verify", "F1")
    assert (done.returncode, done.stdout[:15]) == (1, "! F1  held back")
    async with workbench(project) as person:
        await person.sees("1 + grep -qx 4 total", "detail")
        await person.sees("held back", "detail")
        await person.press("r")
        await person.stops_seeing("±")
    assert script.read_text() == "grep -qx 5 total\n"


def test_a_regressed_row_that_is_marked_passing_never_reads_as_passing(repo):
    repo.begin(feature("F1", "active"))
    was = replace(repo.snapshot().find("F1"), proof=Proof.REGRESSED)
    marked = replace(was, state=State.PASSING)
    assert move_note((was, marked)) == "now marked passing"
    assert move_note((was, replace(marked, objections=(FindingKind.TEST_CHANGED,)))) == "now held back"
