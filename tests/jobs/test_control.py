"""Starting, steering and watching a job. The loop itself has tests of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from queue import Queue
from threading import Event

import pytest

from featledger.config.loader import parse_config
from featledger.gate.transitions import start
from featledger.jobs import control
from featledger.jobs.driver import drive
from featledger.jobs.preflight import cautions
from featledger.model.alarms import alarms_between, can_stall
from featledger.model.errors import ConfigError, Refused, StoreError
from featledger.model.jobs import JobState, Phase, Setup
from featledger.project import open_project
from featledger.store import activity
from featledger.store.feed_tail import FeedTail
from featledger.store.job_locks import holding
from featledger.store.jobs import feed_file, save_job
from featledger.views.jobs import parting_commands
from featledger.watch import watcher as watch
from featledger.watch.alarms import Alarms
from support import feature

HONEST = 'touch "$FEATLEDGER_ITEM.txt"'


@pytest.fixture
def project(repo):
    return repo.begin(feature("A", command="test -f A.txt"))


@pytest.fixture
def notified(tmp_path, monkeypatch):
    """The kinds that the person's notify command has been given."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "featledger").mkdir()
    log = tmp_path / "notified"
    log.touch()
    (tmp_path / "featledger/config.toml").write_text(f"notify = 'cat >> {log}'")
    return lambda: [json.loads(line)["kind"] for line in log.read_text().splitlines()]


@pytest.fixture
def hanging(tmp_path):
    """An agent that does half its work and hangs, and a way to wait until it has."""
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    return f"touch half.txt; echo > {pipe}; sleep 600", pipe.read_text


@contextmanager
def watching(project):
    snapshots = Queue()
    watcher = watch.Watcher.of_project(project, snapshots.put, snapshots.put)
    watcher.start()
    try:
        yield lambda wanted: next(
            each for each in iter(lambda: snapshots.get(timeout=60), None) if wanted(each)
        )
    finally:
        watcher.stop()


@pytest.mark.slow
def test_a_run_gives_an_account_and_notifies_once(cli, repo, project, notified):
    done = cli("run", "--agent-command", HONEST)
    assert done.code == 0
    account, summary = done.out.split("\n\n")
    assert repo.git("rev-parse", "--short=7", "HEAD") in account
    assert "finished" in summary and "passed, 1 turn" in summary
    assert notified() == ["job_ended"]
    assert cli("job", "list", "--json").json == [cli("job", "1", "--json").json]
    assert "finished" in cli("job", "list").out


@pytest.mark.parametrize(("agent", "code"), [(HONEST, 0), ("true", 1)])
@pytest.mark.slow
def test_at_a_limit_the_exit_code_says_whether_all_taken_on_passed(cli, repo, agent, code):
    repo.begin(*(feature(id, command=f"test -f {id}.txt") for id in "AB"))
    done = cli("run", "--agent-command", agent, "--max-turns", "1", "--json")
    assert (done.code, done.json["state"]) == (code, "stopped")


@pytest.mark.slow
def test_the_error_that_ended_a_turn_is_once_in_the_feed_and_once_in_the_account(cli, project, night):
    streams = Path(__file__).parents[1] / "clients/streams"
    agent = night.agent(f'set claude codex pi; cat "{streams}/${{!TRY}}-400.jsonl"; exit 1')
    done = cli("run", "--agent-command", agent, "--json")
    feed = activity.read_activity(feed_file(project.store, 1))[::-1]
    errors = [line for line in feed if line.kind == "error"]
    assert [line.source for line in errors] == ["agent", "job"] * 3
    assert {line.text for line in errors[1::2]} == {"That ended the turn."}
    assert all(line.text in done.err for line in errors)


