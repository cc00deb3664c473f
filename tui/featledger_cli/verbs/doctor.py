from argparse import ArgumentParser, Namespace

from featledger.agents.doctor.checks import examine
from featledger.model.errors import ExitCode
from featledger.views import shapes
from featledger_cli.common import add_folder, project_of
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    add_folder(parser)


def run(args: Namespace) -> ExitCode:
    diagnosis = examine(project_of(args, args.folder) if args.ledger else args.folder)
    if args.json:
        print_json(shapes.diagnosis(diagnosis))
    else:
        from featledger_cli.render.doctor import print_diagnosis

        print_diagnosis(diagnosis)
    return ExitCode.FAILED if diagnosis.red_flags else ExitCode.OK
