"""What a new store, as in a clone, makes of commands that earlier commits replaced."""

import shutil

import pytest

from featledger.snapshot import first_opening
from support import feature

REAL, EASY = "test -f built", "test -f other"


@pytest.fixture
def started(repo):
    repo.write("other", "")
    repo.write_ledger(feature("F1", command=REAL), feature("F2"))
    repo.commit()

    def commit(*edits, id="F1"):
        for edit in edits:
            repo.edit(id, **edit)
            repo.commit()

    return commit


def waiting(cli):
    return [
        (each["id"], change["old"], change["new"])
        for each in cli("review", "--json").json
        for change in each["changes"]
    ]


@pytest.mark.parametrize(
    "edits",
    [
        [{"status": "passing", "verification": EASY}],
        [{"status": "passing"}, {"verification": EASY}],
        [{"status": "passing"}, {"verification": ""}, {"verification": EASY}],
        [{"status": "passing"}, {"status": "active"}, {"verification": "ls"}, {"verification": EASY}],
    ],
)
def test_a_command_replaced_in_or_after_the_pass_waits(repo, cli, started, edits):
    started(*edits, {"description": "Worded anew"})
    assert waiting(cli) == [("F1", REAL, EASY)]
    assert cli("restore", "F1", "--yes").code == 0
    assert (repo.item("F1")["verification"], repo.item("F1")["description"]) == (REAL, "Worded anew")
    assert waiting(cli) == []


def test_earlier_undone_and_first_commands_wait_for_nobody(cli, started):
    started(
        {"verification": "ls"},
        {"verification": REAL},
        {"status": "passing"},
        {"verification": EASY},
        {"verification": REAL},
    )
    started({"status": "passing"}, {"verification": EASY}, id="F2")
    assert waiting(cli) == []


def test_a_committed_approval_covers_its_command_and_no_later_one(repo, cli, started):
    started({"status": "passing"})
    repo.git("switch", "-qc", "work")
    started({"verification": EASY})
    assert cli("accept", "F1", "--yes").code == 0
    started({"description": "Worded anew"})
    shutil.rmtree(repo.root / ".git/featledger")
    assert [each for each in waiting(cli) if each[0] == "F1"] == []
    started({"verification": "test -d ."})
    shutil.rmtree(repo.root / ".git/featledger")
    assert waiting(cli) == [("F1", EASY, "test -d .")]


def test_a_long_history_is_examined_before_anything_is_green(repo, cli, started, monkeypatch):
    monkeypatch.setattr(first_opening, "SHORT_HISTORY", 1)
    started({"status": "passing"}, {"verification": EASY})
    assert repo.snapshot().reviews == ()
    cli("verify", "F1")
    assert repo.snapshot().find("F1").proof == "unreviewed"
    assert waiting(cli) == [("F1", REAL, EASY)]


def test_status_says_the_same_of_a_long_history_as_of_a_short_one(repo, cli, started, monkeypatch):
    started({"status": "passing"}, {"verification": EASY})
    shutil.copytree(repo.root, clone := repo.root.parent / "clone")
    short = cli("status", "--json").json["findings"]
    monkeypatch.setattr(first_opening, "SHORT_HISTORY", 1)
    monkeypatch.chdir(clone)
    assert cli("status", "--json").json["findings"] == short
