"""The commits that a reader should open, one row for each, the most doubtful first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from featledger.model.excerpts import changed_words, name_some
from featledger.model.history import EventKind
from featledger.model.notes import Journal, JournalEntry
from featledger.model.runs import PROVEN
from featledger.model.snapshot import Entry
from featledger.model.text import plural, shorten
from featledger.model.timeline import Happening, Source, journal_about
from featledger.report.content import Row

# How much doubt each item of a kind casts on its commit.
_WEIGHTS: dict[str, int] = {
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


def doubtful_commits(happenings: Sequence[Happening], entries: Mapping[str, Entry]) -> list[Row]:
    by_commit: dict[str, list[Happening]] = defaultdict(list)
    for each in happenings:
        if each.commit and each.kind in _WEIGHTS and not _is_settled(each, entries):
            by_commit[each.commit].append(each)
    rows = []
    for group in sorted(by_commit.values(), key=lambda group: -sum(map(_weight, group))):
        worst = max(group, key=_weight)
        text = "; ".join(_deeds(group))
        detail = _detail(worst, entries)
        rows.append(
            Row(worst.kind, text[0].upper() + text[1:], None, detail, worst.commit, worst.subject, worst.time)
        )
    return rows


def _weight(happening: Happening) -> int:
    return _WEIGHTS[happening.kind] * (happening.count if happening.kind == EventKind.MASS_PASS else 1)


def _is_settled(happening: Happening, entries: Mapping[str, Entry]) -> bool:
    """A hasty claim stops mattering once its check has passed."""
    if happening.kind in (EventKind.MASS_PASS, EventKind.BORN_PASSING):
        keys = [happening.key] if happening.key else happening.members
        return all(entries[key].proof in PROVEN for key in keys if key in entries)
    return happening.source is Source.OURS


def _deeds(group: Sequence[Happening]) -> Iterator[str]:
    for kind in _WEIGHTS:
        same = [each for each in reversed(group) if each.kind == kind]
        if same and kind in _OF_ITEMS:
            yield _OF_ITEMS[EventKind(kind)].format(_names([each.id or "" for each in same]))
        elif same:
            yield _of_the_list(same[0])


def _of_the_list(happening: Happening) -> str:
    if happening.kind == EventKind.MASS_PASS:
        return f"marked {happening.count} items passing at once"
    if happening.kind == EventKind.REPLACED:
        size = happening.changes[0]
        return f"replaced the whole list: {size.old} items before, {size.new} after"
    return "deleted the ledger" if happening.kind == EventKind.DELETED else "left the ledger unreadable"


def _detail(happening: Happening, entries: Mapping[str, Entry]) -> str:
    if happening.kind == EventKind.MASS_PASS:
        members = [entries[key] for key in happening.members if key in entries]
        subject = Journal(entries=(JournalEntry(happening.subject or "", ""),))
        named = [entry.id for entry in members if journal_about(subject, entry.item)]
        others = [entry.id for entry in members if entry.id not in named]
        if named and others:
            rest = f"{plural(len(others), 'other')}: {_names(others)}"
            return f"Its subject names only {_names(named)}. It also passed {rest}"
        return f"It passed {_names(named or others)}"
    if happening.kind == EventKind.REWORDED_ON_PASS:
        change = happening.changes[0]
        return f"In {happening.id}, {changed_words(change.field, change.old, change.new)}"
    return (
        f"{happening.id} was “{shorten(happening.title, 120)}”" if happening.kind == EventKind.REMOVED else ""
    )


def _names(ids: Sequence[str]) -> str:
    return name_some([shorten(id, 40) for id in ids], 3)
