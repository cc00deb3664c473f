"""The options, questions and answers that several verbs share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from featledger.model.agent_detection import agent_marker
from featledger.model.config import APPROVALS_NAME
from featledger.model.errors import LedgerNotFound, Refused, SeveralLedgers, UsageError
from featledger.model.rules import refusal
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project, backlog_project, open_project
from featledger_cli.terminal import ask, can_ask, print_json, tell

ID_HELP = "an item's id, its position as `@N`, or its key"
NOT_ACCEPTED = "No person has accepted this yet, so a pass will show as unreviewed. See `featledger review`."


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


def add_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="the project; by default this one"
    )


def add_since(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        metavar="WHEN",
        help="a ref, a date, `8h`, `2 days ago`, `yesterday`, or `last` for when you last looked",
    )


class Action(NamedTuple):
    """One of a verb's actions, such as `pause` of `job`."""

    usage: str  # what follows its name
    meaning: str


def add_actions(parser: ArgumentParser, actions: Mapping[str, Action], default: str) -> None:
    """Take an action and its operands as `words`. `default` says what happens with none."""
    parser.add_argument("words", nargs="*", metavar="ACTION", help=f"{usages(actions)}. {default}")
    parser.set_defaults(actions=actions, no_action=default)  # for the Tab key and the help
    # Subparsers would want options on one side of the action, and plain parsing before or after all words.
    parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]


def usages(actions: Mapping[str, Action]) -> str:
    return "; ".join(f"`{f'{name} {action.usage}'.strip()}`" for name, action in actions.items())


def add_yes(parser: ArgumentParser, meaning: str = "confirm without being asked") -> None:
    parser.add_argument("-y", "--yes", action="store_true", help=meaning)


def add_accepting_yes(parser: ArgumentParser) -> None:
    add_yes(parser, "accept it without being asked; unaccepted, a pass is `unreviewed`")


def is_confirmed(args: Namespace, question: str) -> bool:
    """Whether a person accepts what anyone may do, such as `add`. A no only leaves it unreviewed."""
    # An agent's yes would not count, and a question could hang its run.
    return bool(args.yes) or (can_ask() and not agent_marker() and not args.read_only and ask(question))


def confirm(args: Namespace, question: str) -> None:
    """Refuse to go on without `--yes`, or a yes on a terminal."""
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


def project_or_backlog(args: Namespace, folder: Path = Path()) -> Project:
    """As `project_of`, but a backlog is enough where there is no ledger."""
    try:
        return project_of(args, folder)
    except LedgerNotFound as missing:
        if args.ledger or isinstance(missing, SeveralLedgers):
            raise
        if project := backlog_project(folder, read_only=args.read_only):
            return project
        raise


def find_allowed(snapshot: Snapshot, verb: str, reference: str) -> Entry:
    """Find an item, and raise what the gate would refuse, so that nobody is asked in vain."""
    entry = snapshot.find(reference)
    if error := refusal(verb, entry, snapshot):
        raise error
    return entry


@contextmanager
def telling_of_approvals(project: Project) -> Iterator[None]:
    """Reminds the person to commit the approvals file if the change inside wrote it."""
    from featledger.gate.writes import read_if_there
    from featledger.model.approvals import COMMIT_IT

    path = project.root / APPROVALS_NAME
    before = read_if_there(path)
    yield
    if read_if_there(path) != before:
        tell(f"Your approval for `audit` is recorded. {COMMIT_IT}")


def show_changed(args: Namespace, entry: Entry, remark: str = "") -> None:
    if args.json:
        from featledger.views import shapes

        print_json(shapes.item(entry))
    else:
        from featledger_cli.render.rows import print_changed

        print_changed(entry, remark)
