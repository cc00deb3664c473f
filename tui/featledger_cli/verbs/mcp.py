from argparse import Namespace
from functools import partial

from featledger.model.errors import ExitCode
from featledger_cli.common import project_of


def run(args: Namespace) -> ExitCode:
    from featledger_cli.mcp_server import build_server

    build_server(partial(project_of, args)).run()
    return ExitCode.OK
