"""What lint says about an item."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from featledger.model.wording import Wording

# Each rule with its heading, those that spoil a proof first.
RULES = {
    "cannot_fail": "The check cannot fail",
    "stale_reference": "It names a file or test that is gone",
    "no_check": "It has no check",
    "rebuilds_deprecated": "It rebuilds a deprecated item",
    "duplicate": "It repeats another item",
    "too_broad": "More than one behaviour",
    "too_narrow": "Less than one behaviour",
    "implementation": "It says what the code does, not what the user does",
    "not_technical": "A technical item that says what the user does",
    "weak_steps": "The steps do not do a thing and expect a thing",
    "oversized": "Far larger than its neighbours",
}

SPOILING_PROOF = ("cannot_fail", "stale_reference")  # these matter on a finished item too


class Fault(NamedTuple):
    rule: str
    message: str
    example: str
    fix: Wording | None = None


@dataclass(frozen=True, slots=True)
class Advice:
    id: str  # empty, as is the key, for an item that is not in the ledger yet
    key: str
    rule: str
    message: str  # the reason
    example: str  # of better wording
    fix: Wording | None = None  # the whole item, mended, where we can tell how
    widespread: bool = False  # most items break this rule, so it is told once, about the ledger


def about_ledger(advice: Iterable[Advice]) -> dict[str, str]:
    """One line for each rule that most items break."""
    counts = Counter(each.rule for each in advice if each.widespread)
    return {rule: f"Most items ({count}): {RULES[rule]}." for rule, count in counts.items()}
