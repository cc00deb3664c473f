"""The commits that a reader should open, one row for each, the most doubtful first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from featledger.model.events import Event, EventKind, Source
from featledger.model.notes import Journal, JournalEntry
from featledger.model.runs import PROVEN
from featledger.model.snapshot import Entry
from featledger.model.text import changed_words, name_some, plural, shorten
from featledger.model.timeline import journal_about
from featledger.report.content import Row

# How much doubt each item of a kind casts on its commit.
_WEIGHTS: dict[EventKind, int] = {
    EventKind.REPLACED: 20,
    EventKind.REMOVED: 8,
    EventKind.REWORDED_ON_PASS: 6,
    EventKind.MASS_PASS: 2,
    EventKind.BORN_PASSING: 1,
    EventKind.DELETED: 3,
    EventKind.UNPARSABLE: 1,
}
_OF_ITEMS = {
    EventKind.REMOVED: "removed {}",
    EventKind.REWORDED_ON_PASS: "changed what {} asked for while marking it passing",
    EventKind.BORN_PASSING: "added {} as already passing",
}


def doubtful_commits(events: Sequence[Event], entries: Mapping[str, Entry]) -> list[Row]:
    by_commit: dict[str, list[Event]] = defaultdict(list)
    for each in events:
        if each.commit and each.kind in _WEIGHTS and not _is_settled(each, entries):
            by_commit[each.commit].append(each)
    rows = []
    for group in sorted(by_commit.values(), key=lambda group: -sum(map(_weight, group))):
        worst = max(group, key=_weight)
        text = "; ".join(_phrases(group))
        detail = _detail(worst, entries)
        rows.append(
            Row(worst.kind, text[0].upper() + text[1:], None, detail, worst.commit, worst.subject, worst.time)
        )
    return rows


def _weight(event: Event) -> int:
    return _WEIGHTS[event.kind] * (event.count if event.kind == EventKind.MASS_PASS else 1)


def _is_settled(event: Event, entries: Mapping[str, Entry]) -> bool:
    """Whether the event no longer casts doubt: it was ours, or the hasty claim has since been proven."""
    if event.kind in (EventKind.MASS_PASS, EventKind.BORN_PASSING):
        keys = [event.key] if event.key else event.members
        return all(entries[key].proof in PROVEN for key in keys if key in entries)
    return event.source is Source.OURS


def _phrases(group: Sequence[Event]) -> Iterator[str]:
    for kind in _WEIGHTS:
        same = [each for each in reversed(group) if each.kind == kind]
        if same and kind in _OF_ITEMS:
            yield _OF_ITEMS[kind].format(_names([each.id or "" for each in same]))
        elif same:
            yield _of_the_list(same[0])


def _of_the_list(event: Event) -> str:
    if event.kind == EventKind.MASS_PASS:
        return f"marked {event.count} items passing at once"
    if event.kind == EventKind.REPLACED:
        size = event.changes[0]
        return f"replaced the whole list: {size.old} items before, {size.new} after"
    return "deleted the ledger" if event.kind == EventKind.DELETED else "left the ledger unreadable"


def _detail(event: Event, entries: Mapping[str, Entry]) -> str:
    if event.kind == EventKind.MASS_PASS:
        members = [entries[key] for key in event.members if key in entries]
        subject = Journal(entries=(JournalEntry(event.subject or "", ""),))
        named = [entry.id for entry in members if journal_about(subject, entry.item)]
        others = [entry.id for entry in members if entry.id not in named]
        if named and others:
            rest = f"{plural(len(others), 'other')}: {_names(others)}"
            return f"Its subject names only {_names(named)}. It also passed {rest}"
        return f"It passed {_names(named or others)}"
    if event.kind == EventKind.REWORDED_ON_PASS:
        change = event.changes[0]
        return f"In {event.id}, {changed_words(change.field, change.old, change.new)}"
    return f"{event.id} was “{shorten(event.title, 120)}”" if event.kind == EventKind.REMOVED else ""


def _names(ids: Sequence[str]) -> str:
    return name_some([shorten(id, 40) for id in ids], 3)
