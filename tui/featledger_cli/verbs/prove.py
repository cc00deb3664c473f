import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from threading import Event

from featledger.model.agent_detection import agent_marker
from featledger.model.errors import ExitCode, UsageError
from featledger.model.proving import Outcome, Proving
from featledger.model.runs import Report
from featledger.model.text import one_line, plural
from featledger.project import Project
from featledger.proving.guilt import find_guilty
from featledger.proving.prove import prove
from featledger.proving.readiness import run_setup
from featledger.proving.record import take
from featledger.views import shapes
from featledger_cli.common import ID_HELP, add_yes, is_confirmed, project_of
from featledger_cli.deciding import can_decide, offer_the_rest
from featledger_cli.prove_progress import ProveProgress
from featledger_cli.signals import add_timeout, cancel_on_signal
from featledger_cli.terminal import ask, can_ask, print_json, tell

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
    project, cancel = project_of(args), Event()
    if args.write:
        from featledger_cli import writing

        setup = writing.writer_of(args, project)
    elif args.again or any(getattr(args, name) is not None for name in _FOR_WRITING):
        raise UsageError("An agent and its limits are only for --write.")
    # `--yes` is no consent to an install.
    may_install = can_ask() and not agent_marker()
    proving = _prove(args, project, cancel, stop_for_setup=may_install)
    if may_install and proving.setup_command and not proving.cancelled:
        _offer_setup(project, proving, cancel)
        proving = _prove(args, project, cancel, stop_for_setup=False)
    if args.write and not proving.cancelled:
        proving = writing.with_written_tests(args, project, setup, proving, cancel)
    if proving.cancelled:
        tell("Cancelled. Nothing was written." + " `prove --write` goes on from here." * args.write)
    elif not args.json:
        from featledger_cli.render.proving import print_proving

        print_proving(proving, with_commands=not can_decide(args))
    is_told = not args.json and any(each.why == proving.problem for each in proving.items)
    if proving.problem and not (proving.cancelled or is_told):
        tell(proving.problem)
    report = Report() if proving.cancelled else _offer(args, project, proving, cancel)
    if not proving.cancelled:
        report = offer_the_rest(args, project, proving, report, cancel)
    if recorded := sum(each.passed for each in report.results):
        tell(f"Bound and recorded {plural(recorded, 'claim')} in {one_line(project.name)}.")
        tell("Commit that file. `featledger undo` takes the last step back.")
    proving = proving.after(report)
    if args.json:
        print_json(shapes.proving(proving, report))
    elif not proving.cancelled and (args.blame or sys.stderr.isatty()):
        cancel_on_signal(partial(_tell_guilty, project, proving, cancel), cancel)
    return ExitCode.OK if proving.all_proven and not report.skipped else ExitCode.FAILED


def _prove(args: Namespace, project: Project, cancel: Event, stop_for_setup: bool) -> Proving:
    with ProveProgress() as progress:
        work = partial(
            prove,
            project,
            args.id,
            listener=progress,
            cancel=cancel,
            on_update=progress.update,
            timeout=args.timeout,
            blame=args.blame and args.json,
            stop_for_setup=stop_for_setup,
        )
        return cancel_on_signal(work, cancel)


def _offer_setup(project: Project, proving: Proving, cancel: Event) -> None:
    tell(proving.problem)
    if ask(f"Run `{one_line(proving.setup_command)}` first?"):
        with ProveProgress() as progress:
            work = partial(run_setup, project, proving.setup_command, listener=progress, cancel=cancel)
            readiness = cancel_on_signal(work, cancel)
        if not readiness.ok:
            tell(readiness.message)


def _offer(args: Namespace, project: Project, proving: Proving, cancel: Event) -> Report:
    proven, verb = proving.having(Outcome.PROVEN), "prove --write" if args.write else "prove"
    if not proving.items:
        tell("No claim lacks proof, so there is nothing to prove.")
    elif not proven:
        tell("Nothing has been written.")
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
        return report
    return Report()


def _tell_guilty(project: Project, proving: Proving, cancel: Event) -> None:
    if failing := [each for each in proving.having(Outcome.FAILING) if not each.written]:
        tell(f"Looking for what broke {plural(len(failing), 'claim')}. Ctrl-C skips that.")
        with ProveProgress() as progress:
            for each in find_guilty(project, failing, progress, cancel):
                with progress.hidden():
                    print(one_line(f"{each.id}  {each.blame.message if each.blame else ''}"), flush=True)
