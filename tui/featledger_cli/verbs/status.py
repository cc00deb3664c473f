import json
import os
import select
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featledger.model.errors import FeatledgerError, LedgerNotFound, UsageError
from featledger.model.text import spaced
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.summary import take_snapshot_with_findings
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_answer, print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--line", action="store_true", help="one line for a status bar or a prompt; none without a ledger"
    )


def run(args: Namespace) -> None:
    if args.line:
        print_answer(args.json, "line", _line(args))
        return
    snapshot = take_snapshot_with_findings(project_of(args))
    if args.json:
        print_json(shapes.status(snapshot))
    else:
        from featledger_cli.render.status import print_status

        print_status(snapshot)


def _line(args: Namespace) -> str | None:
    """The status line of the first project found, or None."""
    from featledger.views.status_line import status_line

    for folder in _folders():
        try:
            return status_line(take_snapshot(project_of(args, folder)))
        except (LedgerNotFound, UsageError):
            continue
        except FeatledgerError as error:
            return f"featledger: {spaced(error.code)}"
    return None


def _folders() -> Iterator[Path]:
    """Where to look. Claude Code runs us wherever its agent last went, perhaps outside the project."""
    yield Path()
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        yield Path(named)
    with suppress(OSError, ValueError, LookupError, TypeError):
        # Only what has arrived already: a prompt's stdin may never end.
        if not sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]:
            yield Path(json.loads(os.read(sys.stdin.fileno(), 2**16))["workspace"]["project_dir"])
