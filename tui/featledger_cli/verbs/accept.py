from argparse import Namespace
from contextlib import suppress

from featledger.gate.permissions import require_person
from featledger.gate.review import accept
from featledger.gate.transitions import bind
from featledger.model.errors import UsageError
from featledger.model.reviews import reviews_for
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import one_line
from featledger.snapshot.build import take_snapshot
from featledger.views import shapes
from featledger_cli import reviews
from featledger_cli.common import confirm, project_of
from featledger_cli.terminal import print_json

add_arguments = reviews.add_arguments


def run(args: Namespace) -> None:
    require_person("accept an edit")
    if len(args.id) == 1 and not args.all and (entry := _unsure(take_snapshot(project_of(args)), args.id[0])):
        _confirm_command(args, entry)
    else:
        reviews.settle_reviews(args, "accept", "Accepted", accept)


def _unsure(snapshot: Snapshot, reference: str) -> Entry | None:
    """The item, if its text could be a command or prose. An edit that waits for review comes first."""
    with suppress(UsageError):  # it may be the config, or an item that is gone
        entry = snapshot.find(reference)
        if entry.item.unsure and not reviews_for("accept", reference, snapshot):
            return entry
    return None


def _confirm_command(args: Namespace, entry: Entry) -> None:
    text = one_line(entry.item.unsure)
    confirm(args, f"Run “{text}” as the command of {entry.id}?")
    entry = bind(project_of(args), entry.key, entry.item.unsure, confirmed=True)
    if args.json:
        print_json(shapes.settled((), entry))
    else:
        print(f"Confirmed the command of {one_line(entry.id)}: {text}")
