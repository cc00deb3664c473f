"""What `add`, `bind` and `backlog promote` share: open to anyone, accepted only on a person's yes."""

from argparse import ArgumentParser, Namespace

from featledger.model.agent_detection import agent_marker
from featledger_cli.terminal import ask, can_ask

NOT_ACCEPTED = "No person has accepted this yet, so a pass will show as unreviewed. See `featledger review`."


def add_accepting_yes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--yes", action="store_true", help="accept it without being asked; unaccepted, a pass is `unreviewed`"
    )


def is_confirmed(args: Namespace, question: str) -> bool:
    # An agent's yes would not count, and a question could hang its run.
    return bool(args.yes) or (can_ask() and not agent_marker() and not args.read_only and ask(question))
