"""What the controls hold against a pass, and the lines of code that seem written for the test."""

from collections.abc import Iterator, Sequence

from featledger.model.findings import Finding, FindingKind, Remedy, Severity
from featledger.model.grounds import Cheat
from featledger.model.items import State
from featledger.model.records import replace
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import shorten
from featledger.snapshot.findings.builders import about, about_all

_WAYS_OUT = {
    FindingKind.TEST_CHANGED: (
        "Accept the change if the requirement changed, or restore the tests.",
        (Remedy.ACCEPT, Remedy.RESTORE),
    ),
    FindingKind.HOLLOW: (
        "Bind a check that needs the feature, or accept `{command}` if it is meant to pass without it.",
        (Remedy.ACCEPT, Remedy.BIND),
    ),
}


def held_back(entry: Entry) -> Finding | None:
    """The review of a held-back pass. It names every objection, since accepting it settles them all."""
    if not entry.objections:
        return None
    grounds, kind = entry.grounds, entry.objections[0]
    message = ". ".join(map(grounds.complaint, entry.objections))
    advice, actions = _WAYS_OUT[kind]
    advice = advice.format(command=shorten(entry.item.command or "", 120))
    found = about(entry, kind, Severity.WARNING, message, advice, actions)
    return (
        replace(found, changes=grounds.changed, reported=grounds.reported) if found.is_test_review else found
    )


def cheats(entries: Sequence[Entry]) -> Iterator[Finding]:
    """One row for each line, however many items were built together with it."""
    owners: dict[Cheat, list[Entry]] = {}
    for entry in entries:
        for cheat in entry.grounds.cheats if entry.state is State.PASSING else ():
            owners.setdefault(cheat, []).append(entry)
    for cheat, sharing in owners.items():
        message = f"{cheat.path}:{cheat.line}: {cheat.message}: {shorten(cheat.text, 120)}"
        advice = "Read that line: it may pass the test without building the feature. "
        advice += "If it is honest, `featledger accept ID` ends this warning."
        if len(sharing) == 1:
            yield about(sharing[0], FindingKind.CHEAT, Severity.WARNING, message, advice, ())
        else:
            yield about_all(
                sharing, FindingKind.CHEAT, Severity.WARNING, f"{list_ids(sharing)}: {message}", advice
            )
