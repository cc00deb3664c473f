import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from functools import partial
from threading import Event

from featledger.gate.listener import Listener
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import ExitCode, UsageError
from featledger.model.proving import Judged, Outcome, Proving
from featledger.model.runs import Report
from featledger.model.text import duration, one_line, plural, shorten, spaced
from featledger.project import Project
from featledger.proving.guilt import find_guilty
from featledger.proving.prove import prove
from featledger.proving.readiness import run_setup
from featledger.proving.record import take
from featledger.views import shapes
from featledger_cli.common import ID_HELP, add_yes, is_confirmed, project_of
from featledger_cli.signals import add_timeout, cancel_on_signal
from featledger_cli.terminal import ask, can_ask, print_json, tell

_QUIET_SECONDS = 2
_FOR_WRITING = ("agent", "turn_minutes", "max_minutes", "max_cost")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="*", metavar="ID", help=f"{ID_HELP}; by default every claim without proof"
    )
    add_yes(parser, "bind and record the proven without being asked")
    parser.add_argument(
        "--blame", action="store_true", help="find what broke the failing ones, as is done on a terminal"
    )
    add_timeout(parser)
    parser.add_argument("--write", action="store_true", help="have an agent write the missing tests")
    agent = parser.add_mutually_exclusive_group()
    agent.add_argument("--agent", choices=("claude", "codex", "pi"), help="the agent for `--write`")
    agent.add_argument("--agent-command", dest="agent", metavar="CMD", help="any other, as for `run`")
    parser.add_argument("--turn-minutes", type=float, metavar="MINUTES", help="the limit for one turn")
    parser.add_argument("--max-minutes", type=float, metavar="MINUTES", help="stop writing after this long")
    parser.add_argument(
        "--max-cost", type=float, metavar="DOLLARS", help="stop writing at this reported cost"
    )
    parser.add_argument(
        "--again",
        action="store_true",
        help="write anew where a test waits, or an item is said to need an eye",
    )


def run(args: Namespace) -> ExitCode:
    project, cancel, progress = project_of(args), Event(), _Progress()
    if args.write:
        from featledger_cli import writing

        setup = writing.writer_of(args, project)
    elif args.again or any(getattr(args, name) is not None for name in _FOR_WRITING):
        raise UsageError("An agent and its limits are only for --write.")
    work = partial(
        prove,
        project,
        args.id,
        listener=progress,
        cancel=cancel,
        on_update=progress.update,
        timeout=args.timeout,
        blame=args.blame and args.json,
    )
    proving = cancel_on_signal(work, cancel)
    if not proving.cancelled and _was_set_up(project, proving, progress, cancel):
        proving = cancel_on_signal(work, cancel)
    if args.write and not proving.cancelled:
        proving = writing.with_written_tests(args, project, setup, proving, cancel)
    if proving.cancelled:
        tell("Cancelled. Nothing was written." + " `prove --write` goes on from here." * args.write)
    elif not args.json:
        from featledger_cli.render.proving import print_proving

        print_proving(proving)
    if proving.problem and not proving.cancelled:
        tell(proving.problem)
    report = Report() if proving.cancelled else _offer(args, project, proving, cancel)
    if args.write and not proving.cancelled:
        report = writing.offer_the_rest(args, project, proving, report, cancel)
    proving = proving.after(report)
    if args.json:
        print_json(shapes.proving(proving, report))
    elif not proving.cancelled and (args.blame or sys.stderr.isatty()):
        cancel_on_signal(partial(_tell_guilty, project, proving, cancel), cancel)
    return ExitCode.OK if proving.all_proven and not report.skipped else ExitCode.FAILED


def _was_set_up(project: Project, proving: Proving, listener: Listener, cancel: Event) -> bool:
    """Offers the command that installs what the tests lack. `--yes` is no consent to that."""
    if not (proving.setup_command and can_ask() and not agent_marker()):
        return False
    tell(proving.problem)
    if not ask(f"Run `{one_line(proving.setup_command)}` now?"):
        return False
    cancel_on_signal(
        partial(run_setup, project, proving.setup_command, listener=listener, cancel=cancel), cancel
    )
    return True


def _offer(args: Namespace, project: Project, proving: Proving, cancel: Event) -> Report:
    proven, verb = proving.having(Outcome.PROVEN), "prove --write" if args.write else "prove"
    if not proving.items:
        tell("No claim lacks proof, so there is nothing to prove.")
    elif not proven:
        tell("Nothing was written.")
    elif not is_confirmed(args, f"Bind and record the {plural(len(proven), 'proven claim')}?"):
        tell(f"Nothing was written. `featledger {verb} --yes` binds and records the proven.")
    else:
        report = cancel_on_signal(partial(take, project, proven, cancel=cancel), cancel)
        for skipped in report.skipped:
            tell(f"{one_line(skipped.id)} was left out: {skipped.reason}.")
        for result in report.results:
            if not result.passed:
                tell(one_line(f"{result.id} is not proven in your tree. {result.verdict}: {result.line}"))
            elif result.effect.startswith(("un", "held")):
                tell(f"{one_line(result.id)} is {result.effect}.")
        tell(f"Bound and recorded {plural(sum(each.passed for each in report.results), 'proven claim')}.")
        return report
    return Report()


def _tell_guilty(project: Project, proving: Proving, cancel: Event) -> None:
    if failing := [each for each in proving.having(Outcome.FAILING) if not each.written]:
        tell(f"Looking for what broke {plural(len(failing), 'claim')}. Ctrl-C skips that.")
        for each in find_guilty(project, failing, _Progress(quiet=_QUIET_SECONDS), cancel):
            print(one_line(f"{each.id}  {each.blame.message if each.blame else ''}"), flush=True)


class _Progress(Listener):
    """Says what runs now and then, and gives the first answer as soon as there is one."""

    def __init__(self, quiet: float = 0) -> None:
        self._began = time.monotonic()
        self._next_word = self._began + quiet
        self._done = ""

    def started(self, id: str, command: str) -> None:
        if time.monotonic() >= self._next_word:
            self._next_word = time.monotonic() + _QUIET_SECONDS
            tell(shorten(f"{self._done}{id} $ {command}", 79))

    def update(self, items: Sequence[Judged]) -> None:
        settled = sum(each.settled for each in items)
        if not self._done and settled < len(items):
            tell(f"First answer, after {duration(time.monotonic() - self._began)}: {_tally(items)}.")
        self._done = f"[{sum(each.is_sorted for each in items)} of {len(items)}] "


def _tally(items: Sequence[Judged]) -> str:
    counts = Counter(spaced(each.outcome) if each.is_sorted else "to be tried further" for each in items)
    return ", ".join(f"{count} {word}" for word, count in counts.most_common())