@pytest.mark.slow
def test_a_worktree_leaves_a_dirty_tree_alone_and_its_parting_commands_work(cli, repo, project):
    repo.write("mine.txt", "Mine")
    refused = cli("run", "--agent-command", HONEST, "--no-worktree")
    assert refused.code == 3 and "mine.txt" in refused.err
    done = cli("run", "--agent-command", HONEST, "--worktree", "--json")
    assert done.code == 0 and "without your uncommitted code: mine.txt" in done.err
    assert repo.git("status", "--porcelain") == "?? mine.txt"
    subprocess.run(" && ".join(done.json["commands"]), shell=True, cwd=repo.root, check=True)
    assert repo.item("A")["status"] == "passing" and not Path(done.json["root"]).exists()


def test_a_worktree_whose_setup_fails_gets_no_turn(cli, repo, project):
    repo.write(".featledger.toml", 'setup = "exit $CODE"\n[env]\nCODE = 9\n')
    repo.commit()
    cli("accept", "config", "--yes")
    done = cli("run", "--agent-command", HONEST, "--worktree", "--json").json
    assert "`setup` failed with exit 9" in done["reason"]
    assert not (Path(done["root"]) / "A.txt").exists()


@pytest.mark.slow
def test_ctrl_c_interrupts_and_the_next_run_resumes_with_new_flags(cli, repo, project, hanging):
    agent, wait_for_agent = hanging
    words = [sys.executable, "-m", "featledger_cli", "run", "--agent-command", agent]
    with subprocess.Popen(words, cwd=repo.root, stderr=subprocess.PIPE, text=True) as running:
        wait_for_agent()
        rival = cli("run", "--agent-command", HONEST, "--no-worktree")
        running.send_signal(signal.SIGINT)
        assert "`featledger run` resumes" in running.stderr.read()
    assert (rival.code, running.returncode) == (3, 130)
    assert cli("job", "note", "Mind", "the", "gap", "--json").json["notes"] == ["Mind the gap"]
    done = cli("run", "--agent-command", f"grep -q 'Mind the gap' && {HONEST}", "--json")
    assert (done.code, done.json["number"]) == (0, 1)


def test_a_detached_job_is_stopped_and_its_work_kept(cli, repo, project, hanging):
    agent, wait_for_agent = hanging
    assert cli("run", "--agent-command", agent, "--detach", "--json").json["state"] == "running"
    wait_for_agent()
    job = cli("job", "stop", "--json").json
    assert job["state"] == "stopped" and repo.git("status", "--porcelain") == ""
    assert "half.txt" in repo.git("ls-tree", "--name-only", job["work"][0]["aside"])


@pytest.mark.parametrize("worktree", [False, True], ids=["here", "worktree gone"])
@pytest.mark.slow
def test_an_interrupted_job_can_be_stopped(cli, repo, project, worktree):
    job = control.create(project, Setup(HONEST, worktree=worktree))
    if worktree:
        repo.git("worktree", "remove", job.root)
        assert cli("run").code == 3
    assert cli("job", "stop", "--json").json["state"] == "stopped"
    assert not (repo.root / "A.txt").exists()


def test_of_rival_starts_in_one_tree_one_wins(project):
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(control.create, project, Setup(HONEST, worktree=False)) for _ in range(4)]
    assert sorted(isinstance(each.exception(), Refused) for each in tries) == [False, True, True, True]
    control.create_or_resume(project)
    with pytest.raises(Refused, match="is running"):
        control.create_or_resume(project, agent=HONEST)
    with holding(project.store, 1), pytest.raises(Refused), holding(project.store, 1):
        pass


def test_a_pause_is_asked_for_and_lifted(cli, project):
    with holding(project.store, control.create(project, Setup(HONEST)).number):
        assert [cli("job", word, "--json").json["pausing"] for word in ("pause", "resume")] == [True, False]


@pytest.mark.parametrize("words", ["run", "job resume", "job stop", "job note Skip"])
def test_the_jobs_agent_may_not_steer_it(cli, project, monkeypatch, words):
    control.create(project, Setup(HONEST))
    monkeypatch.setenv("FEATLEDGER_ITEM", "A")
    done = cli(*words.split())
    assert done.code == 3 and "A job's own agent" in done.err


