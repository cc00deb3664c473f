import os
import select
import shlex
import subprocess
import sys
import threading
import tracemalloc
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from featledger.model.runs import Verdict
from featledger.process import supervisor
from featledger.process.command import run_command
from featledger.process.log import LOG_BYTES
from featledger.process.tail import OutputTail
from featledger.testsuites.verdict import judge

PYTHON = shlex.quote(sys.executable)


def sleeper(setup="pass"):
    """A command that detaches itself by `setup`, notes its pid and stays."""
    code = (
        f"import os, signal; {setup}; print(os.getpid(), file=open('pid', 'w'), flush=True); signal.pause()"
    )
    return f"{PYTHON} -c {shlex.quote(code)}"


PLAIN = sleeper()
STUBBORN = sleeper("signal.signal(signal.SIGTERM, signal.SIG_IGN)")
DAEMON = sleeper("os.fork() and os._exit(0); os.setsid(); os.fork() and os._exit(0)")
READY = "until test -s pid; do :; done; echo ready"


@pytest.fixture
def run(tmp_path):
    def run(command, **options):
        usual = {"cwd": tmp_path, "timeout": 60, "log": tmp_path / "logs" / "run.log"}
        quiet = {"cancel": threading.Event(), "on_output": lambda chunk: None}
        return run_command(command, **usual | quiet | options)

    return run


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def sleeper_lives(folder):
    return is_alive(int((folder / "pid").read_text()))


@pytest.mark.parametrize(
    ("command", "verdict", "summary"),
    [
        (
            "echo '=== 3 passed in 0.1s ==='; echo Duration 2s; test -d .",
            Verdict.PASS,
            "3 passed, by the output alone",
        ),
        ("test -t 1 && test -t 2", Verdict.PASS, "exit 0, with no report of tests"),
        ("echo '1 failed, 2 passed'; exit 1", Verdict.FAIL, "exit 1: 1 failed, 2 passed"),
        ("echo ALL PASSED; exit 1", Verdict.FAIL, "exit 1: ALL PASSED"),
        ("false | tee log", Verdict.FAIL, "exit 1"),
        ("read x", Verdict.FAIL, "exit 1"),
        ("kill 0", Verdict.FAIL, "exit 143"),
        ("yes | head -1", Verdict.FAIL, "exit 141: y"),
        (r"printf '\033[2J\033[31m[/] \377\033[0m' && test -d x", Verdict.FAIL, "exit 1: [/] \ufffd"),
    ],
)
def test_verdict_and_summary(run, tmp_path, command, verdict, summary):
    judgement = judge(command, run(command), tmp_path)
    assert (judgement.verdict, judgement.line) == (verdict, summary)


