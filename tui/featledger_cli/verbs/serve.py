import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from featledger.config.loader import read_preferences
from featledger.model.errors import ConfigError, UsageError
from featledger.views.project_row import open_folders
from featledger.watch.notifications import open_service
from featledger.watch.watcher import ProjectFolder
from featledger_cli.common import project_or_backlog
from featledger_cli.signals import cancel_on_signal
from featledger_cli.terminal import print_answer, tell, write_stderr
from featledger_web.addresses import DEFAULT_HOST, DEFAULT_PORT, qr_lines, with_token

if TYPE_CHECKING:
    from featledger_web.server import PageServer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="DIR", help="the projects; by default this one")
    add("--host", default=DEFAULT_HOST, metavar="H", help="the address to listen on; by default loopback")
    add("--port", type=int, metavar="N", help=f"0 for a free one; by default {DEFAULT_PORT}, if that is free")
    add(
        "--url",
        action="append",
        default=[],
        metavar="URL",
        help="the address that a tunnel or a private network gives it; may be repeated",
    )
    add("--allow-start", action="store_true", help="let the page start a job with the accepted settings")
    add("--new-token", action="store_true", help="replace the token, which logs every device out")


def run(args: Namespace) -> None:
    from featledger.store.page_token import new_token
    from featledger_web.server import PageServer

    folders, stop = _folders(args), Event()
    if args.new_token:
        new_token()

    def serve() -> None:
        may_start = args.allow_start and not args.read_only
        with closing(PageServer(folders, tell, args.host, args.port, args.url, may_start)) as server:
            _announce(args, server)
            stop.wait()

    cancel_on_signal(serve, stop)


def _folders(args: Namespace) -> list[ProjectFolder]:
    if missing := next((folder for folder in args.folders if not os.path.isdir(folder)), None):
        raise UsageError(f"There is no folder {missing}.")
    if len(args.folders) < 2:
        project = project_or_backlog(args, *args.folders)
        return [ProjectFolder(project.root, args.read_only, project.root.name, project)]
    if args.ledger:
        raise UsageError("--ledger names the ledger of one project, so it cannot go with several folders.")
    return open_folders(args.folders, args.read_only)


def _announce(args: Namespace, server: "PageServer") -> None:
    print_answer(args.json, "url", with_token(server.local, server.token))
    sys.stdout.flush()
    public = with_token(server.public, server.token)
    row = "\x1b[97;40m{}\x1b[0m\n" if sys.stderr.isatty() else "{}\n"
    write_stderr("".join(map(row.format, qr_lines(public))))
    if server.public != server.local:
        write_stderr(f"From another device: {public}\n")
    elif server.is_loopback:
        tell("Only this machine can reach it. For a phone, use an SSH tunnel, or give `--host` or `--url`.")
    if not server.is_loopback:
        tell("It speaks plain HTTP, so use it only on a network that you trust.")
    try:
        if url := read_preferences().notify_url:
            open_service(url)
    except ConfigError as error:
        tell(error.message)
    tell("Ctrl+C stops the server. A job goes on.")
