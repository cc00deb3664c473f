import os
import sys
import threading

import psutil
import pytest
from textual import events

from featledger.curate.binding.binder import Binder
from support import feature

TESTS = {
    "tests/test_archive.py": "def test_archived_note_leaves_the_list():\n    assert True\n",
    "tests/test_export.py": "def test_export_notes_as_markdown():\n    assert False\n",
    "tests/test_search.py": "def test_search_by_tag():\n    assert True\n",
    "tests/test_tags.py": "def test_f4_tags():\n    '''F4'''\n",
}
ITEMS = {
    "F1": "An archived note leaves the list (tests/test_archive.py)",
    "F2": "The printer hums quietly",
    "F3": "Export notes as Markdown (tests/test_export.py)",
    "F4": "Search by tag finds archived notes: tests/test_search.py::test_search_by_tag",
}


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))
    for name, text in TESTS.items():
        repo.write(name, text)
    return repo.begin(*(feature(id, True, description=text) for id, text in ITEMS.items()))


def commands(repo):
    return {entry.id: entry.item.command for entry in repo.snapshot().entries if entry.item.command}


async def test_a_suggestion_is_counted_tried_and_bound_only_when_chosen(repo, project, workbench):
    async with workbench(project, size=(80, 24)) as person:
        await person.press("c")
        await person.sees("1 test: ")
        await person.press("enter")
        await person.sees("Type a command")
        await person.press("down")
        await person.sees("Matches 1 test.")
        await person.press("ctrl+t")
        await person.sees("Tried, and nothing is recorded")
        assert "1 passed" in person.text()
        assert not commands(repo)
        await person.press("enter")
        await person.until(lambda: "F1 has its command." in person.toasts)
    assert "tests/test_archive.py" in commands(repo)["F1"]
    assert repo.snapshot().find("F1").last_run is None


async def test_the_count_follows_what_is_typed(project, workbench):
    async with workbench(project) as person:
        await person.press("j", "c")
        await person.sees("Found no test.")
        await person.type("pytest tests")
        await person.sees("Matches 4 tests.")
        await person.type("/test_search.py::test_nothing")
        await person.sees("Matches no test.")
        await person.type(" '")
        await person.sees("cannot be counted")


async def test_a_pasted_command_is_saved_before_suggestions_arrive(repo, project, workbench, monkeypatch):
    release, build = threading.Event(), Binder
    monkeypatch.setattr(
        "featledger.curate.binding.binder.Binder", lambda *given: release.wait(60) and build(*given)
    )
    async with workbench(project) as person:
        await person.press("c")
        await person.sees("Reading the project's tests")
        person.app.post_message(events.Paste("make check"))
        await person.type("\r")
        await person.sees("make check", "detail")
        release.set()
    assert commands(repo) == {"F1": "make check"}


async def test_closing_ends_the_command_being_tried(repo, project, workbench):
    async with workbench(project) as person:
        await person.type("cecho $$ > ../pid; echo be''gun; exec sleep 600")
        await person.press("ctrl+t")
        await person.sees("begun")
        pid = int((repo.root.parent / "pid").read_text())
        await person.press("escape")
        await person.until(lambda: not psutil.pid_exists(pid))
    assert not commands(repo)


async def test_from_prose_to_verdicts_with_keys_typed_ahead(repo, project, workbench):
    async with workbench(project, size=(80, 24)) as person:
        assert "C finds their tests" in person.text("headline")
        await person.type("C\r\r\r")
        await person.sees("Bound 3 of 4 items.")
        assert "No test covers 1: F2" in person.text()
        await person.press("V")
        await person.sees("Checked 3")
        await person.sees("F3  false claim", "features")
    assert [entry.standing for entry in repo.snapshot().entries] == [
        "verified",
        "claimed",
        "false_claim",
        "verified",
    ]


async def test_skip_back_edit_a_digit_and_a_walk(repo, project, workbench):
    async with workbench(project) as person:
        await person.press("2")
        await person.sees("C bind all", "detail")
        await person.type("Cnn")
        await person.press("left")
        await person.type("e -x\r")
        await person.sees("3 of 3")
        second = Binder(project, repo.snapshot()).suggest(repo.snapshot().find("F4"))[1].command
        await person.type("2C")
        await person.sees("The printer hums quietly")
        await person.type("W heard it\r")
        await person.sees("Walked 1: F2")
        assert "Skipped 1: F1" in person.text()
    bound = commands(repo)
    assert sorted(bound) == ["F3", "F4"]
    assert bound["F3"].endswith(" -x")
    assert bound["F4"] == second
    assert repo.snapshot().find("F2").standing == "attested"


async def test_the_sum_does_not_count_a_refused_binding(repo, project, workbench):
    async with workbench(project) as person:
        await person.press("C")
        await person.sees("1 of 3")
        repo.write_ledger(*repo.items()[1:])
        await person.type("\rnn")
        await person.sees("F1 was not bound")
        assert "Bound 0 of 4" in person.text()
