import time
from dataclasses import replace

import pytest

from featledger.agents.hooks.after_tool import went_around
from featledger.agents.lessons import propose
from featledger.agents.lessons_file import read_lessons
from featledger.gate.auto_check import AutoCheck
from featledger.model.activity import Activity
from featledger.model.jobs import Ending, Job, JobState, Phase, Setup, Turn, Work
from featledger.store.activity import add_activity
from featledger.store.job_locks import holding, wait_for_driver
from featledger.store.jobs import read_requests, save_job
from featledger.views.activity import substance
from featledger_tui.jobs.merge import merged
from support import feature


async def test_activity_shows_live_and_leads_to_its_item(repo, workbench):
    project = repo.begin(feature("F1"), feature("F2"))
    async with workbench(project) as person:
        await person.press("5")
        await person.sees("featledger init", "run")
        add_activity(project.activity_log, "claude", "denied", "[red]flip\x1b[2J\nRun verify instead", "F2")
        await person.sees("✗ denied    claude [red]flip\ufffd[2J Run verify", "run")
        await person.sees("A user can do thing F2", "detail")
        assert ": denied [red]flip" in person.text("headline")
        add_activity(project.activity_log, "pi", "wrote", "app.py")
        await person.sees("The agent wrote a file", "detail")
        await person.press("j")
        add_activity(project.activity_log, "pi", "ran", "make test")
        await person.sees("make test", "run")
        assert "make test" in person.text("run").splitlines()[1]
        await person.press("enter")
        assert (person.deck.tab.id, person.selected) == ("features", "F2")


async def test_the_tab_bar_fits_and_the_doctor_opens_at_80_columns(repo, workbench):
    repo.write("BACKLOG.md", "- [ ] Tidy app.py\n")
    repo.write("AGENTS.md", "# Rules\nSee [the guide](docs/gone.md).\n")
    async with workbench(repo.begin(feature("F1", "passing")), size=(80, 24)) as person:
        await person.sees("Backlog (1)", "tabs")
        assert all(label in person.text("tabs") for label in ("4 Timeline  5 Run", "J Journal"))
        await person.press("L")
        await person.sees("L Verifier", "tabs")
        await person.press("H")
        await person.sees("docs/gone.md")
        await person.press("escape")
        await person.sees("5 Run")


def told(time, kind, text, source="claude"):
    return Activity(time, source, kind, text)


def test_a_call_that_stream_and_hook_both_report_shows_once():
    feed = [told(30, "ran", "make  # Build it"), told(20, "called", "verify F1"), told(10, "wrote", "a.py")]
    hooks = [
        told(5000, "wrote", "a.py"),
        told(41, "ran", "make"),
        told(40, "ran", "make"),
        told(21, "called", "verify F1: passed", "mcp"),
        told(11, "denied", "a.py"),
    ]
    assert [each.time for each in merged(feed, hooks)] == [5000, 41, 30, 20, 11, 10]


def test_a_catch_leads_with_what_was_caught():
    assert substance(told(1, "caught", went_around(["F1 was marked passing"]))) == "F1 was marked passing"


def store(project, number=1, **fields):
    root = str(project.root)
    job = replace(Job(number, Setup("pi"), root, root, 1.0), **fields)
    with project.store.writing() as db:
        save_job(db, job)


@pytest.mark.slow
async def test_a_refused_job_keeps_what_was_typed_and_then_runs(repo, workbench):
    project = repo.begin(feature("F1", command="test -f made"))
    repo.write("stray.txt", "mine")
    async with workbench(project, size=(80, 24)) as person:
        await person.press("5", "+", "tab")
        await person.type("touch made")
        await person.press("tab", "tab")
        await person.type("F11\r")
        await person.sees("has no item 'F11'")
        await person.press("escape", "+")
        await person.sees("Code      touch made")
        await person.press("tab", "tab", "tab")
        await person.type("\x15F1")
        await person.press("ctrl+s")
        await person.sees("`touch` can read, change and send whatever you can")
        await person.press("n")
        await person.sees("Code      touch made")
        assert not project.store.folder.joinpath("jobs").exists()
        await person.press("ctrl+s")
        await person.sees("at most 6 turns")
        await person.press("y")
        await person.sees("Job 1 ● finished", "job")
        await person.press("]")
        await person.sees("✓ passed    F1", "run")
    wait_for_driver(project.store, 1)
    assert repo.git("ls-files", "made", "stray.txt").split() == ["made"]


