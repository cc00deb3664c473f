"""A bug in the running app, in a real process on a real terminal."""

import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from support import feature

PROGRAM = """
import signal, sys, threading
from featledger_cli.main import main
from featledger_tui.screen import MainScreen

def bug():
    raise ValueError("planted")

signal.alarm(60)  # only a failing test waits for this
MainScreen._painted = lambda screen: {planting}
sys.exit(main([]))
"""
LEAVES_THE_FULL_SCREEN = "\x1b[?1049l"


@pytest.mark.parametrize(
    "planting",
    ["bug()", "screen.run_worker(bug, thread=True)", "threading.Thread(target=bug).start()"],
    ids=["handler", "worker", "thread"],
)
@pytest.mark.slow
def test_a_bug_ends_in_one_line_and_a_log(repo, tmp_path, planting):
    repo.begin(feature("F1"))
    ours, theirs = pty.openpty()
    modes = termios.tcgetattr(ours)
    process = subprocess.Popen(
        [sys.executable, "-c", PROGRAM.format(planting=planting)],
        cwd=repo.root,
        env=os.environ | {"XDG_STATE_HOME": str(tmp_path)},
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    )
    os.close(theirs)
    output = b""
    with open(ours, "rb", buffering=0) as terminal:
        with suppress(OSError):  # how Linux reports the end
            while chunk := terminal.read(65536):
                output += chunk
        assert termios.tcgetattr(terminal) == modes
    assert process.wait() == 70
    _, left, after = output.decode().rpartition(LEAVES_THE_FULL_SCREEN)
    log = tmp_path / "featledger" / "crash.log"
    assert left
    assert after.count("\n") == 1
    assert (
        f"featledger: Unexpected error (ValueError: planted). If you report it, please attach {log}" in after
    )
    assert "in bug" in log.read_text()


async def test_a_bug_in_one_write_leaves_a_log_and_the_workbench_open(repo, workbench, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    async with workbench(repo.begin(feature("F1")), size=(80, 24)) as person:
        person.app.main.session.submit(lambda: 1 / 0)
        await person.sees("Unexpected error (ZeroDivisionError")
    assert "Traceback" in (tmp_path / "featledger" / "crash.log").read_text()
