import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from featledger.model.errors import UsageError
from featledger.model.notes import Backlog, BacklogEntry
from featledger.model.text import one_line, shorten
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog
from featledger.project import Project
from featledger.views import shapes
from featledger_cli.common import (
    NOT_ACCEPTED,
    Action,
    add_accepting_yes,
    add_actions,
    is_confirmed,
    project_or_backlog,
    show_changed,
)
from featledger_cli.terminal import print_json, tell

# Each action, the fewest operands that it takes, and its own options.
_ACTIONS = {
    "list": (Action("[--path PATH]", "List the entries."), 0, ["path"]),
    "unread": (Action("", "Show the file's lines that are not read as entries."), 0, []),
    "add": (Action("TEXT", "Add an entry."), 1, []),
    "done": (Action("N...", "Tick entries off."), 1, []),
    "drop": (
        Action("N... --reason TEXT", "Close entries that will not be done. People only."),
        1,
        ["reason"],
    ),
    "answer": (Action("N TEXT", "Answer a question. It stays open until the agent has acted."), 2, []),
    "merge": (Action("N N...", "Close duplicates, and point them to the first."), 2, []),
    "promote": (
        Action("N... [--command CMD] [--description TEXT] [--yes]", "Turn entries into items of the ledger."),
        1,
        ["command", "description", "yes"],
    ),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_actions(parser, {name: action for name, (action, _, _) in _ACTIONS.items()}, "The default is `list`")
    parser.add_argument("--path", metavar="PATH", help="list only entries that name this file or folder")
    parser.add_argument("--reason", metavar="TEXT", help="why it is dropped")
    parser.add_argument("--command", metavar="CMD", help="the command that proves the promoted item")
    parser.add_argument("--description", metavar="TEXT", help="make one item of the entries, worded so")
    add_accepting_yes(parser)


def run(args: Namespace) -> None:
    action, *operands = args.words or ["list"]
    _check_usage(args, action, operands)
    project = project_or_backlog(args)
    if action == "list":
        return _list(args, _read(project))
    if action == "unread":
        return _list_unread(args, _read(project))
    from featledger.gate import backlog
    from featledger.gate.transaction import require_writable

    require_writable(project)
    if action == "add":
        return _show(args, backlog.add(project, [" ".join(operands)]))
    entries = _numbered(_read(project), operands[:1] if action == "answer" else operands)
    if action == "promote":
        return _promote(args, project, entries)
    if action == "done":
        backlog.done(project, entries)
    elif action == "drop":
        backlog.drop(project, entries, args.reason or "")
    elif action == "merge":
        backlog.merge(project, entries)
    else:
        backlog.answer(project, entries[0], " ".join(operands[1:]))
    from featledger.notes.backlog.entry_edit import find_again

    return _show(args, find_again(_read(project, warn=False).entries, entries))


def _check_usage(args: Namespace, action: str, operands: list[str]) -> None:
    if action not in _ACTIONS:
        raise UsageError(f"The backlog has no action {action!r}. It has {', '.join(_ACTIONS)}.")
    (usage, _), fewest, own = _ACTIONS[action]
    options = (name for _, _, names in _ACTIONS.values() for name in names)
    stray = any(getattr(args, name) for name in options if name not in own)
    if stray or len(operands) < fewest or (operands and not fewest):
        raise UsageError(f"Usage: `featledger backlog {f'{action} {usage}'.strip()}`.")


def _read(project: Project, *, warn: bool = True) -> Backlog:
    backlog = read_backlog(find_backlog(project.root, project.ledger))
    for warning in backlog.warnings if warn else ():
        tell(f"featledger: {warning}")
    return backlog


def _numbered(backlog: Backlog, numbers: list[str]) -> list[BacklogEntry]:
    known = {str(entry.n): entry for entry in backlog.entries}
    for number in numbers:
        if number not in known:
            span = f"They run from 1 to {len(known)}" if known else "There are none"
            raise UsageError(f"No backlog entry has the number {number!r}. {span}.")
    return [known[number] for number in dict.fromkeys(numbers)]


def _list(args: Namespace, backlog: Backlog) -> None:
    entries = [entry for entry in backlog.entries if args.path is None or _names(entry, args.path)]
    if not entries and not args.json:
        advice = "No entries. Add one: featledger backlog add TEXT"
        tell(f"No entry names {args.path}." if args.path else advice)
    _show(args, entries, listing=True)


def _list_unread(args: Namespace, backlog: Backlog) -> None:
    if args.json:
        print_json([{"line": line, "text": text} for line, text in backlog.unread])
        return
    if not backlog.unread:
        tell("No line was left unread.")
    width = len(str(backlog.unread[-1][0])) if backlog.unread else 0
    for line, text in backlog.unread:
        print(f"{line:>{width}}  {one_line(text)}")


def _names(entry: BacklogEntry, path: str) -> bool:
    return entry.path is not None and PurePosixPath(entry.path).is_relative_to(os.path.normpath(path))


def _promote(args: Namespace, project: Project, entries: list[BacklogEntry]) -> None:
    from featledger.gate import backlog

    command = args.command or ""
    if len(entries) > 1 and not args.description:
        confirmed = is_confirmed(args, f"Accept {len(entries)} entries as items, worded as they are?")
        items = backlog.promote_each(project, entries, confirmed=confirmed, command=command)
    else:
        wording = backlog.wording_for(entries, project.read_ledger().items)
        wording = replace(wording, description=args.description or wording.description, command=command)
        confirmed = is_confirmed(args, f"Accept “{shorten(wording.description, 60)}” as an item, worded so?")
        items = [backlog.promote(project, entries, wording, confirmed=confirmed)]
    if args.json and len(items) > 1:
        print_json(list(map(shapes.item, items)))
        return
    for item in items:
        show_changed(args, item, NOT_ACCEPTED if item is items[-1] and not item.accepted else "")


def _show(args: Namespace, entries: Sequence[BacklogEntry], *, listing: bool = False) -> None:
    if args.json:
        found = list(map(shapes.backlog_entry, entries))
        print_json(found if listing or len(found) > 1 else found[0])
        return
    width = max((len(str(entry.n)) for entry in entries), default=0)
    for entry in entries:
        box = "x" if entry.done else "?" if entry.question else " "
        print(f"{entry.n:>{width}} [{box}] {one_line(' — '.join(filter(None, [entry.text, entry.remark])))}")
