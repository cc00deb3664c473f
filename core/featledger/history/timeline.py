"""Taking the timeline. It replays git, so it is too slow for every snapshot."""

import time
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from featledger.history.merge import merge_events
from featledger.history.queries import lineages_of
from featledger.history.replay import replay, replay_on
from featledger.history.steps import with_steps
from featledger.model.errors import GitError, StoreError
from featledger.model.events import Event, EventKind, Source
from featledger.model.history import History
from featledger.model.items import State
from featledger.model.records import sharing
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Head, Snapshot
from featledger.model.timeline import Point, Timeline
from featledger.project import Project
from featledger.store.choices import read_looked
from featledger.store.events import Counts


def take_timeline(
    project: Project, snapshot: Snapshot | None, earlier: Timeline | None = None, *, commits: bool = True
) -> Timeline:
    """Replay the ledger's commits, and merge in what the store saw.

    With no snapshot, as for an unreadable ledger, items have keys only where the store saw them.
    The `earlier` timeline saves replaying the commits that it holds, and shares what has not changed.
    Without `commits` it holds only the events, which is all that findings need.
    """
    head = snapshot.head if snapshot else project.head()
    entries = snapshot.entries if snapshot else ()
    earlier = earlier or Timeline()
    problem, keys = None, {}
    try:
        history = _replay(project, head, earlier.history)
        if project.repository and entries:
            items = [entry.item for entry in entries]
            lineages = lineages_of(project.repository, history, items, project.parse)
            keys = {lineage: entries[position - 1].key for position, lineage in lineages.items()}
    except GitError as error:
        history, problem = History(), error.message
    try:
        with project.store.reading() as db:
            store = project.events(db, head)
            stored, counts, looked = store.read(earlier.events), store.counts(), read_looked(db, project.name)
    except StoreError as error:
        stored, counts, looked, problem = [], [], None, error.message
    events = _named_as_rows(merge_events(history, keys, stored), entries)
    timeline = Timeline(history, tuple(map(sharing(earlier.events), events)), (), looked, problem)
    del stored
    try:
        timeline = with_steps(timeline, project, entries, earlier) if commits else timeline
    except GitError as error:
        timeline = replace(timeline, problem=error.message)
    return replace(timeline, points=_chart_points(timeline, counts, snapshot, earlier.points))


def _named_as_rows(events: Iterable[Event], entries: Sequence[Entry]) -> Iterator[Event]:
    """Call an item's latest fall what its row calls it: blame may since have shown that it once worked."""
    kinds: dict[str | None, EventKind] = {
        entry.key: EventKind.FALSE_CLAIM if entry.never_worked else EventKind.REGRESSION
        for entry in entries
        if entry.proof is Proof.REGRESSED
    }
    for each in events:
        is_fall = each.kind in (EventKind.REGRESSION, EventKind.FALSE_CLAIM) and each.key in kinds
        yield replace(each, kind=kinds.pop(each.key)) if is_fall else each


def _replay(project: Project, head: Head, earlier: History) -> History:
    if project.repository is None or head.commit is None:
        return History()
    if earlier.head == head.commit:
        return earlier
    longer = replay_on(project.repository, project.name, earlier, head.commit)
    return longer or replay(project.repository, project.name, project.store.cache_folder, head=head.commit)


def _chart_points(
    timeline: Timeline, stored: Sequence[Counts], snapshot: Snapshot | None, earlier: Sequence[Point]
) -> tuple[Point, ...]:
    """The burn-up chart, from the counts of the commits and of the store."""
    points: list[Point] = []
    proven, latest, shared = 0, 0.0, sharing(earlier)
    for counts, commit in _in_order(_committed_counts(timeline), stored):
        latest = counts.time if commit else latest
        proven = min(counts.claimed, proven if counts.proven is None else counts.proven)
        when = max(counts.time, points[-1].time) if points else counts.time
        points.append(shared(Point(when, counts.total, counts.claimed, proven, commit=commit)))
    if snapshot:
        current = (len(snapshot.entries), snapshot.counts[State.PASSING], snapshot.vcr.proven)
        if not points or current != (points[-1].total, points[-1].claimed, points[-1].proven):
            points.append(Point(max(time.time(), latest), *current))
        points[-1] = replace(points[-1], not_rechecked=snapshot.vcr.not_rechecked)
    return tuple(map(shared, _with_regressions(points, timeline)))


def _committed_counts(timeline: Timeline) -> Iterator[tuple[Counts, str]]:
    latest = 0.0
    for revision in timeline.history.mainline:
        # A commit from a machine with a slow clock still comes after its parent.
        latest = max(latest, revision.time)
        yield Counts(latest, revision.total, revision.passing, None), revision.commit
    if behind := timeline.left_behind:
        # The chart goes on, flat, for as long as the work did.
        for step in reversed(timeline.commits[: behind.commits]):
            latest = max(latest, step.time)
            yield Counts(latest, behind.since.total, behind.since.passing, None), step.commit


def _in_order(
    commits: Iterable[tuple[Counts, str]], stored: Sequence[Counts]
) -> Iterator[tuple[Counts, str | None]]:
    """Git's times are whole seconds. Within its second, a commit follows the last reading that it records."""
    stored = sorted(stored, key=lambda counts: counts.time)
    done = 0
    for counts, commit in commits:
        first = max(done, bisect_left(stored, _second(counts), key=_second))
        last = bisect_right(stored, _second(counts), key=_second)
        agreeing = (
            place
            for place in range(last, max(first, 1) - 1, -1)
            if (stored[place - 1].total, stored[place - 1].claimed) == (counts.total, counts.claimed)
        )
        place = next(agreeing, last)
        yield from ((each, None) for each in stored[done:place])
        yield counts, commit
        done = place
    yield from ((each, None) for each in stored[done:])


def _second(counts: Counts) -> int:
    return int(counts.time)


def _with_regressions(points: list[Point], timeline: Timeline) -> Iterator[Point]:
    """Mark each regression on its own commit's point, else on the first that follows it."""
    places = {point.commit: index for index, point in enumerate(points) if point.commit}
    marks: Counter[int] = Counter()
    for each in timeline.events:
        if each.kind is EventKind.REGRESSION:
            following = bisect_left(points, each.time, hi=len(points) - 1, key=lambda point: point.time)
            own = places.get(each.commit or "") if each.source is Source.COMMIT else None
            marks[following if own is None else own] += 1
    return (
        replace(point, regressions=marks[index]) if index in marks else point
        for index, point in enumerate(points)
    )
