import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger.model.errors import LedgerNotFound, SeveralLedgers, UsageError
from featledger_cli.common import project_of, project_or_backlog
from featledger_cli.terminal import has_screen, require_screen
from featledger_tui.lean import import_textual


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="the project's folder (default: this one), or several for an overview of them; "
        "write `./demo` for one named like a verb",
    )


def run(args: Namespace) -> int:
    if len(args.folders) > 1:
        return _open_overview(args)
    args.folder = args.folders[0] if args.folders else Path()
    if not args.folder.is_dir():
        raise UsageError(
            f"{args.folder} is not a folder. To open a ledger file, use `--ledger {args.folder}`."
        )
    try:
        project = project_or_backlog(args, args.folder)
    except LedgerNotFound as missing:
        may_create = has_screen() and not (args.ledger or args.read_only or args.json)
        if not may_create or isinstance(missing, SeveralLedgers):
            raise
        return _start_a_ledger(args, missing.message.removesuffix(missing.hint).strip())
    require_screen(args.json)
    import_textual()

    from featledger_tui.app import Workbench

    app = Workbench(project)
    app.run()
    return app.return_code or 0


def _open_overview(args: Namespace) -> int:
    if args.ledger:
        raise UsageError("--ledger names the ledger of one project, so it cannot go with several folders.")
    if missing := next((folder for folder in args.folders if not os.path.lexists(folder)), None):
        raise UsageError(f"There is no folder {missing}.")
    require_screen(args.json)
    import_textual()

    from featledger.views.project_row import open_folders
    from featledger_tui.overview.app import Overview

    app = Overview(open_folders(args.folders, args.read_only))
    app.run()
    return app.return_code or 0


def _start_a_ledger(args: Namespace, looked: str) -> int:
    from featledger.project import new_project
    from featledger_tui.app import Workbench
    from featledger_tui.extraction.welcome import Welcome

    welcome = Welcome(new_project(args.folder), looked)
    if (kept := welcome.run()) is None:
        return welcome.return_code or 0
    app = Workbench(project_of(args, args.folder), kept=kept)
    app.run()
    return app.return_code or 0
