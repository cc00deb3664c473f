import shlex
from argparse import ArgumentParser, Namespace

from featledger.gate.transitions import bind
from featledger.ledger.rewording import is_first_check
from featledger.model import rules
from featledger.model.errors import UsageError
from featledger.model.items import State
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import one_line, plural, shorten
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.views import shapes
from featledger_cli.common import (
    ID_HELP,
    NOT_ACCEPTED,
    add_accepting_yes,
    find_allowed,
    is_confirmed,
    project_of,
    show_changed,
    telling_of_approvals,
)
from featledger_cli.terminal import print_json, tell

_FIRST_CHECK = (
    "It counts once `featledger verify` sees it pass, and fail without the feature. "
    "Otherwise a pass is unreviewed until a person accepts it."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help=ID_HELP)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--command", metavar="CMD", help="run in bash at the project's root")
    what.add_argument(
        "--suggest",
        action="store_true",
        help="list the tests that fit this item, or every item; binds nothing",
    )
    what.add_argument(
        "--take", type=int, metavar="N", help="bind suggestion N of `--suggest ID`; 1 is the best"
    )
    add_accepting_yes(parser)


def run(args: Namespace) -> None:
    (_suggest if args.suggest else _bind)(args)


def _suggest(args: Namespace) -> None:
    from featledger.curate.binding.binder import MOST_SUGGESTIONS, Binder

    if args.yes:
        raise UsageError("--suggest binds nothing, so it takes no --yes. Use `bind ID --command CMD --yes`.")
    project = project_of(args)
    snapshot = take_snapshot(project)
    live = [entry for entry in snapshot.entries if entry.state is not State.DEPRECATED]
    entries = live if args.id is None else [snapshot.find(args.id)]
    binder = Binder(project, snapshot)
    rows = [(entry, binder.suggest(entry)) for entry in entries]
    if args.json:
        print_json([shapes.suggestions(entry, found) for entry, found in rows])
        return
    from featledger_cli.render.suggestions import print_suggestions

    print_suggestions(rows, most=1 if args.id is None else MOST_SUGGESTIONS)
    fitted = f"{sum(bool(found) for _, found in rows)} of {plural(len(rows), 'item')}"
    tell(f"Found {plural(binder.test_count, 'test')}, with a suggestion for {fitted}. Nothing was bound.")
    more = "`featledger bind --suggest ID` shows the runners-up. " if args.id is None else ""
    tell(f"{more}To take the first: featledger bind ID --take 1")
    if any(found and rules.lacks_proof(entry) for entry, found in rows):
        tell("To try them for every claim, and bind those that prove it: featledger prove")


def _bind(args: Namespace) -> None:
    if args.id is None:
        raise UsageError("Name the item to bind: `featledger bind ID --command CMD`.")
    project = project_of(args)
    snapshot = take_snapshot(project)
    entry = was = find_allowed(snapshot, "bind", args.id)
    command = args.command
    if args.take is not None:
        command = _suggested(project, snapshot, entry, args.take)
        if not args.yes:
            tell(f"$ {command}")
    question = "It is bound either way. Do you accept it as proof?"
    confirmed = is_confirmed(args, f"{one_line(entry.id)}  {shorten(entry.item.title, 60)}\n{question}")
    with telling_of_approvals(project):
        entry = bind(project, entry.key, command, confirmed=confirmed)
    waits = _FIRST_CHECK if was.accepted and is_first_check(was.item, entry.item) else NOT_ACCEPTED
    remark = f"`featledger verify {shlex.quote(entry.id)}` runs it." if entry.accepted else waits
    show_changed(args, entry, f"$ {entry.item.command}\n{remark}")


def _suggested(project: Project, snapshot: Snapshot, entry: Entry, number: int) -> str:
    from featledger.curate.binding.binder import Binder

    found = Binder(project, snapshot).suggest(entry)
    if not 1 <= number <= len(found):
        has = plural(len(found), "suggestion")
        raise UsageError(f"{entry.id} has {has}. Give a command of your own with --command.")
    return found[number - 1].command
