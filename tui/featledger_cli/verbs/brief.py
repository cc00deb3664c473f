from argparse import Namespace

from featledger.agents.brief import take_brief
from featledger.model.errors import ExitCode
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json


def run(args: Namespace) -> ExitCode:
    text = take_brief(project_of(args))
    if args.json:
        print_json({"text": text})
    else:
        print(text)
    return ExitCode.OK
