"""Time limits, a killed process, and the words for a run that was stopped or retried."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from support import feature


@contextmanager
def underway(repo, *args):
    """The real program, once its check has printed a pid; and that process."""
    command = [sys.executable, "-m", "featledger_cli", "verify", *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=repo.root, **pipes) as running:
        try:
            with open(repo.root.parent / "pid") as told:
                yield running, psutil.Process(int(told.readline()))
        finally:
            running.terminate()


@pytest.fixture
def waiting(repo, tmp_path):
    os.mkfifo(tmp_path / "pid")
    repo.write("wait.sh", "echo $$ > ../pid; exec sleep 300")
    return "sh wait.sh"


@pytest.mark.parametrize(
    ("project", "item", "verdict"),
    [(0.2, {}, "timeout"), (300, {"timeout": 0.2}, "timeout"), (0.01, {"timeout": 300}, "pass")],
)
def test_an_items_time_limit_beats_the_projects(repo, cli, project, item, verdict):
    repo.write(".featledger.toml", f"timeout = {project}")
    repo.write("slow.sh", "sleep 0.1" if verdict == "pass" else "sleep 200 & sleep 200")
    repo.begin(feature("A", "passing", "sh slow.sh", **item))
    assert cli("verify", "A", "--json").json["results"][0]["verdict"] == verdict
    assert repo.item("A")["status"] == "passing"


def test_the_project_check_has_the_time_limit_too(repo, cli):
    repo.write(".featledger.toml", 'timeout = 0.2\ncheck = "sleep 300"')
    repo.begin(feature("A", command="test -d ."))
    assert "the project check is red: timed out" in cli("verify", "A").out


def test_after_a_kill_the_run_is_interrupted_and_no_lock_is_stuck(repo, cli, waiting):
    repo.begin(feature("A", command=waiting), feature("B", command="test -d ."))
    with underway(repo, "A") as (running, check):
        running.kill()
        running.wait()
        check.wait(60)
    assert "interrupted" in cli("show", "A").out
    assert cli("verify", "B").code == 0


@pytest.mark.slow
def test_a_cancelled_sweep_says_how_far_it_got(repo, waiting):
    repo.write("app.py", "")
    commands = {"A": "test -f app.py", "B": waiting, "C": "test -d .git", "D": None}
    repo.begin(*(feature(id, "passing", command) for id, command in commands.items()))
    with underway(repo, "--all") as (running, _):
        running.send_signal(signal.SIGTERM)
        out = running.stdout.read()
    assert "B  cancelled  after" in out
    assert out.endswith("Cancelled: 1 of 3 verified (1 pass)\nSkipped D: no command\n")


def test_a_retry_is_labelled(repo, cli):
    repo.begin(feature("A", "passing", "test -f gone"))
    assert cli("verify", "A").err == "A $ test -f gone\nA retrying $ test -f gone\n"