def test_environment(run, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/elsewhere")
    monkeypatch.setenv("GIT_PAGER", "less")
    outcome = run('echo "${GIT_DIR-unset} $GIT_PAGER $PAGER $ITEM $GIT_AUTHOR_NAME"', env={"ITEM": "F1"})
    assert outcome.text == "unset cat cat F1 Test"


def test_the_projects_modules_are_not_imported(run, tmp_path):
    (tmp_path / "select.py").write_text("raise SystemExit(9)")
    assert run("true", env={"PYTHONPATH": str(tmp_path)}).exit_code == 0


def test_a_command_that_cannot_start_says_why(run, tmp_path):
    for outcome in (
        run("true", cwd=tmp_path / "gone"),
        run("a\0b"),
        run("true", env={"PATH": str(tmp_path)}),
    ):
        assert outcome.exit_code == 127
        assert outcome.text.startswith("Could not start")


def test_timeout_ends_background_jobs_too(run, tmp_path, hang):
    outcome = run(f"sleep 300 & echo $!; {hang}")
    assert (outcome.exit_code, outcome.stopped) == (None, Verdict.TIMEOUT)
    assert judge("", outcome, tmp_path).summary.startswith("timed out after")
    assert not is_alive(int(outcome.text.split()[0]))


@pytest.mark.parametrize("child", [PLAIN, STUBBORN, DAEMON], ids=["plain", "stubborn", "daemon"])
def test_cancel_ends_the_tree(run, tmp_path, child):
    cancel = threading.Event()
    outcome = run(f"{child} & {READY}; sleep 300", cancel=cancel, on_output=lambda _: cancel.set())
    assert judge("", outcome, tmp_path).verdict is Verdict.CANCELLED
    assert not sleeper_lives(tmp_path)


def test_a_cancelled_run_never_starts(run, tmp_path):
    cancel = threading.Event()
    cancel.set()
    assert run("touch ran", cancel=cancel).stopped is Verdict.CANCELLED
    assert not (tmp_path / "ran").exists()


def test_a_server_left_behind_is_ended_and_strangers_are_not(run, tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        assert run(f"{DAEMON} & {READY}").exit_code == 0
        assert not sleeper_lives(tmp_path)
        assert stranger.poll() is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to the warden")
def test_a_daemon_with_an_empty_environment_is_ended(run, tmp_path):
    assert run(f"env -i {DAEMON} & {READY}").exit_code == 0
    assert not sleeper_lives(tmp_path)


def test_orphans_are_found_where_they_cannot_be_adopted(tmp_path):
    script = (
        "import sys; from featledger.process import supervisor; supervisor._adopt_orphans = lambda: False; "
    )
    command = [
        sys.executable,
        "-c",
        script + "sys.exit(supervisor.supervise(sys.argv[1]))",
        f"{DAEMON} & {READY}",
    ]
    env = os.environ | {supervisor.RUN_VARIABLE: str(tmp_path)}
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, stdin=subprocess.PIPE, start_new_session=True
    ) as run:
        assert run.wait(60) == 0
    assert not sleeper_lives(tmp_path)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_an_exception_in_the_caller_ends_the_tree(run, tmp_path, error):
    def fail(chunk):
        raise error

    with pytest.raises(error):
        run(f"{DAEMON} & {READY}; yes", on_output=fail)
    assert not sleeper_lives(tmp_path)


def test_the_command_dies_when_we_are_killed(tmp_path):
    script = """
import pathlib, sys, threading
from featledger.process.command import run_command
run_command(sys.argv[1], cwd=pathlib.Path(), timeout=60, log=pathlib.Path("log"), cancel=threading.Event(),
            on_output=lambda chunk: print(flush=True))
"""
    os.mkfifo(tmp_path / "held")
    command = [sys.executable, "-c", script, f"exec 3>held; {DAEMON} & {READY}; sleep 300"]
    with (
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as us,
        open(tmp_path / "held") as held,
    ):
        us.stdout.readline()
        us.kill()
        # The pipe reaches its end only when every process that holds it is gone.
        assert select.select([held], [], [], 30)[0]


def test_the_log_is_written_as_output_arrives(run, tmp_path):
    log, seen = tmp_path / "live.log", []

    def look(chunk):
        seen.append(log.read_bytes())
        (tmp_path / "go").touch()

    run("echo one; until test -e go; do :; done; echo two", log=log, on_output=look)
    assert (seen[0], log.read_bytes()) == (b"one\n", b"one\ntwo\n")


@pytest.mark.parametrize("line", ["b'x' * 99 + b'\\n'", "b'x' * 100"], ids=["lines", "one line"])
def test_a_flood_is_bounded_everywhere(run, tmp_path, line):
    flood = f"import sys; [sys.stdout.buffer.write(({line}) * 10_000) for _ in range(30)]"
    log, tail = tmp_path / "flood.log", OutputTail()
    tracemalloc.start()
    outcome = run(f'echo first; {PYTHON} -c "{flood}"; echo; echo last', log=log, on_output=tail.feed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15_000_000
    assert log.stat().st_size <= LOG_BYTES
    for text in (log.read_text().strip(), outcome.text):
        assert text.startswith("first\n") and text.endswith("\nlast") and "left out" in text
    assert "left out" in tail.lines()[0] and tail.lines()[-1] == "last"


def test_a_log_that_cannot_be_written_changes_nothing(run, tmp_path):
    (tmp_path / "file").touch()
    for log in [tmp_path / "file" / "run.log", *filter(Path.exists, [Path("/dev/full")])]:
        outcome = run("echo fine", log=log)
        assert (outcome.exit_code, outcome.text) == (0, "fine")


def test_many_runs_leak_nothing(run):
    me = psutil.Process()
    before = me.num_fds()
    assert [run(f"echo {n}").text for n in range(10)] == [str(n) for n in range(10)]
    assert me.num_fds() <= before
