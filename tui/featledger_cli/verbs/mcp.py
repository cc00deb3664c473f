import signal
from argparse import Namespace
from functools import partial

from featledger_cli.common import project_of


def run(args: Namespace) -> None:
    from featledger_cli.mcp.server import build_server

    # The SDK would wait for stdin to end. A running check's supervisor ends its processes when we die.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    build_server(partial(project_of, args)).run()
