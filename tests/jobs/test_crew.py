"""The coordinator and its workers: what they share, and what is left when they stop."""

import time
from threading import Event
from types import SimpleNamespace

import psutil
import pytest

from featledger.gate import transitions
from featledger.jobs import control
from featledger.jobs.context import Interrupted
from featledger.jobs.crew import coordinator
from featledger.jobs.crew.roster import Roster
from featledger.jobs.driver import drive
from featledger.jobs.landing import catching_up
from featledger.jobs.landing.candidates import Deferred
from featledger.model.errors import NewerStore
from scripted import item, wait_for
from support import feature

slow = pytest.mark.slow
AWAIT = 'await() { until [ -e "$DESK/$1" ]; do sleep 0.05; done; }\n'


def crew(workers=2, **setup):
    return {"worktree": None, "workers": workers} | setup


def release(night, name):
    (night.desk / name).touch()


def leased(repo):
    return {entry.id: entry.holder.worker for entry in repo.snapshot().entries if entry.holder}


def leftovers(repo):
    """The branches and worktrees of the job's, but for work that was set aside."""
    branches = repo.git("branch", "--list", "--format=%(refname:short)", "featledger/job-*")
    return [*branches.split(), *repo.git("worktree", "list").splitlines()[1:]]


def workers():
    return [each for each in psutil.Process().children() if "featledger.jobs.crew" in each.cmdline()]


def test_a_job_builds_only_what_was_chosen_and_leaves_nothing_behind(repo, night):
    repo.begin(item("A"), item("B"), item("C", depends_on=["A"]))
    job = night.run(**crew(ids=("B", "C")))
    assert (job.state, night.calls, night.subjects) == ("finished", ["code B"], ["B: A user can do thing B"])
    assert "C: it depends on A" in job.reason
    assert [(turn.id, turn.outcome[:4]) for turn in job.turns] == [("B", "pass")]
    assert job.work[0].commit == repo.git("rev-parse", "HEAD")
    assert (night.standings["B"], night.is_clean, leftovers(repo), workers()) == ("verified", True, [], [])


def test_a_job_in_the_tree_takes_a_category(repo, night):
    repo.begin(item("A", category="ui"), item("B", category="API"))
    assert night.run(categories=("api",)).reason == "Nothing is left of what it was to build."
    assert night.calls == ["code B"]


@slow
def test_items_whose_scopes_overlap_are_not_leased_together(repo, night):
    repo.begin(item("A", scope=["src/"]), item("B", scope=["src/b.py"]), item("C", scope=["docs/"]))
    with night.running(AWAIT + "await go; build", **crew(3)) as ending:
        wait_for(lambda: len(night.calls) == 2)
        assert leased(repo) == {"A": 1, "C": 2}
        assert [(lane.id, lane.phase) for lane in night.job.lanes] == [("A", "code"), ("C", "code")]
        release(night, "go")
        assert ending.result().passed == 3
    assert leased(repo) == {}


@slow
@pytest.mark.parametrize("script", ["build", "true"])
def test_the_workers_share_the_limit_on_iterations(repo, night, script):
    repo.begin(*map(item, "ABCDE"))
    job = night.run(script, **crew(3, max_iterations=4))
    assert (len(night.calls), job.iterations) == (4, 4)
    assert job.reason.endswith("limit of 4 turns.")
    assert (job.passed, control.has_succeeded(job)) == ((4, True) if script == "build" else (0, False))
    assert (night.is_clean, leftovers(repo)) == (True, [])


@slow
def test_one_workers_usage_limit_parks_them_all(repo, night):
    repo.begin(*map(item, "ABC"))
    until = int(time.time()) + 3600
    script = (
        AWAIT
        + f"if [ $ID = A ]; then await met; echo 'usage limit reached|{until}'; exit 1; fi; await go; build"
    )
    with night.running(script, **crew()) as ending:
        wait_for(lambda: len(night.calls) == 2)
        release(night, "met")
        wait_for(lambda: night.job.lanes[0].state == "parked")
        release(night, "go")
        job = night.wait_until("parked")
        assert (job.until, job.passed, sorted(night.calls)) == (until, 1, ["code A", "code B"])
        control.stop(repo.open(), job.number)
        assert ending.result().state == "stopped"
    assert (night.is_clean, leftovers(repo)) == (True, [])


@slow
def test_a_pause_holds_every_worker_and_a_note_reaches_the_next_turn(repo, night):
    repo.begin(*map(item, "ABC"))
    with night.running(AWAIT + "await go; build", **crew()) as ending:
        wait_for(lambda: len(night.calls) == 2)
        control.pause(repo.open(), 1)
        control.note(repo.open(), 1, "Mind the gap")
        release(night, "go")
        assert [lane.state for lane in night.wait_until("paused").lanes] == ["paused"] * 2
        assert night.subjects == []
        control.resume(repo.open(), 1)
        assert ending.result().passed == 3
    assert "Mind the gap" in night.prompts[2]


