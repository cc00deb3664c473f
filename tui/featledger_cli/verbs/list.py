from argparse import ArgumentParser, Namespace

from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.summary import with_not_built
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="only items whose text has every word, as `/` finds them"
    )
    parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
    parser.add_argument(
        "--state",
        "--status",
        action="append",
        default=[],
        metavar="LIST",
        help="only items in one of these states, or whose row shows that word: `blocked,regressed`",
    )
    parser.add_argument(
        "--proof",
        action="append",
        default=[],
        metavar="LIST",
        help="only items with one of these proofs, such as `claimed`; `proven` is any that counts",
    )
    parser.add_argument(
        "--category",
        action="append",
        default=[],
        metavar="NAME",
        help="only items of this category; may be repeated",
    )


def run(args: Namespace) -> None:
    project = project_of(args)
    snapshot = with_not_built(project, take_snapshot(project, findings=False))
    if snapshot.store_problem:
        tell(f"featledger: {snapshot.store_problem}")
    is_filtered = args.words or args.state or args.proof or args.category
    entries = _matching(args, snapshot) if is_filtered else snapshot.entries
    if args.json:
        print_json([shapes.item(entry) for entry in entries])
    elif entries:
        from featledger_cli.render.rows import print_rows

        print_rows(entries)
    elif snapshot.entries:
        tell(f"Nothing matches, of {plural(len(snapshot.entries), 'item')}.")
    else:
        tell(f"{snapshot.ledger.name} has no items yet.")


def _matching(args: Namespace, snapshot: Snapshot) -> list[Entry]:
    from featledger.model.job_choice import choose_categories
    from featledger.views.filters import PROOFS, STATES, is_in, read_states, searched_text

    wanted = [read_states(args.state, STATES, "state"), read_states(args.proof, PROOFS, "proof")]
    categories, words = choose_categories(args.category, snapshot), " ".join(args.words).casefold().split()
    return [
        entry
        for entry in snapshot.entries
        if all(is_in(entry, states) for states in wanted if states)
        if not categories or entry.item.category in categories
        if all(word in searched_text(entry) for word in words)
    ]