@pytest.mark.slow
def test_another_agent_may_start_a_job_and_gets_nothing_accepted_by_it(cli, repo, project, monkeypatch):
    repo.snapshot()
    repo.write_ledger(*repo.items(), feature("B", command="test -d .git"))
    repo.commit()
    us = f"{sys.executable} -m featledger_cli"
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {us} hook git").chmod(0o755)
    monkeypatch.setenv("CLAUDECODE", "1")
    reword = "perl -pi -e 's/test -f A.txt/test -d ./' feature_list.json"
    done = cli("run", "--agent-command", f"{HONEST}; {reword}; {us} accept --all --yes", "--json")
    assert (done.code, [work["id"] for work in done.json["work"]]) == (0, ["A"])
    assert [review.id for review in repo.snapshot().reviews] == ["B"]
    assert repo.snapshot().find("A").item.command == "test -f A.txt"
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_lessons_and_caches_neither_hold_a_job_up_nor_are_committed(cli, repo, project):
    repo.write("LESSONS.md", "- Mind the gap\n")
    repo.write("__pycache__/a.pyc", "")
    agent = f"grep -q 'Mind the gap' && {HONEST}; git add -A; git commit -qm All"
    assert cli("run", "--agent-command", agent).code == 0
    assert repo.git("status", "--porcelain").splitlines() == ["?? LESSONS.md", "?? __pycache__/"]


@pytest.mark.slow
def test_a_job_resumes_on_its_own_ledger(cli, repo):
    repo.write("app/tasks.json", json.dumps([feature("X", command="test -f X.txt")]))
    repo.begin(feature("A", command="test -f A.txt"))
    control.create(open_project(repo.root, ledger=Path("app/tasks.json")), Setup(HONEST))
    assert [work["id"] for work in cli("run", "--json").json["work"]] == ["X"]


def test_a_project_that_was_deleted_stays_so(repo, project):
    shutil.rmtree(repo.root / ".git")
    with pytest.raises(StoreError, match="repository is gone"):
        control.jobs_of(project)
    with pytest.raises(FileNotFoundError):
        activity.add_activity(feed_file(project.store, 1), "job", "job", "Late")
    assert not (repo.root / ".git").exists()


@pytest.mark.parametrize("pushed", [True, False])
def test_after_a_pull_request_the_branch_goes_only_if_all_was_pushed(repo, project, pushed):
    job = control.create(project, Setup(HONEST, worktree=True))
    repo.git("-C", job.root, "commit", "--allow-empty", "-qm", "Squashed elsewhere")
    with project.store.writing() as db:
        tip = repo.git("rev-parse", job.branch if pushed else "HEAD")
        progress = {"pull_request": {"pushed": tip}, "ending": ["finished", "Merged."]}
        save_job(db, replace(job, pull_request="https://example.com/pull/1"), progress)
    (command,) = parting_commands(drive(project, 1, Event())).values()
    subprocess.run(command, shell=True, cwd=repo.root, check=True)
    assert bool(repo.git("branch", "--list", job.branch)) is not pushed


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run", "No agent is named"),
        ("run --agent-command x --tries 0", "above 0"),
        ("run --agent-command x --max-cost nan", "above 0"),
        ("run --agent-command x --phases plan", "needs a description"),
        ("run --agent-command x --phases revue", "no phase 'revue'"),
        ("run --agent-command x --workers 0", "above 0"),
        ("run --agent-command x --workers 2 --no-worktree", "a worktree each"),
        ("job 7", "no job 7"),
        ("job pause now", "takes one of these"),
    ],
)
def test_bad_usage_is_explained(cli, project, words, said):
    done = cli(*words.split())
    assert done.code == 4 and said in done.err and control.jobs_of(project) == ()


