from argparse import ArgumentParser, Namespace

from featledger.views import shapes
from featledger_cli.common import ID_HELP, add_since, project_of
from featledger_cli.terminal import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", nargs="?", help=f"only this item: {ID_HELP}")
    add_since(parser)
    parser.add_argument(
        "--commits", action="store_true", help="with --json: list the commits, not the events"
    )


def run(args: Namespace) -> None:
    from featledger.report.log import read_log

    log = read_log(project_of(args), args.id, args.since)
    for caveat in log.caveats:
        tell(caveat)
    if args.json:
        print_json(list(map(shapes.step, log.commits) if args.commits else map(shapes.event, log.events)))
    else:
        from featledger_cli.render.log import print_log

        print_log(log.chapters)
