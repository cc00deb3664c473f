from argparse import ArgumentParser, Namespace
from functools import partial
from threading import Event

from featledger.gate.listener import Listener
from featledger.model.errors import ExitCode
from featledger.model.runs import Result
from featledger.snapshot.build import take_snapshot
from featledger.views import shapes
from featledger_cli.common import add_id, project_of
from featledger_cli.progress import tell_result
from featledger_cli.signals import add_timeout, cancel_on_signal
from featledger_cli.terminal import print_json


class _Steps(Listener):
    """Prints one line for each run: the output of a dozen old commits would bury the answer."""

    def finished(self, result: Result) -> None:
        tell_result(result)


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    add_timeout(parser)


def run(args: Namespace) -> ExitCode:
    from featledger.blame.search import blame

    project = project_of(args)
    id = take_snapshot(project).find(args.id).id
    cancel = Event()
    search = partial(blame, project, args.id, listener=_Steps(), cancel=cancel, timeout=args.timeout)
    answer = cancel_on_signal(search, cancel)
    if args.json:
        print_json({"id": id} | shapes.blame(answer))
    else:
        from featledger_cli.render.items import print_blame

        print_blame(id, answer)
    return ExitCode.OK if answer.commit else ExitCode.FAILED