@slow
def test_a_stop_sets_every_workers_work_aside(repo, night):
    repo.begin(item("A"), item("B"))
    with night.running("echo half > $ID.half; hang", **crew()) as ending:
        wait_for(lambda: len(night.pids) == 4)
        control.stop(repo.open(), 1)
        job = ending.result()
    assert (job.state, job.reason) == ("stopped", "A person stopped it.")
    assert [repo.git("show", f"{work.aside}:{work.id}.half") for work in job.work] == ["half", "half"]
    assert night.standings == {"A": "not_started", "B": "not_started"}
    assert (night.is_clean, leftovers(repo), workers()) == (True, [], [])
    assert not any(map(psutil.pid_exists, night.pids))


@slow
def test_the_lease_of_a_worker_that_keeps_dying_returns(repo, night, monkeypatch):
    monkeypatch.setattr(coordinator, "DEATHS", 2)
    repo.begin(item("A"))
    with night.running("if [ $TRY -le 2 ]; then echo $TRY >> half; hang; fi; build", **crew(1)) as ending:
        for turn in (1, 2):
            wait_for(lambda turn=turn: len(night.pids) == 2 * turn)
            workers()[0].kill()
        assert ending.result().passed == 1
    assert repo.git("show", "featledger/aside/job-1-A:half").split() == ["1", "2"]
    assert not (repo.root / "half").exists()
    assert not list(repo.open().store.folder.glob("jobs/*.bin"))


@slow
def test_an_interrupted_job_gives_up_the_item_that_another_has_taken(repo, night):
    repo.begin(item("A"), item("B"))
    with night.running("echo half > half; hang", **crew(1)):
        wait_for(lambda: night.pids)
    assert night.run(**crew(1, ids=("A",))).passed == 1
    first = control.resume(repo.open(), 1)
    first = control.wait_for_end(repo.open(), first.number)
    assert [(work.id, work.result) for work in first.work] == [("A", "set_aside"), ("B", "passed")]
    assert repo.git("show", f"{first.work[0].aside}:half") == "half"
    assert sum(subject.startswith("A: ") for subject in night.subjects) == 1


@slow
def test_an_item_that_the_person_blocks_meanwhile_gets_no_more_turns(repo, night):
    repo.begin(item("A"))
    with night.running(AWAIT + "await go; build", **crew(1)) as ending:
        wait_for(lambda: night.calls)
        transitions.block(repo.open(), "A", "Wait for legal")
        repo.commit()
        release(night, "go")
        (work,) = ending.result().work
    assert (night.standings, night.calls) == ({"A": "blocked"}, ["code A"])
    assert repo.git("show", f"{work.aside}:A.txt") == "built"


@slow
@pytest.mark.parametrize("status", ["not_started", False])
def test_a_question_is_answered_in_the_persons_tree_while_no_worker_runs(repo, night, status):
    repo.write("BACKLOG.md", "# Backlog\n\n")
    repo.begin(item("A", status), item("B", status))
    ask = "echo '- [ ] QUESTION: Which colour?' >> BACKLOG.md; featledger block A --reason Unclear"
    with night.running(f"if [ $ID$TRY = A1 ]; then {ask}; else build; fi", **crew()) as ending:
        assert "Which colour?" in night.wait_until("parked").reason
        assert (night.standings, workers()) == ({"A": "blocked", "B": "verified"}, [])
        assert repo.cli("backlog", "answer", "1", "Teal").returncode == 0
        assert ending.result().passed == 2
    assert "Teal" in night.prompts[-1]
    assert night.standings["A"] == "verified"


@slow
def test_a_plan_is_accepted_in_the_persons_tree(repo, night):
    repo.begin(item("A", "deprecated"))
    plan = '{"plan": "One step", "items": [{"description": "A user pays", "command": "grep built paid.txt"}]}'
    script = f"if [ $FEATLEDGER_PHASE = plan ]; then echo '{plan}'; else build paid; fi"
    with night.running(script, **crew(1, phases=("plan",), description="Payments")) as ending:
        assert night.wait_until("parked").reason.startswith("Its plan waits for you: accept")
        assert repo.cli("accept", "--all", "--yes").returncode == 0
        assert ending.result().passed == 1
    assert (list(night.standings.values())[1], night.is_clean) == ("verified", True)


@slow
def test_a_red_project_check_is_repaired_and_delivered_first(repo, night):
    repo.write(".featledger.toml", 'check = "test -e mended.txt"\n')
    repo.begin(item("A"))
    job = night.run("if [ $ID = A ]; then build; else build mended; fi", **crew())
    assert (job.state, night.subjects) == ("finished", ["Mend the project check", "A: A user can do thing A"])


@slow
def test_a_regression_is_committed_as_failing_and_mended_before_new_work(repo, night):
    repo.begin(item("B"), item("A", "passing"))
    assert night.run(**crew()).passed == 2
    assert night.calls == ["code A", "code B"]
    assert (set(night.standings.values()), night.is_clean) == ({"verified"}, True)


