"""The programs that are measured, and the time that one call takes."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

FEATLEDGER = str(Path(sys.executable).with_name("featledger"))
WORKBENCH = [FEATLEDGER]
EMPTY_APP = [sys.executable, str(Path(__file__).with_name("empty_app.py"))]
PATIENCE = 120

_HOME = TemporaryDirectory(prefix="featledger-bench-home-")
# Tool settings, such as an agent's variables or the user's git config, must not change what is measured.
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "HOME": _HOME.name,
    "LANG": "C.UTF-8",
    "TERM": "xterm-256color",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Bench",
    "GIT_AUTHOR_EMAIL": "bench@example.com",
    "GIT_COMMITTER_NAME": "Bench",
    "GIT_COMMITTER_EMAIL": "bench@example.com",
}


def timed(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] = ENVIRONMENT,
    patience: float = PATIENCE,
) -> tuple[float, str]:
    """Milliseconds and the output of a call that must succeed."""
    began = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        # `communicate(timeout=...)` would poll for the exit, which blurs a short time.
        signal.signal(signal.SIGALRM, _time_out)
        signal.setitimer(signal.ITIMER_REAL, patience)
        try:
            output, errors = process.communicate()
        except BaseException:
            end(process)
            raise
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    taken = (time.perf_counter() - began) * 1000
    assert process.returncode == 0, (command, output[-500:], errors[-2000:])
    return taken, output.decode()


def _time_out(*_: object) -> None:
    raise TimeoutError


def end(process: subprocess.Popen[bytes]) -> None:
    """With its children: Backlog.md's command is a launcher."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def git(folder: Path, *arguments: str) -> None:
    # A collection in the background would take a core from what is measured.
    subprocess.run(["git", "-c", "gc.auto=0", *arguments], cwd=folder, env=ENVIRONMENT, check=True)


def commit_all(folder: Path, subject: str) -> None:
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", subject)
