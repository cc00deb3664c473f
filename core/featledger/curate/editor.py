"""The person's own text editor."""

import os
import subprocess


def editor_command() -> str:
    return os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"


def run_editor(*arguments: str) -> int:
    """Runs the person's editor on the terminal, and returns its exit code."""
    editor = editor_command()
    # Through the shell, as git does. Piped output may be our JSON, so the editor draws on stderr then.
    command = ["sh", "-c", f'{editor} "$@"', editor, *arguments]
    return subprocess.run(command, stdout=None if os.isatty(1) else 2).returncode
