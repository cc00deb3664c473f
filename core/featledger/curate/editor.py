"""The person's own text editor, and opening a file of the project in it."""

import os
import re
import subprocess
from pathlib import Path

from featledger.model.errors import UsageError

# These take FILE:LINE. The others are given +LINE, as vi, Emacs and nano want it.
_GOES_TO = re.compile(r"\b(code|codium|cursor|windsurf)\b")
_TAKES_COLON = re.compile(r"\b(subl|zed|hx|helix)\b")


def _editor_command() -> str:
    return os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"


def run_editor(*arguments: str) -> int:
    """Runs the person's editor on the terminal, and returns its exit code."""
    editor = _editor_command()
    # Through the shell, as git does. Piped output may be our JSON, so the editor draws on stderr then.
    command = ["sh", "-c", f'{editor} "$@"', editor, *arguments]
    return subprocess.run(command, stdout=None if os.isatty(1) else 2).returncode


def named_file(root: Path, name: str) -> Path:
    """The file that a backlog entry names. An agent wrote the name, so it must lead into the project."""
    path = Path(os.path.realpath(root / os.path.expanduser(name)))
    if not path.is_relative_to(root.resolve()):
        raise UsageError(f"{name} is outside the project, so it was not opened.")
    if not os.path.exists(path):
        raise UsageError(f"{name} does not exist in the project.")
    return path


def open_at(path: Path, line: int | None) -> None:
    """Opens a file at a line in the person's editor, which has the terminal meanwhile."""
    editor = _editor_command()
    if line is None:
        place = [str(path)]
    elif _GOES_TO.search(editor):
        place = ["--goto", f"{path}:{line}"]
    else:
        place = [f"{path}:{line}"] if _TAKES_COLON.search(editor) else [f"+{line}", str(path)]
    if code := run_editor(*place):
        raise UsageError(f"The editor ({editor}) exited with {code}. $VISUAL or $EDITOR names another.")
