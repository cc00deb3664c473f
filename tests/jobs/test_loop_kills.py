"""A job outlives its driver, and waits for a person without taking what is theirs."""

import json
import os
import signal
import sys
import time
import traceback

import psutil
import pytest

from featledger.gate.review import accept
from featledger.git import worktrees
from featledger.jobs import control
from featledger.jobs.context import JobContext
from featledger.jobs.phases import commit, plan, taking, verify
from featledger.jobs.turns import turn
from featledger.model.jobs import Phase
from featledger.model.reviews import reviews_for
from scripted import item, wait_for
from support import sized

# The driver is killed once after each of these in every phase; at full size, for every item and caller too.
EFFECTS = [
    (JobContext, "save"),
    (turn, "run_agent"),
    (commit.jobs, "change_journal"),
    (plan, "add_planned"),
    (taking, "start"),
    (verify, "verify"),
    (commit.transitions, "block"),
    (commit, "commit_files"),
    (worktrees, "commit_on_branch"),
    (worktrees, "discard_changes"),
]


def forked(work):
    if child := os.fork():
        return child
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def drive_until_something_new(night):
    seen, where = night.desk / "kills", ["", ""]
    seen.touch()

    def deadly(name, function):
        def call(*args, **options):
            result = function(*args, **options)
            if name == "save":
                job = args[0].job
                where[:] = job.phase, job.key
            point = f"{where[0]} {name}" + sized("", f" {where[1]} {sys._getframe(1).f_code.co_name}")
            if point not in seen.read_text().splitlines():
                seen.write_text(f"{seen.read_text()}{point}\n")
                os.kill(os.getpid(), signal.SIGKILL)
            if name == "save" and args[0].job.state == "parked":
                accept(night.repo.open(), reviews_for("accept", None, night.repo.snapshot()))
            return result

        return call

    for owner, name in EFFECTS:
        setattr(owner, name, deadly(name, getattr(owner, name)))
    night.resume()


@pytest.mark.sized
@pytest.mark.slow
def test_a_kill_after_any_step_of_any_phase_resumes_rightly(repo, night):
    repo.begin(item("A"))
    new = {"description": "A shopper pays by card", "command": "grep built B.txt"}
    script = f"""case $FEATLEDGER_PHASE in
        plan) echo '{json.dumps({"plan": "Pay", "items": [new]})}';;
        review) echo '{{"verdict": "approve", "comments": []}}';;
        evaluate) echo '{{"lessons": ["Build first"]}}';;
        *) if [ $ID = A ]; then echo half > half.txt; flip; else build B; git add -A; git commit -qm wip; fi;;
    esac"""
    night.create(script, tries=1, description="Pay", phases=(Phase.PLAN, Phase.REVIEW, Phase.EVALUATE))
    while status := os.waitpid(forked(lambda: drive_until_something_new(night)), 0)[1]:
        assert os.waitstatus_to_exitcode(status) == -signal.SIGKILL
    killed_in = {line.split()[0] for line in (night.desk / "kills").read_text().splitlines()}
    # test_prose_items.py kills in TEST, and stress/test_job_kills.py in LAND.
    assert killed_in == set(Phase) - {Phase.PULL_REQUEST, Phase.TEST, Phase.LAND}
    job = night.job
    assert (job.state, job.tries()) == ("finished", 2), night.feed
    assert [work.result for work in job.work] == ["blocked", "passed"]
    assert list(night.standings.values()) == ["blocked", "verified"]
    assert len(night.subjects) == night.journal.count("Job 1:") == 2
    assert repo.git("branch", "--list", "featledger/*").split() == [job.work[0].aside]
    assert repo.git("show", f"{job.work[0].aside}:half.txt") == "half"
    assert night.is_clean