@pytest.mark.slow
async def test_a_parked_job_says_why_and_takes_a_pause_a_note_and_a_stop(repo, workbench, capsys):
    project = repo.begin(feature("F1"))
    store(project, state=JobState.FINISHED, turns=(Turn(Phase.CODE, 1, 90, Ending.EXITED, cost=1.5),))
    with holding(project.store, 2):
        waits = {"state": JobState.PARKED, "reason": "[b]Usage limit", "until": time.time() + 7300}
        waits["setup"] = Setup("pi", worktree=True)
        store(project, 2, root="/elsewhere", branch="featledger/job-2", proven=3, activated=4, **waits)
        async with workbench(project, size=(80, 24)) as person:
            await person.sees("job 2 parked until", "headline")
            await person.press("5", "]", "]", "]")
            await person.sees("(in 2 h): [b]Usage limit", "job")
            assert "ledger: 3 proven there" in person.text("job")
            assert "$1.50" in person.text("run")
            assert "parked until" in person.text("detail")
            await person.press("x", "n", "P", "N")
            await person.type("No\x15Use tan\x7fbs")
            await person.press("!", "enter")
            await person.sees("1 note for the next turn: Use tabs!", "job")
            await person.sees("P resume", "footer")
            assert requests(project, 2).pause and not requests(project, 2).stop
            await person.press("x", "y")
            await person.until(lambda: requests(project, 2).stop)
            await person.press("ctrl+q")
    assert "Job 2 is still parked" in "".join(capsys.readouterr())


def requests(project, number):
    with project.store.reading() as db:
        return read_requests(db, number)


@pytest.mark.slow
async def test_lessons_are_settled_one_key_each_unless_read_only(repo, workbench):
    project = repo.begin(feature("F1"))
    propose(project, 1, ["Run make first", "Skip the tests"], ())
    async with workbench(repo.open(read_only=True)) as person:
        await person.press("5", "[")
        await person.sees("+- Run make first", "detail")
        assert "accept" not in person.text() and "new job" not in person.text()
        await person.press("a")
        await person.sees("read-only: it changes nothing")
    async with workbench(project) as person:
        await person.press("5", "[")
        await person.sees("+- Run make first", "detail")
        await person.press("a", "r")
        await person.sees("No lesson waits", "run")
    assert read_lessons(project) == ["Run make first"]


async def test_a_plan_leads_to_its_items_in_findings(repo, workbench):
    project = repo.begin(feature("F1", "passing"))
    repo.snapshot()
    repo.write_ledger(feature("F1", "passing"), feature("F2"), feature("F3"))
    store(project, phase=Phase.PLAN, plan="First the index")
    async with workbench(project) as person:
        await person.press("5", "[", "[")
        await person.sees("First the index", "detail")
        await person.press("G", "enter")
        assert (person.deck.tab.id, person.selected) == ("findings", "F3")


def test_auto_check_leaves_a_jobs_tree_alone(repo):
    repo.begin(feature("F1", "passing", command="test -d ."))
    snapshot = replace(repo.snapshot(), auto_check=True)
    root, auto = str(snapshot.root), AutoCheck(lambda keys: None, quiet=0)
    auto.consider(replace(snapshot, jobs=(Job(1, Setup(), root, root, 1.0),)))
    assert auto._timer is None
    auto.consider(replace(snapshot, jobs=(Job(1, Setup(), root, "/elsewhere", 1.0),)))
    assert auto._timer
    auto.close()


async def test_the_test_phase_and_an_item_that_needs_an_eye_show(repo, workbench):
    project = repo.begin(feature("F1"), feature("F2"))
    work = (Work("k1", "F1", "Looks calm", "built"), Work("k2", "F2", "Saves"))
    turns = (Turn(Phase.TEST, 1, 9, Ending.EXITED, "k2", "F2", outcome="no test was bound"),)
    with holding(project.store, 1):
        store(project, phase=Phase.TEST, key="k2", attempt=2, work=work, turns=turns, since=time.time())
        async with workbench(project, size=(80, 24)) as person:
            await person.press("5", "]")
            await person.sees("Smoke › [Test] › Code", "job")
            await person.sees("? needs eye F1", "run")
