"""Running `gh`, the GitHub CLI."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featledger.git.command import too_old
from featledger.process.environment import own_environment

OLDEST_GH = "2.32"  # before it, `pr checks` took a push's run and a pull request's for one check

_COLOURS = ("GH_FORCE_TTY", "CLICOLOR_FORCE")  # these would put escapes into its JSON


def run_gh(
    folder: Path, arguments: Sequence[str], timeout: float, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """Runs `gh` in the folder. Raises FileNotFoundError without `gh`, and TimeoutExpired."""
    return subprocess.run(
        ["gh", *arguments],
        cwd=folder,
        env={name: value for name, value in own_environment().items() if name not in _COLOURS},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )


def outdated(folder: Path) -> str | None:
    """The complaint about a `gh` that is too old. One that is missing is left for its first use to report."""
    with suppress(OSError, subprocess.TimeoutExpired):
        return too_old("gh", run_gh(folder, ["--version"], 30).stdout, OLDEST_GH)
    return None


def is_logged_out(done: subprocess.CompletedProcess[str]) -> bool:
    """Whether `gh` failed for want of a login. Exit 4 means no token; an expired one gives HTTP 401."""
    return done.returncode == 4 or (done.returncode != 0 and "HTTP 401" in done.stderr)
