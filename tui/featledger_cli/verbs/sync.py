from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from textwrap import indent

from featledger.gate.synced import allow_writes
from featledger.model.errors import ExitCode, UsageError
from featledger.model.text import one_line, plural, printable, spaced
from featledger.trackers.sync.run import sync, tracker_for
from featledger.trackers.sync.session import Change, Outcome, Side
from featledger.views import shapes
from featledger_cli.common import add_yes, is_confirmed, project_or_backlog
from featledger_cli.terminal import can_ask, print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show every change, and make none")
    for flag, whose in (("--ours", "the project's"), ("--theirs", "the tracker's")):
        text = f"settle this issue's conflict with {whose} version; may be repeated"
        parser.add_argument(flag, action="append", default=[], metavar="ISSUE", help=text)
    add_yes(parser, "allow writes to this tracker, from now on")


def run(args: Namespace) -> ExitCode:
    project = project_or_backlog(args)
    tracker = tracker_for(project)
    if args.yes and not args.dry_run:
        allow_writes(project, tracker.address)
    outcome = sync(project, tracker, dry_run=args.dry_run, chosen=_chosen(args))
    if outcome.held and can_ask():
        tell("\n".join(_lines("out", outcome.held)))
        if is_confirmed(args, f"Write to {tracker.address}, now and in later syncs?"):
            allow_writes(project, tracker.address)
            pulled, outcome = outcome.pulled, sync(project, tracker)
            outcome.pulled[:0] = pulled
    if args.json:
        print_json(shapes.synced(outcome))
    else:
        _show(outcome, args.dry_run)
    if outcome.held:
        tell(
            f"Held back {plural(len(outcome.held), 'write')} to {tracker.address}. Look with "
            "`sync --dry-run`. A person allows writes with `sync --yes`."
        )
        return ExitCode.REFUSED
    return ExitCode.FAILED if outcome.conflicts or outcome.problems else ExitCode.OK


def _chosen(args: Namespace) -> dict[str, Side]:
    ours, theirs = (
        {f"#{key}" if key.isdecimal() else key.upper() for key in keys} for keys in (args.ours, args.theirs)
    )
    if both := ours & theirs:
        raise UsageError(f"Give {min(both)} to --ours or to --theirs, not to both.")
    return {key: "ours" if key in ours else "theirs" for key in ours | theirs}


def _lines(direction: str, changes: Iterable[Change]) -> Iterable[str]:
    for change in changes:
        first, _, rest = printable(change.text).partition("\n")
        yield f"{direction:3}  {one_line(change.key)}  {spaced(change.action)}  {first}".rstrip()
        yield from indent(rest, " " * 7).splitlines()


def _show(outcome: Outcome, dry_run: bool) -> None:
    for line in (*_lines("in", outcome.pulled), *_lines("out", outcome.pushed)):
        print(line)
    for conflict in outcome.conflicts:
        key = one_line(conflict.key)
        print(f"{key}: both sides changed the {conflict.field}.")
        for side, text in (("ours", conflict.ours), ("theirs", conflict.theirs)):
            print(f"  sync --{side} {key.lstrip('#')}\n{indent(printable(text) or '(empty)', ' ' * 4)}")
    for problem in outcome.problems:
        tell(problem)
    counts = (
        f"{len(outcome.pulled)} in, {len(outcome.pushed)} out, {plural(len(outcome.conflicts), 'conflict')}."
    )
    print(f"{counts} This was a dry run, so nothing was changed." if dry_run else counts)
