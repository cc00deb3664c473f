from argparse import ArgumentParser, Namespace

from featledger.views import shapes
from featledger_cli.common import ID_HELP, add_since, project_of
from featledger_cli.terminal import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", nargs="?", help=f"only this item: {ID_HELP}")
    add_since(parser)


def run(args: Namespace) -> None:
    from featledger.report.log import read_log

    events, caveats = read_log(project_of(args), args.id, args.since)
    for caveat in caveats:
        tell(caveat)
    if args.json:
        print_json(list(map(shapes.event, events)))
    else:
        from featledger_cli.render.log import print_log

        print_log(events)
