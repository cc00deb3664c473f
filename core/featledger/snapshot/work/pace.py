"""An item that has been active far longer than the others took."""

import time
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from featledger.model.history import EventKind
from featledger.model.items import State
from featledger.model.text import duration
from featledger.model.view import Finding, Severity, list_ids
from featledger.snapshot.work.record import Work, keys

_TIMES_USUAL = 5
_SHORTEST_SECONDS = 3600
_FEWEST_NEIGHBOURS = 3
_MOST_NEIGHBOURS = 20


def long_active(work: Work) -> Iterator[Finding]:
    active = [entry for entry in work.entries if entry.state is State.ACTIVE]
    spans = _spans(work) if active else []
    if len(spans) < _FEWEST_NEIGHBOURS:
        return
    usual, now = median(spans[-_MOST_NEIGHBOURS:]), time.time()
    ages = {}
    for entry in active:
        start = work.start_of(entry)
        # We may have first seen it long after its commit, or long before.
        ages[entry.key] = now - min(start.time if start else now, entry.since or now)
    if slow := [entry for entry in active if ages[entry.key] > max(_TIMES_USUAL * usual, _SHORTEST_SECONDS)]:
        yield Finding(
            "long_active",
            Severity.HINT,
            f"{list_ids(slow)}: active for {duration(max(ages.values()))}, "
            f"where an item takes {duration(usual)}",
            "The agent may be stuck, or the item too broad. Read the journal, then split it or block it.",
            members=keys(slow),
        )


def _spans(work: Work) -> list[float]:
    """From start to pass. Where starts are not committed, from one pass to the next."""
    started: dict[str | None, float] = {}
    spans, passes = [], set()
    for revision, event in work.history.events():
        if event.kind is EventKind.STARTED:
            started[event.lineage] = revision.time
        elif event.kind is EventKind.PASSED:
            passes.add(revision.time)
            if event.lineage in started:
                spans.append(revision.time - started.pop(event.lineage))
    return spans if len(spans) >= _FEWEST_NEIGHBOURS else [b - a for a, b in pairwise(sorted(passes))]