def test_a_kill_during_a_turn_ends_the_agent_and_spares_what_a_person_did_since(repo, night):
    repo.begin(item("A"))
    night.create("if [ $TRY = 1 ]; then echo half > half.txt; hang; fi; build")
    driver = forked(night.resume)
    pids = wait_for(lambda: night.pids)
    os.kill(driver, signal.SIGKILL)
    os.waitpid(driver, 0)
    wait_for(lambda: not any(map(psutil.pid_exists, pids)))
    assert night.job.state == "interrupted"
    # As if a night had passed: all that is written below is new to the job.
    os.utime(repo.root / ".git/featledger/jobs/1.alive", (time.time() - 3600,) * 2)
    repo.commit("Mine")
    draft = repo.write("draft.txt", "mine")
    with night.running(None) as ended:
        assert "draft.txt" in night.wait_until("parked").reason
        draft.unlink()
        assert ended.result(60).state == "finished"
    assert night.subjects == ["Mine", "A: A user can do thing A"]


def test_a_signal_only_interrupts(repo, night):
    repo.begin(item("A"))
    with night.running("if [ $TRY = 1 ]; then echo half > half.txt; hang; fi; build", tries=1) as ended:
        wait_for(lambda: night.pids)
    assert ended.result().state == night.job.state == "interrupted"
    assert night.resume().state == "finished"
    assert repo.git("show", "HEAD:half.txt") == "half"


def test_a_stop_ends_the_turn_and_sets_its_work_aside(repo, night):
    project = repo.begin(item("A"))
    with night.running("echo half > half.txt; hang") as ended:
        wait_for(lambda: night.pids)
        control.stop(project, 1)
        job = ended.result(60)
    assert repo.git("show", f"{job.work[0].aside}:half.txt") == "half"
    assert night.standings == {"A": "not_started"} and night.is_clean
    assert not any(map(psutil.pid_exists, night.pids))


def pause_after_one_turn(night, project):
    wait_for(lambda: night.calls)
    control.pause(project, 1)
    (night.desk / "go").touch()
    night.wait_until("paused")


WAITING = "until [ -e $DESK/go ]; do sleep 0.02; done; echo half > half.txt; if [ $TRY = 2 ]; then build; fi"


@pytest.mark.slow
def test_a_note_left_during_a_pause_reaches_one_turn(repo, night):
    project = repo.begin(item("A"))
    with night.running(WAITING.replace("= 2", "= 3")) as ended:
        pause_after_one_turn(night, project)
        control.note(project, 1, "Use teal")
        control.resume(project, 1)
        assert ended.result(60).state == "finished"
    assert ["Use teal" in prompt for prompt in night.prompts] == [False, True, False]


@pytest.mark.parametrize("stashed", [["A.txt"], []], ids=["the code", "all"])
@pytest.mark.slow
def test_work_stashed_after_it_passed_is_not_committed_as_done(repo, night, monkeypatch, stashed):
    project = repo.begin(item("A"))
    conclude = JobContext.conclude

    def pausing(context, outcome):
        monkeypatch.setattr(JobContext, "conclude", conclude)
        control.pause(project, 1)

    monkeypatch.setattr(JobContext, "conclude", pausing)
    with night.running() as ended:
        assert night.wait_until("paused").phase is Phase.COMMIT
        repo.git("stash", "push", "--include-untracked", "--", *stashed)
        control.resume(project, 1)
        ended.result(60)
    assert len(night.subjects) == 1 and repo.git("show", "HEAD:A.txt") == "built"


def test_a_persons_edit_during_a_pause_holds_the_job_and_survives_a_stop(repo, night):
    project = repo.begin(item("A"))
    with night.running(WAITING) as ended:
        pause_after_one_turn(night, project)
        repo.write("half.txt", "mine")
        control.resume(project, 1)
        assert "half.txt" in night.wait_until("parked").reason
        control.stop(project, 1)
        assert "left as it is" in ended.result(60).reason
    assert (repo.root / "half.txt").read_text() == "mine" and night.subjects == []
