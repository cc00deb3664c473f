from argparse import Namespace

from featledger.agents.brief import take_brief
from featledger_cli.common import project_of
from featledger_cli.terminal import print_answer


def run(args: Namespace) -> None:
    print_answer(args.json, "text", take_brief(project_of(args)))
