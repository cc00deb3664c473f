from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from featledger.agents.doctor.checks import examine
from featledger.agents.doctor.diagnosis import Grade
from featledger.model.errors import ExitCode
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="the project; by default this one"
    )


def run(args: Namespace) -> ExitCode:
    diagnosis = examine(project_of(args, args.folder) if args.ledger else args.folder)
    red_flags = diagnosis.count(Grade.RED)
    if args.json:
        print_json({"red_flags": red_flags, **asdict(diagnosis)})
    else:
        from featledger_cli.render.doctor import print_diagnosis

        print_diagnosis(diagnosis)
    return ExitCode.FAILED if red_flags else ExitCode.OK
