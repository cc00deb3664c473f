import json
import subprocess
import sys

import pytest

from featledger.files import replace_if_unchanged
from featledger.gate import backlog as gate_backlog
from featledger.gate import note_files
from featledger.model.wording import Wording
from featledger.notes.backlog.reader import read_backlog
from support import LEDGER, feature

# Flat out, it would pass the backlog's size limit at once, so each append is one byte of a comment.
APPENDER = """
import os, select, sys
held, count = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND), 0
print(flush=True)
while not select.select([0], [], [], 0)[0] and count < 900_000:
    file = held if count % 2 else os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND)
    os.write(file, b"%d" % (count % 10))
    if file != held:
        os.close(file)
    count += 1
print(count)
"""


@pytest.fixture
def backlog(repo):
    repo.begin(feature("F1", command="test -d .git"))
    return repo.write("BACKLOG.md", "- [ ] api/errors.py: keep which? — ask\n- [ ] two\n- [ ] three\n")


def test_every_checkbox_is_listed_and_an_open_fence_is_named(cli, backlog):
    backlog.write_text("- [x] a\n1. [ ] b\n+ [ ] c\n    - [ ] d\n- [~] e\n\n```\n- [ ] sample\n```\n")
    listed = cli("backlog", "--json")
    assert [(e["n"], e["text"], e["done"]) for e in listed.json] == [
        (n, text, text == "a") for n, text in enumerate("abcde", 1)
    ]
    assert listed.err == ""

    backlog.write_text("- [ ] a\n\n```\n- [ ] b\n")
    listed = cli("backlog", "--json")
    assert (listed.code, len(listed.json)) == (0, 1) and "line 3" in listed.err


def test_a_bom_crlf_and_file_modes_survive_in_all_three_files(cli, repo):
    items = [{"id": 1, "description": "メモを作成できる", "passes": False, "owner": "ä"}]
    texts = {
        LEDGER: json.dumps(items, indent=4, ensure_ascii=False) + "\n",
        "BACKLOG.md": "- [ ] メモを検索できる\n- [ ] two",
        "progress.md": "## 2026-02-01\n始めた\n",
    }
    paths = [repo.write(name, "\ufeff" + text.replace("\n", "\r\n")) for name, text in texts.items()]
    for path in paths:
        path.chmod(0o640)
    before = [path.read_bytes() for path in paths]

    assert [entry["text"] for entry in cli("backlog", "--json").json] == ["メモを検索できる", "two"]
    assert cli("backlog", "promote", "1", "--command", "test -d .git").code == 0
    note_files.add_note(repo.open(), "one\ntwo")

    ledger, notes, journal = after = [path.read_bytes() for path in paths]
    assert ledger.startswith(before[0].removesuffix(b"\r\n]\r\n")) and json.loads(ledger)[1]["id"] == 2
    assert notes.decode() == "\ufeff- [x] メモを検索できる — PROMOTED to 2\r\n- [ ] two"
    assert journal.startswith(before[2]) and journal.endswith(b"one\r\ntwo\r\n")
    assert all(data.count(b"\n") == data.count(b"\r\n") for data in after)
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o640}


def test_unread_lists_the_lines_that_are_no_entry(cli, backlog):
    backlog.write_text("## Workflow\n1. Test first\n## Open\n- [ ] one\n")
    assert cli("backlog", "unread").out == "1  ## Workflow\n2  1. Test first\n"
    assert cli("backlog", "unread", "--json").json[1] == {"line": 2, "text": "1. Test first"}


def test_triage(cli, backlog):
    assert [entry["n"] for entry in cli("backlog", "--path", "./api/", "--json").json] == [1]
    assert cli("backlog", "--json", "answer", "1", "--ledger", LEDGER, "the new").json["question"] is False
    assert cli("--json", "backlog", "add", "--", "-v is lost").json["n"] == 4
    assert cli("backlog", "merge", "2", "3").code == 0
    assert cli("backlog", "drop", "4", "--reason", "It\nis not").code == 0
    assert cli("backlog", "done", "2", "--json").json["done"]
    assert cli("backlog").out.splitlines() == [
        "1 [ ] api/errors.py: keep which? — ask — ANSWER: the new",
        "2 [x] two",
        "3 [x] three — MERGED into “two”",
        "4 [x] -v is lost — DROPPED: It is not",
    ]


def test_a_promotion_is_whole_and_needs_a_yes_only_to_be_accepted(cli, repo, backlog):
    before = backlog.read_bytes()
    assert cli("backlog", "promote", "2").code != 0  # this ledger's items have commands
    assert backlog.read_bytes() == before

    item = cli("backlog", "promote", "2", "--command", "test -f two", "--json").json
    assert (item["id"], item["description"], item["command"]) == ("F2", "two", "test -f two")
    assert cli("backlog", "promote", "2", "--command", "test -f two").code == 3
    assert cli("backlog", "promote", "3", "--command", "test -f three", "--yes").code == 0
    assert [entry.accepted for entry in repo.snapshot().entries] == [True, False, True]


@pytest.mark.parametrize(
    "words", ["done 0", "done x", "done", "drop 1", "merge 1 1", "tick 1", "done 1 --yes"]
)
def test_bad_usage_changes_nothing(cli, backlog, words):
    before = backlog.read_bytes()
    assert cli("backlog", *words.split()).code == 4
    assert backlog.read_bytes() == before


