"""How a check's text is read and run, through the command line."""

import sqlite3
from contextlib import closing

import pytest

from featledger.model.items import digest
from support import feature

LIKE_COMMAND, LIKE_PROSE = "sh export.sh writes data.csv", "./export.sh sync inbox"


@pytest.fixture
def unsure(repo):
    def write(text):
        repo.write("export.sh", "touch ../ran\n").chmod(0o755)
        repo.write_ledger(feature("A", command=text))
        repo.commit()
        return repo.root.parent / "ran"

    return write


def test_a_later_step_hides_no_failure_and_an_early_reader_causes_none(repo, cli):
    repo.write_ledger(
        feature("A", command="test -f missing; rm -f tmp.db"), feature("B", command="seq 200000 | grep -q 1")
    )
    repo.commit()
    assert [cli("verify", id, "--json").json["results"][0]["verdict"] for id in "AB"] == ["fail", "pass"]


@pytest.mark.parametrize(("text", "verb"), [(LIKE_COMMAND, "accept"), (LIKE_PROSE, "bind")])
def test_an_unsure_text_runs_only_once_a_person_confirms_it(repo, cli, unsure, monkeypatch, text, verb):
    ran = unsure(text)
    confirm = (verb, "A", "--yes", *(("--command", text) if verb == "bind" else ()))
    assert [(item["command"], item["unsure"]) for item in cli("list", "--json").json] == [(None, text)]
    assert "featledger accept A" in cli("verify", "A", "--json").json["error"]["message"]
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        assert cli(*confirm).code == 3
    assert not ran.exists()

    assert cli(*confirm).code == 0
    assert repo.item("A")["confirmed_command"] == text
    assert (cli("verify", "A").code, ran.exists(), cli("review", "--json").json) == (0, True, [])


def test_confirming_by_an_outside_edit_waits_for_review(repo, cli, unsure):
    unsure(LIKE_COMMAND)
    cli("list")
    repo.write_ledger(feature("A", command=LIKE_COMMAND, confirmed_command=LIKE_COMMAND))
    assert [review["kind"] for review in cli("review", "--json").json] == ["reworded"]
    assert cli("restore", "A", "--yes", "--json").json["unsure"] == LIKE_COMMAND


def test_an_unsure_text_keeps_its_hash_and_what_a_person_bound_stays_a_command(repo, cli, unsure):
    unsure(LIKE_COMMAND)
    item = cli("show", "A", "--json").json
    with closing(sqlite3.connect(repo.root / ".git/featledger/store.db")) as db, db:
        # As 0.1.0 stored a command that a person bound.
        changed = db.execute(
            "UPDATE accepted SET at = at + 1, body = replace(body, ?, ?) WHERE exam = ?",
            (
                '"command": null',
                f'"command": "{LIKE_COMMAND}"',
                digest(item["title"], item["description"], LIKE_COMMAND, *item["steps"]),
            ),
        )
        assert changed.rowcount == 1
    assert cli("verify", "A").code == 0
