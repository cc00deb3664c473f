"""Running `gh`, the GitHub CLI."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from featledger.git.repository import own_environment

_COLOURS = ("GH_FORCE_TTY", "CLICOLOR_FORCE")  # these would put escapes into its JSON


def run_gh(
    folder: Path, arguments: Sequence[str], timeout: float, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """Raises FileNotFoundError without `gh`, and TimeoutExpired."""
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


def is_logged_out(done: subprocess.CompletedProcess[str]) -> bool:
    """Exit 4 means that it has no token. One that has expired is an ordinary failure."""
    return done.returncode == 4 or (done.returncode != 0 and "HTTP 401" in done.stderr)
