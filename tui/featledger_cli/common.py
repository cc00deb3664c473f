"""What several verbs do alike."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger.model.errors import ExitCode, Refused, UsageError
from featledger.model.snapshot import Entry
from featledger.project import Project, open_project
from featledger.views import shapes
from featledger_cli.terminal import ask, can_ask, print_json

ID_HELP = "an item's id, its position as `@N`, or its key"


def add_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help=ID_HELP)


def add_screenshots(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--screenshot",
        action="append",
        type=Path,
        default=[],
        metavar="PATH",
        help="a picture that backs the note; may be repeated",
    )


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="confirm without being asked")


def confirm(args: Namespace, question: str) -> None:
    """A person's verb goes on only after `--yes`, or a yes on a terminal."""
    if args.yes:
        return
    if not can_ask():
        raise Refused(f"{question} That needs a person's yes. Run it on a terminal, or add --yes.")
    if not ask(question):
        raise Refused("Not confirmed, so nothing was changed.")


def project_of(args: Namespace, folder: Path = Path()) -> Project:
    try:
        start = folder.absolute()
    except FileNotFoundError as error:
        raise UsageError("The current folder no longer exists. Change to the project's folder.") from error
    return open_project(start, ledger=args.ledger, read_only=args.read_only)


def show_changed(args: Namespace, entry: Entry, remark: str = "") -> ExitCode:
    if args.json:
        print_json(shapes.item(entry))
    else:
        from featledger_cli.render.rows import print_changed

        print_changed(entry, remark)
    return ExitCode.OK
