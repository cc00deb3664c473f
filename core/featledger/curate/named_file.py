"""Opening the file that a backlog entry names. An agent wrote the name, so it must lead into the project."""

import os
import re
from pathlib import Path

from featledger.curate.editor import editor_command, run_editor
from featledger.model.errors import UsageError

# These take FILE:LINE. The others are given +LINE, as vi, Emacs and nano want it.
_GOES_TO = re.compile(r"\b(code|codium|cursor|windsurf)\b")
_TAKES_COLON = re.compile(r"\b(subl|zed|hx|helix)\b")


def named_file(root: Path, name: str) -> Path:
    path = Path(os.path.realpath(root / os.path.expanduser(name)))
    if not path.is_relative_to(root.resolve()):
        raise UsageError(f"{name} is outside the project, so it was not opened.")
    if not os.path.exists(path):
        raise UsageError(f"{name} does not exist in the project.")
    return path


def open_at(path: Path, line: int | None) -> None:
    """Opens a file at a line in the person's editor, which has the terminal meanwhile."""
    editor = editor_command()
    if line is None:
        place = [str(path)]
    elif _GOES_TO.search(editor):
        place = ["--goto", f"{path}:{line}"]
    else:
        place = [f"{path}:{line}"] if _TAKES_COLON.search(editor) else [f"+{line}", str(path)]
    if code := run_editor(*place):
        raise UsageError(f"The editor ({editor}) exited with {code}. $VISUAL or $EDITOR names another.")