def test_a_job_that_meets_a_newer_featledgers_data_keeps_its_store_and_its_work(repo, night):
    repo.begin(item("A"))
    store = repo.open().store

    def write(expression):
        with store.writing() as db:
            db.execute(f"UPDATE jobs SET body = {expression}")

    job = night.create()
    write("json_set(body, '$.later', 1)")
    with pytest.raises(NewerStore):
        drive(repo.open(), job.number, Event())
    assert not list(store.folder.glob("corrupt-*"))
    write("json_remove(body, '$.later')")
    assert (night.job.state, night.resume().passed) == ("interrupted", 1)


@slow
@pytest.mark.parametrize("faults", [2, 99])
def test_a_landing_that_cannot_be_judged_backs_off_and_costs_no_turn(repo, night, monkeypatch, faults):
    repo.begin(item("A"))
    real, now, waits = coordinator.land, [0.0], []

    def land(context, candidates):
        if len(waits) < faults:
            return [Deferred(candidate=each, reason="The machine is down.") for each in candidates]
        return real(context, candidates)

    def park(_context, _reason, _ready, until):
        waits.append(until - now[0])
        now[0] = until

    monkeypatch.setattr(coordinator, "land", land)
    monkeypatch.setattr(coordinator, "time", SimpleNamespace(time=lambda: now[0], monotonic=time.monotonic))
    monkeypatch.setattr(coordinator.JobContext, "park", park)
    job = night.run(**crew(1))
    assert (waits, night.calls) == ([30, 60, 120, 240, 480][:faults], ["code A"])
    if faults == 2:
        assert (job.state, job.passed) == ("finished", 1)
    else:
        assert (job.state, night.subjects) == ("stopped", []) and "The machine is down." in job.reason
        assert repo.git("show", f"{job.work[0].aside}:A.txt")


@slow
@pytest.mark.parametrize("worktree", [None, False])
def test_no_agent_takes_or_drops_the_persons_stash(repo, night, worktree):
    repo.write("shared", "1\n")
    repo.begin(item("A"))
    repo.write("shared", "my draft\n")
    repo.git("stash")
    stash = repo.git("stash", "list")
    script = """
    git -c a.b=c stash pop 2> "$DESK/said"; git -C "$PWD" stash drop; mkdir sub; (cd sub; git stash clear)
    git init -q "$DESK/other"; git -C "$DESK/other" stash clear && git stash list && git log -- stash && build
    """
    assert night.run(script, worktree=worktree).passed == 1
    assert (repo.git("stash", "list"), repo.git("show", "HEAD:shared")) == (stash, "1")
    assert "git diff" in (night.desk / "said").read_text()


@slow
def test_a_job_follows_the_branch_that_it_was_started_from(repo, night):
    repo.begin(item("A"))
    night.create(**crew(1))
    repo.git("switch", "-qc", "other")
    assert (
        repo.cli("add", "--description", "Other", "--command", "grep built F1.txt", "--yes").returncode == 0
    )
    repo.commit()
    assert (night.resume().passed, night.calls) == (1, ["code A"])
    assert "Other" not in repo.git("log", "-p", "main")


@slow
@pytest.mark.parametrize("when", ["turn", "landing", "failed landing"])
def test_an_answer_in_the_jobs_own_tree_outlasts_a_landing(repo, night, when):
    repo.write("BACKLOG.md", "# Backlog\n\n")
    desk = night.desk
    held = f"touch {desk}/landing; until [ -e {desk}/landing-go ]; do sleep 0.05; done"
    fails = " ; test -e again" * (when == "failed landing")
    repo.write("b.sh", f"case $PWD in */job-1/*) {held}{fails};; esac\n")
    repo.begin(item("A"), feature("B", command="grep built B.txt && sh b.sh"))
    ask = "echo '- [ ] QUESTION: Which colour?' >> BACKLOG.md; featledger block A --reason Unclear"
    script = f"case $ID$TRY in A1) {ask}; exit;; B1) touch $DESK/turn; await turn-go;; *) touch again;; esac"
    moment = when.split()[-1]
    release(night, "turn-go" if moment == "landing" else "landing-go")
    with night.running(f"{AWAIT}{script}; build", **crew(1, worktree=True)) as ending:
        wait_for((desk / moment).exists)
        assert repo.cli("backlog", "answer", "1", "Teal", cwd=night.job.root).returncode == 0
        release(night, f"{moment}-go")
        wait_for(lambda: ending.done() or night.job.state == "parked")
        assert night.job.passed == 2
    assert "Teal" in night.prompts[-1]


@slow
@pytest.mark.parametrize("delivered", [False, True])
def test_work_that_landed_just_before_a_stop_is_not_called_set_aside(repo, night, monkeypatch, delivered):
    repo.begin(item("A"))

    def die(*_):
        raise Interrupted

    with monkeypatch.context() as dying:
        dying.setattr(*(Roster, "close") if delivered else (catching_up, "deliver"), die)
        assert night.run(**crew(1)).state == "interrupted"
    (work,) = control.stop(repo.open(), 1).work
    assert (work.result, work.commit, work.aside) == ("passed", repo.git("rev-parse", "main"), None)
