from argparse import Namespace
from contextlib import suppress

from featledger.gate.permissions import require_person
from featledger.gate.review import accept, dismiss_cheats
from featledger.gate.transitions import bind
from featledger.model.errors import UsageError
from featledger.model.items import State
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
    is_one = len(args.id) == 1 and not args.all
    entry = _without_reviews(take_snapshot(project_of(args)), args.id[0]) if is_one else None
    if entry and entry.item.unsure:
        _confirm_command(args, entry)
    elif entry and entry.state is State.PASSING and entry.grounds.cheats:
        _dismiss_cheats(args, entry)
    else:
        reviews.settle_reviews(args, "accept", "Accepted", accept)


def _without_reviews(snapshot: Snapshot, reference: str) -> Entry | None:
    """The item, unless an edit of it waits for review, which comes first."""
    with suppress(UsageError):  # it may be the config, or an item that is gone
        entry = snapshot.find(reference)
        if not reviews_for("accept", reference, snapshot):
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


def _dismiss_cheats(args: Namespace, entry: Entry) -> None:
    lines = [one_line(f"{each.path}:{each.line}: {each.text}") for each in entry.grounds.cheats]
    confirm(args, f"Dismiss the warning about {'; '.join(lines)}?")
    snapshot = dismiss_cheats(project_of(args), entry)
    if args.json:
        print_json(shapes.settled((), snapshot.find(entry.key)))
    else:
        print("\n".join(f"Dismissed the warning about {line}" for line in lines))
