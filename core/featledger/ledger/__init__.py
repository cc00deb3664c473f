"""The feature ledger as people have it: find it, read it, edit it in place, follow its items."""

from typing import TYPE_CHECKING

from featledger.model.exports import export_lazily

if TYPE_CHECKING:
    from featledger.ledger.find import find_ledger, read_bytes
    from featledger.ledger.match import Match, match_items
    from featledger.ledger.reader import Ledger, parse_ledger
    from featledger.ledger.structure import insert_item, remove_item, restore_wording
    from featledger.ledger.writer import set_command, set_state

__all__ = [
    "Ledger",
    "Match",
    "find_ledger",
    "insert_item",
    "match_items",
    "parse_ledger",
    "read_bytes",
    "remove_item",
    "restore_wording",
    "set_command",
    "set_state",
]

export_lazily(
    __name__,
    {
        "find": "find_ledger read_bytes",
        "match": "Match match_items",
        "reader": "Ledger parse_ledger",
        "structure": "insert_item remove_item restore_wording",
        "writer": "set_command set_state",
    },
)