def test_an_edited_agent_command_waits_for_a_person(cli, repo):
    accepted = '[Run]\nAgent = "true"  # ours\nmax-cost = 2\n'
    repo.write(".featledger.toml", accepted)
    project = repo.begin(feature("A"))
    assert control.setup_for(project, tries=1, agent=None) == Setup("true", tries=1, max_cost=2)
    repo.snapshot()
    repo.write(".featledger.toml", accepted.replace("true", "false") + 'reviewer = "true"\n')
    repo.commit()
    assert cli("run").code == 3
    assert [change.field for change in repo.snapshot().reviews[0].changes] == ["run.agent", "run.reviewer"]
    assert cli("restore", "--all", "--yes").code == 0
    assert (repo.root / ".featledger.toml").read_text() == accepted


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[run]\nmax_cots = 1", "no setting 'run.max_cots'"),
        ("[run]\ntries = true", "run.tries = True"),
        ("[run]\ncheck = 'make'", "Move it above"),
        ("run = 'claude'", "is a table"),
    ],
)
def test_a_bad_run_table_is_explained(text, said):
    with pytest.raises(ConfigError, match=said):
        parse_config(text.encode())


def test_a_pull_request_implies_a_worktree(project):
    assert control.setup_for(project, phases=[Phase.PULL_REQUEST], worktree=False).worktree


def test_a_cost_limit_that_cannot_hold_is_said(project):
    setup = Setup("claude", reviewer="codex", max_cost=5)
    assert cautions(project, setup) == []
    assert "Codex reports no cost" in cautions(project, replace(setup, phases=(Phase.REVIEW,)))[0]


def test_the_watcher_sees_the_feed_grow_and_the_driver_die_without_a_new_snapshot(project):
    control.create(project, Setup(HONEST))
    with watching(project) as until:
        with holding(project.store, 1):
            alive = until(lambda seen: seen.jobs and seen.jobs[0].state is JobState.RUNNING)
            activity.add_activity(feed_file(project.store, 1), "claude", "said", "On it")
            fed = until(lambda seen: seen.feed)
        dead = until(lambda seen: seen.jobs[0].state is JobState.INTERRUPTED)
    assert fed.last_activity == fed.feed[0].time
    assert dead.entries is alive.entries
    assert [alarm.kind for alarm in alarms_between(alive, dead)] == ["job_interrupted"]


def test_a_job_that_waits_rings_but_is_no_stall_and_the_workbench_leaves_notifying_to_it(
    repo, project, notified
):
    job = control.create(project, Setup(HONEST))
    start(project, "A")
    active = replace(repo.snapshot(), notes_read=True)
    running, limited, asking = (
        replace(active, jobs=(replace(job, **changes),))
        for changes in (
            {},
            {"state": JobState.PARKED, "until": 1.0},
            {"state": JobState.PARKED, "reason": "A plan"},
        )
    )
    assert [can_stall(each, 0) for each in (running, limited, asking)] == [True, False, False]
    rung = []
    alarms = Alarms(project, rung.extend, pytest.fail)
    for snapshot in (running, limited, asking, asking):
        alarms.consider(snapshot)
    alarms._notifier.shutdown()
    alarms.close()
    assert [alarm.kind for alarm in rung] == ["job_waits"] and notified() == []


def test_the_account_follows_a_feed_that_is_put_aside(tmp_path, monkeypatch):
    path = str(tmp_path / "feed")
    monkeypatch.setattr(activity, "FILE_BYTES", 300)
    activity.add_activity(path, "pi", "said", "Earlier")
    tail = FeedTail(path)
    for text in ("x" * 300, "Later"):
        activity.add_activity(path, "pi", "said", text)
    assert [line.text for line in tail.read()] == ["x" * 300, "Later"]
    tail.close()


def test_a_request_for_an_ended_job_does_not_reach_the_next_one(project):
    control.stop(project, control.create(project, Setup(HONEST)).number)
    control.create(project, Setup(HONEST))
    with pytest.raises(Refused, match="Job 1 has ended"):
        control.stop(project, 1)
    assert control.open_number(project) == 2
