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


@pytest.mark.slow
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
