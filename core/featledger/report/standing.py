"""What is true of each item, in one word, and the headline that counts those words."""

from collections import Counter
from collections.abc import Sequence

from featledger.model.items import State
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import plural
from featledger.report.content import Row

_AFTER_PROVEN = (
    "broken",
    "false claim",
    "never built",
    "unconfirmed",
    "flaky",
    "held back",
    "unreviewed",
    "claimed",
    "blocked",
    "to do",
)
_OF_PROOF = {Proof.REGRESSED: "broken", Proof.FLAKY: "flaky", Proof.UNREVIEWED: "unreviewed"}
_OF_STATE = {State.PASSING: "claimed", State.BLOCKED: "blocked"}


def standing(entry: Entry) -> str:
    if entry.state is State.DEPRECATED:
        return "deprecated"
    if entry.unconfirmed or entry.never_worked or entry.not_built:
        return entry.standing.replace("_", " ")
    if entry.objections:
        return "held back"
    if entry.proof in PROVEN:
        return "proven"
    return _OF_PROOF.get(entry.proof) or _OF_STATE.get(entry.state, "to do")


def headline(snapshot: Snapshot, broken: Sequence[Row]) -> str:
    """Counts each item once, as in "3 proven, 2 broken, 9 claimed"."""
    # Only history knows of what a commit took back before the store first saw the project.
    fallen = {row.id for row in broken if row.kind == "regression"}
    counts = Counter(
        "broken" if entry.id in fallen and entry.state is not State.PASSING else standing(entry)
        for entry in snapshot.entries
    )
    parts = [f"{counts['proven']} proven{snapshot.vcr.caveat}"]
    for word in filter(counts.get, _AFTER_PROVEN):
        parts.append(plural(counts[word], word) if word == "false claim" else f"{counts[word]} {word}")
    if any(row.kind == "test_broke" for row in broken):
        parts.append("tests that newly fail")
    return ", ".join(parts)
