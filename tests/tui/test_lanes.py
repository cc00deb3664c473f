"""The Run tab with several workers, from records as a job leaves them."""

import os
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from featledger.api import Ledger, Refused
from featledger.model.activity import Activity, with_quiet_workers
from featledger.model.jobs import Ending, Job, JobState, Phase, Setup, Turn, Work, with_workers
from featledger.store.activity import activity_path, add_activity
from featledger.store.job_locks import holding
from featledger.store.jobs import feed_file, read_jobs, read_requests, save_job
from featledger.store.leases import Lease, add_lease, release_lease
from featledger.store.workers import save_worker
from featledger.views.jobs import parting_commands
from featledger.views.lanes import label_lane
from support import feature


@pytest.fixture
def crew(repo):
    """Stores a live job whose workers have these items, the last of which waits to land."""
    project, locks = repo.begin(*(feature(f"F{n}") for n in range(1, 11))), ExitStack()

    def start(number, *ids, **fields):
        setup, branch = Setup("claude", workers=len(ids)), f"featledger/job-{number}"
        job = Job(number, setup, str(project.root), "/trees/job", 1.0, branch, from_branch="main", **fields)
        locks.enter_context(holding(project.store, number))
        entries = list(map(repo.snapshot().find, ids))
        with project.store.writing() as db:
            save_job(db, job)
            for n, each in enumerate(entries, 1):
                add_activity(
                    feed_file(project.store, number), "pi", "ran", f"pytest -k {each.id}", each.id, n
                )
                add_lease(db, project.name, Lease(each.key, each.id, number, n))
                worker = replace(
                    job,
                    root=f"/trees/w{n}",
                    phase=Phase.LAND if n == len(ids) else Phase.CODE,
                    since=time.time() - 65,
                    attempt=2 if n == 2 else 1,
                    attempts_allowed=3,
                    work=(Work(each.key, each.id, each.item.title),),
                    turns=(Turn(Phase.CODE, 1, 9, Ending.EXITED, each.key, cost=n / 4),),
                )
                save_worker(db, n, worker, {})

    start.project, start.kill = project, locks.close
    with locks:
        yield start


async def test_eight_lanes_and_the_queue_fit_and_each_output_is_one_key_away(crew, workbench):
    crew(1, *(f"F{n}" for n in range(1, 9)))
    async with workbench(crew.project, size=(80, 24)) as person:
        await person.sees("F3   worker 3", "features")
        await person.press("5")
        await person.sees("$ pytest -k F8", "run")
        second, landing = (person.text("run").splitlines()[n] for n in (3, 10))
        assert all(part in second for part in ("w2", "Code 2/3", "F2 A user", "1:", "$0.50", "pytest -k F2"))
        assert landing.split()[1:4] == ["job", "its", "landings"]
        assert "[Code ×7]" in person.text("job")
        await person.press("j", "enter")
        add_activity(activity_path(crew.project.store.folder, "/trees/w2"), "claude", "denied", "[b]A flip")
        await person.sees("[b]A flip", "detail")
        assert "pytest -k F2" in person.text() and "pytest -k F1" not in person.text()
        assert person.text("detail").index("ran") < person.text("detail").index("A flip")
        for n in range(30):
            add_activity(feed_file(crew.project.store, 1), "pi", "ran", f"step {n}.", "F2", 2)
        await person.sees("step 29.", "detail")
        await person.press("escape")
        await person.sees("pytest -k F1", "run")
        crew.kill()
        await person.sees("! interrupted", "run")
        await person.press("1")
        await person.sees("F3   not started", "features")


@pytest.mark.slow
async def test_the_keys_steer_the_job_that_is_followed(crew, workbench):
    crew(1, "F1", waiting="You have edited app.py.", undelivered=2)
    crew(2, "F2", "F3")
    async with workbench(crew.project, size=(80, 24)) as person:
        await person.press("5")
        await person.sees("Also here: Job 1 ▶ running", "job")
        await person.press("]", "]", "]", "j", "enter")
        await person.sees("2 commits wait on featledger/job-1. You have edited app.py.", "job")
        await person.sees("pytest -k F1", "detail")
        await person.press("P")
        await person.sees("pausing", "job")
    with crew.project.store.reading() as db:
        assert [read_requests(db, number).pause for number in (1, 2)] == [True, False]


def test_next_and_start_respect_a_lease_for_as_long_as_its_job_lives(crew, repo):
    before = crew.project.ledger.read_bytes()
    crew(1, "F1", "F2")
    ledger = Ledger(repo.root)
    assert (ledger.next().id, ledger.item("F2").leased_to) == ("F3", (1, 2))
    with pytest.raises(Refused, match="worker 1 of job 1 has it"):
        ledger.start("F1")
    crew.kill()
    assert (ledger.next().id, crew.project.ledger.read_bytes()) == ("F1", before)


def test_an_item_whose_commit_waits_is_not_offered_again(crew, repo):
    key = repo.snapshot().find("F1").key
    crew(1, "F1", "F2", undelivered=1, work=(Work(key, "F1", "", "passed"),))
    with crew.project.store.writing() as db:
        release_lease(db, 1, key, dealt_with=True)
    assert Ledger(repo.root).next().id == "F3"
    with pytest.raises(Refused, match="job 1 has built it"):
        Ledger(repo.root).start("F1")


def test_busy_workers_do_not_crowd_out_a_quiet_one():
    lines = [Activity(at, "pi", "ran", "make", worker=1 if at else 2) for at in range(200, -1, -1)]
    assert with_quiet_workers(tuple(lines[:100]), tuple(lines[50:])) == (*lines[:100], lines[-1])


def test_only_commits_that_did_not_arrive_are_left_to_merge(repo):
    repo.begin(feature("F1"))
    job = Job(1, Setup(), str(repo.root), "/gone", 1.0, "featledger/job-1", JobState.FINISHED)
    assert parting_commands(job) == {}
    repo.git("branch", job.branch)
    assert "To merge" not in parting_commands(replace(job, setup=Setup(worktree=True)))
    repo.git("branch", "-f", job.branch, repo.git("commit-tree", "-p", "HEAD", "-m", "F1", "HEAD^{tree}"))
    assert "To merge" not in parting_commands(job)
    for left in (replace(job, undelivered=1), replace(job, setup=Setup(worktree=True))):
        assert parting_commands(left)["To merge"] == "git merge featledger/job-1"


def test_work_that_goes_aside_does_not_show_as_landing():
    job = Job(1, Setup(), "/home", "/trees/job", 1.0)
    results = enumerate(("blocked", "set_aside", "passed"), 1)
    workers = {
        n: replace(job, phase=Phase.LAND, work=(Work(f"k{n}", f"F{n}", "", end),)) for n, end in results
    }
    job = with_workers(job, workers)
    assert [label_lane(job, lane).word for lane in job.lanes] == ["Set aside", "Set aside", "Land"]
    assert job.queue == ("F3",)


def test_an_interrupted_job_keeps_the_time_that_it_worked(crew):
    crew(1, "F1", since=1000.0, seconds=5.0)
    heartbeat = crew.project.store.folder / "jobs" / "1.alive"
    heartbeat.touch()
    os.utime(heartbeat, (1060, 1060))
    crew.kill()
    [job] = read_jobs(crew.project.store, crew.project.root)
    assert (job.state, job.time_at_work) == ("interrupted", 65)
