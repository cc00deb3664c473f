from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger import __version__
from featledger.model.errors import UsageError
from featledger_cli.common import project_of
from featledger_cli.terminal import require_screen


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the project's folder (default: this one); write `./demo` for one named like a verb",
    )
    parser.add_argument(
        "--version", action="version", version=f"featledger {__version__}", help="show the version"
    )


def run(args: Namespace) -> int:
    if not args.folder.is_dir():
        raise UsageError(
            f"{args.folder} is not a folder. To open a ledger file, use `--ledger {args.folder}`."
        )
    project = project_of(args, args.folder)
    require_screen(args.json)

    from featledger_tui.app import Workbench

    app = Workbench(project)
    app.run()
    return app.return_code or 0
