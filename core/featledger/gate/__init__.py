"""Every change goes through here. Nothing else writes the ledger."""

from typing import TYPE_CHECKING

from featledger.model.exports import export_lazily

if TYPE_CHECKING:
    from featledger.gate import backlog, journal
    from featledger.gate.attest import attest
    from featledger.gate.auto import AutoCheck, set_auto_check
    from featledger.gate.checks import Listener
    from featledger.gate.creating import create_ledger
    from featledger.gate.dismiss import dismiss
    from featledger.gate.editing import add, edit, edit_many
    from featledger.gate.editing_list import deprecate_many, merge, reorder, revive, split
    from featledger.gate.looking import mark_looked
    from featledger.gate.person import require_person
    from featledger.gate.queue import QueueState, Underway, VerifyQueue
    from featledger.gate.review import accept, restore
    from featledger.gate.transitions import bind, block, claim, deprecate, record_blame, start, unblock
    from featledger.gate.trying import try_command
    from featledger.gate.undo import UndoClash, redo, redoable, undo, undoable
    from featledger.gate.verify import verify, verify_all

__all__ = [
    "AutoCheck",
    "Listener",
    "QueueState",
    "Underway",
    "UndoClash",
    "VerifyQueue",
    "accept",
    "add",
    "attest",
    "backlog",
    "bind",
    "block",
    "claim",
    "create_ledger",
    "deprecate",
    "deprecate_many",
    "dismiss",
    "edit",
    "edit_many",
    "journal",
    "mark_looked",
    "merge",
    "record_blame",
    "redo",
    "redoable",
    "reorder",
    "require_person",
    "restore",
    "revive",
    "set_auto_check",
    "split",
    "start",
    "try_command",
    "unblock",
    "undo",
    "undoable",
    "verify",
    "verify_all",
]

export_lazily(
    __name__,
    {
        "attest": "attest",
        "auto": "AutoCheck set_auto_check",
        "backlog": "backlog",
        "checks": "Listener",
        "creating": "create_ledger",
        "dismiss": "dismiss",
        "editing": "add edit edit_many",
        "editing_list": "deprecate_many merge reorder revive split",
        "journal": "journal",
        "looking": "mark_looked",
        "person": "require_person",
        "queue": "QueueState Underway VerifyQueue",
        "review": "accept restore",
        "transitions": "bind block claim deprecate record_blame start unblock",
        "trying": "try_command",
        "undo": "UndoClash redo redoable undo undoable",
        "verify": "verify verify_all",
    },
)
