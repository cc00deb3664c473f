"""The help of `hook`, and the way in when an option comes before the verb. `main` takes a short cut."""

from argparse import ArgumentParser, Namespace

from featledger_cli.hook_entry import run_hook


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "host",
        nargs="?",
        metavar="HOST",
        help="claude, codex or pi, whose event is read from stdin; or git, as the pre-commit hook",
    )


def run(args: Namespace) -> int:
    return run_hook(args.host, args.ledger and str(args.ledger), as_json=args.json, read_only=args.read_only)
