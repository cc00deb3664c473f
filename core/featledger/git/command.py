"""Starting git. GitPython cannot do it for us: it hands git every variable of our own environment."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Event

from featledger.model.errors import GitError
from featledger.process.environment import own_environment

# Without these options, reading could refresh the index or start a monitor program.
# The setting is empty because git before 2.36 takes "false" for the name of that program.
GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=")


def run_git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    """Runs git, with `env` added to its environment. A missing git is an ordinary failed result."""
    command = [*GIT, *arguments]
    try:
        return subprocess.run(
            command, cwd=folder, env={**own_environment(), **env}, input=stdin, capture_output=True
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, b"", str(error).encode())


def git(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> str:
    """What git prints, decoded as file names are. Raises GitError if it fails."""
    done = run_git(folder, *arguments, stdin=stdin, env=env)
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


def git_unless_cancelled(folder: Path, cancel: Event, *arguments: str) -> None:
    """Runs a git command that may take long. Raises GitError if it fails or is cancelled."""
    with subprocess.Popen(
        [*GIT, *arguments],
        cwd=folder,
        env=own_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        complaint = b"it was cancelled"
        while process.returncode is None and not cancel.is_set():
            with suppress(subprocess.TimeoutExpired):
                complaint = process.communicate(timeout=0.05)[1]
        process.terminate()
    if process.returncode:
        raise GitError(f"git {arguments[0]} failed in {folder}: {os.fsdecode(complaint).strip()}")


def git_answer(folder: Path, *arguments: str) -> str | None:
    """What git prints, without its last line end. None if it fails, which is its way to say no."""
    done = run_git(folder, *arguments)
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def too_old(program: str, version_output: str, oldest: str) -> str | None:
    """The complaint about a program whose `--version` names a release before `oldest`."""
    found = re.search(r"version (\d+)\.(\d+)", version_output)
    if found and list(map(int, found.groups())) < list(map(int, oldest.split("."))):
        return f"featledger needs {program} {oldest} or later, and found {found[1]}.{found[2]}. Upgrade it."
    return None


def as_text(output: str) -> str:
    """Output that is prose and not a file name, with the bytes that are not UTF-8 replaced."""
    return os.fsencode(output).decode(errors="replace")


def split_names(output: str) -> list[str]:
    return output.split("\0")[:-1]


def as_input(words: Iterable[str], end: str = "\0") -> bytes:
    return os.fsencode("".join(word + end for word in words))


def literal(paths: Iterable[str]) -> list[str]:
    """Pathspecs in which no character is a wildcard."""
    return [f":(literal){path}" for path in paths]
