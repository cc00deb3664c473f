"""Plain talk with the user: JSON on stdout; messages and questions on stderr."""

import contextlib
import json
import sys

from featledger.model.errors import UsageError
from featledger.model.secrets import mask
from featledger.model.text import printable


def print_json(value: object) -> None:
    print(json.dumps(value, check_circular=False))


def print_answer(as_json: bool, name: str, text: str | None) -> None:
    """Print a verb's one text: bare, or as the only field of a JSON object."""
    if as_json:
        print_json({name: text})
    elif text:
        print(text)


def write_stderr(text: str) -> None:
    # A terminal that hung up must not stop a check from being ended and recorded.
    with contextlib.suppress(OSError):
        sys.stderr.write(text)
        sys.stderr.flush()


def tell(message: str) -> None:
    write_stderr(printable(message if sys.stderr.isatty() else mask(message)) + "\n")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> bool:
    write_stderr(f"{printable(question)} [y/N] ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def has_screen() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_screen(as_json: bool) -> None:
    if as_json:
        raise UsageError("The workbench has no JSON form. Try `featledger status --json`.")
    if not has_screen():
        raise UsageError("The workbench needs a terminal. For a summary in text, run `featledger status`.")
