import time
from dataclasses import replace

import pytest

from featledger.gate.transitions import record_blame
from featledger.history.story import TimelineRow, timeline_rows
from featledger.model.events import Event, EventKind
from featledger.model.runs import Blame
from featledger.model.timeline import Point, Step, Timeline
from featledger.project import open_project
from featledger_tui.panes.chart import Chart
from featledger_tui.panes.event_text import draw_row
from support import Repo, feature


def test_a_pass_that_was_held_back_is_told_once_and_no_row_repeats_its_id():
    passed = Event(EventKind.PASSED, "F7", key="k", time=5)
    held, later = replace(passed, kind=EventKind.HELD_BACK), replace(passed, time=9)
    rows = timeline_rows(Timeline(events=(later, held, passed)))
    assert [row.events for row in rows] == [[later], [held]]
    row = TimelineRow(9, False, Step("abcdef0", 9, "Ada", "F7: Export notes"), [later])
    assert "F7 marked passing  Export notes" in draw_row(row, 80).plain


def night(repo):
    repo.edit("F1", passes=True)
    repo.commit("Build one")
    repo.edit("F1", passes=False)
    repo.write("cart.py", "total = '[b]\x1b[2J'\n")
    return repo.commit("Tidy [red]the cart")


@pytest.mark.slow
async def test_a_commit_leads_to_its_diff_and_to_the_list_as_it_stood(repo, workbench):
    repo.write("progress.md", "## Day one\nF1 needs a cart.\n\n## Day two\nF10 is next.\n")
    project = repo.begin(feature("F1", False), feature("F2", False))
    broke = night(repo)[:7]
    async with workbench(project, size=(80, 24)) as person:
        await person.press("4")
        await person.sees(f"{broke} F1 regressed  Tidy [red]the cart", "timeline")
        assert "+2 -1" in person.text("timeline") and "[-" not in person.text("detail")
        assert "✗ 1 regressed" in person.text("chart")
        await person.press("enter")
        await person.sees("2 files changed")
        await person.press("G")
        await person.sees("+total = '[b]\ufffd[2J'")
        await person.press("escape", "j", "T")
        await person.sees("» ? F1  passing")
        await person.press("s", "D", "y")
        assert "THE PAST" in person.text()
        await person.press("escape", "1", "enter", "z")
        await person.sees("F1 needs a cart.", "detail")
        assert f"regressed {broke} Tidy" in person.text() and "F10" not in person.text()
        await person.press("d")
        await person.sees(f"Commit {broke}")
    assert repo.git("status", "--porcelain") == ""


async def test_the_commit_that_broke_an_item_has_a_row_with_its_journal_entry(repo, workbench):
    project = repo.begin(feature("F1", False), feature("F2", False))
    repo.edit("F1", passes=True, description="A user can pay")
    repo.commit("F1: build it")
    repo.write("progress.md", "## 2026-02-06 Tidying\nMoved the totals.\n")
    broke = repo.commit("Tidy")
    record_blame(project, repo.snapshot().find("F1").key, Blame("It broke.", broke))
    async with workbench(project, size=(140, 40)) as person:
        await person.press("4")
        await person.sees(f"{broke[:7]} broke F1  Tidy", "timeline")
        await person.sees("Moved the totals.", "detail")
        assert "marked passing  build it" in person.text("timeline")
        await person.press("j")
        await person.sees("+ A user can pay", "detail")
        await person.press("k", "enter")
        await person.sees("1 file changed")


@pytest.mark.slow
async def test_opening_again_says_what_happened_since(repo, workbench, monkeypatch):
    project = repo.begin(feature("F1", False), feature("F2", False))
    async with workbench(project) as person:
        await person.until(lambda: person.app.main.snapshot.timeline)
        assert person.text("news") == ""
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 60} +0000")
    night(repo)
    async with workbench(project, size=(80, 40)) as person:
        await person.sees("Since you last looked, just now: 1 marked passing, 1 regressed.", "news")
        assert "4 Timeline" in person.text("news")
        await person.press("4")
        await person.sees("Before you last looked")
        text = person.text("timeline")
        assert text.index("Since you") < text.index("Build one") < text.index("Before") < text.index("Plan")
        assert person.text("news") == ""


@pytest.mark.slow
async def test_the_news_that_nothing_changed_goes_when_something_does(repo, workbench):
    project = repo.begin(feature("F1", False))
    async with workbench(project, size=(80, 24)) as person:
        await person.until(lambda: person.app.main.snapshot.timeline)
    async with workbench(project, size=(80, 24)) as person:
        await person.sees("Nothing changed", "news")
        repo.edit("F1", description="A user can do another thing")
        await person.stops_seeing("Nothing changed")


async def test_it_says_why_history_is_missing(repo, workbench, tmp_path):
    repo.begin(feature("F1", False))
    night(repo)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    Repo(tmp_path / "plain", init=False).write_ledger(feature("F1"))
    for folder, words in (("shallow", "Shallow clone"), ("plain", "Outside git")):
        async with workbench(open_project(tmp_path / folder), size=(80, 24)) as person:
            await person.press("4")
            await person.sees(words, "timeline")


def test_the_chart_reads_without_colour():
    points = [Point(0, 8, 0, 0), Point(10, 8, 8, 4), Point(20, 8, 4, 4, regressions=1)]
    assert [text.plain for text in Chart(points, 10, 2).lines(at=0)][:3] == [
        "8┤╌╌╌⣿⣿⣿╌╌",
        " │   █████",
        "0└▲─────✗─",
    ]
