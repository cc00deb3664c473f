"""Every change goes through here. Nothing else writes the ledger."""

from featledger.gate.attest import attest
from featledger.gate.auto import AutoCheck, set_auto_check
from featledger.gate.checks import Listener
from featledger.gate.dismiss import dismiss
from featledger.gate.looking import mark_looked
from featledger.gate.person import require_person
from featledger.gate.queue import Job, QueueState, VerifyQueue
from featledger.gate.review import accept, restore
from featledger.gate.transitions import bind, block, claim, deprecate, record_blame, start, unblock
from featledger.gate.trying import try_command
from featledger.gate.verify import verify, verify_all

__all__ = [
    "AutoCheck",
    "Job",
    "Listener",
    "QueueState",
    "VerifyQueue",
    "accept",
    "attest",
    "bind",
    "block",
    "claim",
    "deprecate",
    "dismiss",
    "mark_looked",
    "record_blame",
    "require_person",
    "restore",
    "set_auto_check",
    "start",
    "try_command",
    "unblock",
    "verify",
    "verify_all",
]
