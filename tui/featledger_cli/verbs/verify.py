import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event

from featledger.agents.held_back import told_after
from featledger.gate.junit import require_room_for_report, write_report
from featledger.gate.shards import Shard
from featledger.gate.verification import verify, verify_all
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import ExitCode, FeatledgerError, LedgerError, NothingToRun, UsageError
from featledger.model.runs import Report
from featledger.project import Project
from featledger.views import shapes
from featledger_cli.common import ID_HELP, project_of
from featledger_cli.progress import Progress, SweepProgress, tell_result
from featledger_cli.signals import add_timeout, cancel_on_signal
from featledger_cli.terminal import print_json, tell

MOST_JOBS = 64
_MOST_TOLD = 5
_FINDING_TESTS = "`featledger prove` binds the claims' tests, and `featledger bind --suggest` finds others."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="*", metavar="ID", help=ID_HELP)
    parser.add_argument(
        "--all", action="store_true", help="verify each passing or regressed item that has a command"
    )
    parser.add_argument("--force", action="store_true", help="also repeat the project check and the controls")
    add_timeout(parser)
    parser.add_argument("--jobs", type=_jobs, metavar="N", help="with `--all`, run N commands side by side")
    parser.add_argument(
        "--no-batch", action="store_true", help="with `--all`, merge no test commands into one run"
    )
    parser.add_argument(
        "--shard", type=_shard, metavar="I/N", help="with `--all`, verify only part I of N, counted from 1"
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    parser.set_defaults(hints={NothingToRun.code: _FINDING_TESTS})


def run(args: Namespace) -> ExitCode:
    if args.all == bool(args.id):
        raise UsageError("Give either items' ids or --all.")
    if not args.all and (args.jobs or args.no_batch or args.shard):
        raise UsageError("--jobs, --no-batch and --shard go only with --all.")
    project = project_of(args)
    if args.junit:
        require_room_for_report(args.junit)
    if args.all:
        jobs, batch = args.jobs or 1, not args.no_batch
        check = partial(verify_all, project, force=args.force, jobs=jobs, batch=batch, shard=args.shard)
    else:
        check = partial(verify, project, *args.id, force=args.force)
    if not args.json:
        from featledger_cli.render import results
    on_result = tell_result if args.json else results.print_result
    progress = SweepProgress(on_result) if args.all else Progress(on_result)
    cancel, error = Event(), None
    try:
        work = partial(check, listener=progress, cancel=cancel, timeout=args.timeout)
        report = cancel_on_signal(work, cancel)
    except FeatledgerError as problem:
        if not progress.results:
            raise
        report, error = Report(tuple(progress.results)), problem
    if args.junit:
        try:
            _write_junit(project, args.junit, report, error)
        except FeatledgerError as problem:
            error = error or problem
    if args.json:
        print_json(shapes.report(report) | (shapes.error(error.code, error.message) if error else {}))
    elif args.all or len(args.id) > 1:
        results.print_totals(report)
    if agent_marker():
        _tell_agent(report)
    if error:
        tell(f"featledger: {error.message}")
        return error.exit_code
    return ExitCode.OK if report.passed and not cancel.is_set() else ExitCode.FAILED


def _tell_agent(report: Report) -> None:
    told = list(filter(None, map(told_after, report.results)))
    for text in told[:_MOST_TOLD]:
        tell(text)
    if more := told[_MOST_TOLD:]:
        tell(f"And {len(more)} more, which `featledger status` lists.")


def _write_junit(project: Project, path: Path, report: Report, error: FeatledgerError | None) -> None:
    from featledger_cli.junit import junit_xml

    titles = {}
    with suppress(LedgerError):
        titles = {item.id: item.title for item in project.read_ledger().items}
    write_report(project, path, junit_xml(report, project.name, titles, error.message if error else None))


def _jobs(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text) or not 1 <= int(text) <= MOST_JOBS:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MOST_JOBS}")
    return int(text)


def _shard(text: str) -> Shard:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return Shard(int(found[1]), int(found[2]))
