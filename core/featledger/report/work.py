"""Every commit of a period, grouped by the item that it was for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from featledger.history.story import Chapter, chapters, timeline_rows
from featledger.model.events import Event
from featledger.model.notes import JournalEntry
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, plural, shorten
from featledger.model.timeline import Step, Timeline
from featledger.report.content import Commit, Note, Work
from featledger.report.standing import standing

_MARKS = re.compile(r"^#+ |\*\*", re.MULTILINE)  # of Markdown, which mean nothing in a one-line excerpt


def work_by_item(steps: Sequence[Step], timeline: Timeline, entries: Sequence[Entry]) -> tuple[Work, ...]:
    """The timeline's chapters, with only their commits."""
    rows = timeline_rows(replace(timeline, events=(), commits=tuple(steps), looked=None))
    return tuple(map(_work, chapters(rows, timeline, entries)))


def _work(chapter: Chapter) -> Work:
    return Work(
        tuple(entry.id for entry in chapter.entries),
        chapter.title,
        ", ".join(dict.fromkeys(map(standing, chapter.entries))),
        tuple(_commit(row.step) for row in chapter.rows if row.step),
    )


def _commit(step: Step) -> Commit:
    size = str(step.size) if step.size else ""
    broke = [f"broke {name_some(step.broke, 3)}"] if step.broke else []
    results = (*broke, *_results(step.events))
    notes = tuple(map(_note, step.journal))
    return Commit(step.commit, step.subject, step.time, size, results, notes, bool(step.broke))


def _note(entry: JournalEntry) -> Note:
    return Note(shorten(entry.title, 120), shorten(_MARKS.sub("", entry.body), 600))


def _results(events: Sequence[Event]) -> Iterator[str]:
    ids: dict[str, list[str]] = defaultdict(list)
    for each in events:
        if each.id is None:
            yield each.phrase
        elif each.id not in (same := ids[each.phrase]):
            same.append(each.id)
    for phrase, same in ids.items():
        yield f"{', '.join(same) if len(same) <= 3 else plural(len(same), 'item')} {phrase}"