def test_the_files_are_created_even_beside_a_broken_ledger(cli, repo, monkeypatch):
    monkeypatch.setattr("featledger.gate.transaction._HALF_WRITTEN_SECONDS", 0)
    repo.write(LEDGER, '{"features": [')
    assert cli("backlog", "--json").json == []
    assert cli("backlog", "add", "The ledger is cut short").code == cli("backlog", "done", "1").code == 0
    note_files.add_note(repo.open(), "So it is")
    assert (repo.root / "BACKLOG.md").read_text() == "# Backlog\n\n- [x] The ledger is cut short\n"
    assert (repo.root / "progress.md").read_text().endswith("So it is\n")


@pytest.mark.parametrize("words", ["answer 1 yes", "drop 1 --reason no"])
def test_an_agent_neither_answers_nor_drops(cli, backlog, monkeypatch, words):
    before = backlog.read_bytes()
    monkeypatch.setenv("CLAUDECODE", "1")
    refused = cli("backlog", *words.split())
    assert refused.code == 3 and "Only a person" in refused.err
    assert backlog.read_bytes() == before


def test_undo_keeps_a_descriptor_that_is_held_open(cli, backlog):
    before = backlog.read_bytes()
    with backlog.open("ab") as held:
        assert cli("backlog", "drop", "1", "--reason", "no").code == cli("undo", "--yes").code == 0
        assert backlog.read_bytes() == before
        held.write(b"- [ ] late\n")
    assert backlog.read_bytes() == before + b"- [ ] late\n"


def test_a_note_is_not_cut_under_an_append(tmp_path):
    path = tmp_path / "BACKLOG.md"
    path.write_bytes(b"- abc\n- late\n")
    assert replace_if_unchanged(path, b"- abc\n", b"- a\n")
    assert path.read_bytes() == b"- a\n\n\n- late\n"


def test_sub_bullets_are_promoted_as_steps(cli, repo, backlog):
    backlog.write_text(
        "- [ ] Export\n  - Click it\n    - See a file\n  - [ ] Share\n    - Its own\n- Other\n"
    )
    assert cli("backlog", "promote", "1", "--command", "test -f a").code == 0
    assert repo.open().read_ledger().items[1].steps == ("Click it", "See a file")


def test_a_note_that_was_rewritten_meanwhile_is_left_alone(backlog):
    before = backlog.read_bytes()
    assert not replace_if_unchanged(backlog, b"- [ ] gone\n", b"- [x] gone for good\n")
    assert backlog.read_bytes() == before


@pytest.mark.slow
def test_twenty_entries_are_triaged_while_a_process_appends_flat_out(repo, backlog):
    backlog.write_text("".join(f"- [ ] entry {n}\n" for n in range(20)) + "\n<!-- ")
    project, shown = repo.open(), read_backlog(backlog).entries
    actions = [
        lambda entry: gate_backlog.done(project, [entry]),
        lambda entry: gate_backlog.drop(project, [entry], "Not now"),
        lambda entry: gate_backlog.answer(project, entry, "Yes"),
        lambda entry: gate_backlog.merge(project, [shown[0], entry]),
        lambda entry: gate_backlog.promote(
            project, [entry], Wording(description=entry.text, command="test -f a"), confirmed=True
        ),
    ]
    command = [sys.executable, "-c", APPENDER, backlog]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as appender:
        appender.stdout.readline()
        for entry, action in zip(shown, actions * 4, strict=True):
            action(entry)
        count = int(appender.communicate()[0])

    assert count > 20
    assert backlog.read_text().partition("<!-- ")[2] == ("0123456789" * count)[:count]
    assert [entry.done or entry.remark for entry in read_backlog(backlog).entries] == (
        [True, True, "ANSWER: Yes", True, True] * 4
    )
    assert len(repo.items()) == 5


def test_only_a_person_promotes_several_without_commands(cli, repo, backlog, monkeypatch):
    with monkeypatch.context() as agent:
        agent.setenv("CLAUDECODE", "1")
        assert cli("backlog", "promote", "2", "3", "--yes").code == 3
    assert cli("backlog", "promote", "2", "3", "--yes").code == 0
    assert [item.description for item in repo.open().read_ledger().items[1:]] == ["two", "three"]


def test_a_backlog_needs_no_ledger_until_an_entry_is_promoted(cli, repo):
    assert cli("backlog").code != 0
    repo.write(
        "BACKLOG.md",
        "## [P0] Export\n\nAcceptance criteria:\n- A file is saved\n- `npm test`\n\n"
        "## 2. Import\n\nIt is slow.\n\n## Print\n\nOn paper.\n",
    )
    assert cli("backlog", "done", "3").code == 0
    assert cli("backlog", "promote", "3").code == 3
    assert not (repo.root / LEDGER).exists()

    assert [item["id"] for item in cli("backlog", "promote", "1", "2", "--json").json] == ["F01", "F02"]
    first, second = repo.open().read_ledger().items
    assert (first.description, first.priority, second.priority) == ("Export", "P0", "P3")
    assert (first.steps, first.command) == (("A file is saved", "`npm test`"), None)
    assert second.notes == "From BACKLOG.md:7 “2. Import”"
    assert second.description == "Import"
