"""The burn-up chart's points, from the counts of the commits and of the store."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from featledger.model.events import EventKind, Source
from featledger.model.items import State
from featledger.model.snapshot import Snapshot
from featledger.model.timeline import Point, Timeline
from featledger.store.events import Counts


def counts_now(snapshot: Snapshot) -> Counts:
    return Counts(time.time(), len(snapshot.entries), snapshot.counts[State.PASSING], snapshot.vcr.proven)


def chart_points(
    timeline: Timeline, stored: Sequence[Counts], snapshot: Snapshot | None
) -> tuple[Point, ...]:
    readings: list[tuple[Counts, str | None]] = []
    latest = 0.0
    for revision in timeline.history.mainline:
        # A commit from a machine with a slow clock still comes after its parent.
        latest = max(latest, revision.time)
        readings.append((Counts(latest, revision.total, revision.passing, None), revision.commit))
    readings += [(counts, None) for counts in stored]
    # Git's times are whole seconds, and a commit follows the check that it records.
    readings.sort(key=lambda reading: (int(reading[0].time), reading[1] is not None))
    points: list[Point] = []
    proven = 0
    for counts, commit in readings:
        proven = min(counts.claimed, proven if counts.proven is None else counts.proven)
        when = max(counts.time, points[-1].time) if points else counts.time
        points.append(Point(when, counts.total, counts.claimed, proven, commit=commit))
    if snapshot:
        current = (len(snapshot.entries), snapshot.counts[State.PASSING], snapshot.vcr.proven)
        if not points or current != (points[-1].total, points[-1].claimed, points[-1].proven):
            points.append(Point(max(time.time(), latest), *current))
    return _with_regressions(points, timeline)


def _with_regressions(points: list[Point], timeline: Timeline) -> tuple[Point, ...]:
    """Each is marked on its own commit's point, else on the first that follows it."""
    places = {point.commit: index for index, point in enumerate(points) if point.commit}
    marks: Counter[int] = Counter()
    for each in timeline.events:
        if each.kind == EventKind.REGRESSION:
            following = (index for index, point in enumerate(points) if point.time >= each.time)
            own = places.get(each.commit or "") if each.source is Source.COMMIT else None
            marks[next(following, len(points) - 1) if own is None else own] += 1
    return tuple(
        replace(point, regressions=marks[index]) if index in marks else point
        for index, point in enumerate(points)
    )
