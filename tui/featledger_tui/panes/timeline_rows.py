"""The timeline's rows: one for each commit, and one for each burst of what no commit holds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from featledger.model.findings import Severity
from featledger.model.history import Revision
from featledger.model.timeline import Happening, Timeline

_BURST_SECONDS = 120
_RANKS = {severity: place for place, severity in enumerate(Severity)}


@dataclass(slots=True)
class Moment:
    time: float
    new: bool  # since the person last looked
    revision: Revision | None
    happenings: list[Happening] = field(default_factory=list)  # newest first

    @property
    def key(self) -> Hashable:
        if self.revision:
            return self.revision.commit, self.new
        first = self.happenings[-1]
        return first.time, first.kind, first.key


def worst_first(happenings: Iterable[Happening]) -> list[Happening]:
    """Equals are in the order in which they happened."""
    oldest_first = reversed([*happenings])
    return sorted(oldest_first, key=lambda each: (_RANKS[each.severity], each.id is not None))


def _alike(later: Happening, earlier: Happening) -> bool:
    same = (later.kind, later.source) == (earlier.kind, earlier.source)
    return same and later.time - earlier.time < _BURST_SECONDS


def group_moments(timeline: Timeline) -> list[Moment]:
    """Newest first."""

    def is_new(time: float) -> bool:
        return timeline.looked is not None and time > timeline.looked

    revisions: dict[str | None, Revision] = {each.commit: each for each in timeline.history.revisions}
    committed: dict[tuple[str | None, bool], Moment] = {}
    moments: list[Moment] = []
    burst: Moment | None = None
    for each in timeline.happenings:
        new, revision = is_new(each.time), revisions.get(each.commit)
        if revision:
            moment, burst = committed.get((each.commit, new)), None
        else:
            close = burst and burst.new == new and _alike(burst.happenings[-1], each)
            moment = burst if close else None
        if moment is None:
            moments.append(moment := Moment(each.time, new, revision))
        if revision:
            committed[each.commit, new] = moment
        else:
            burst = moment
        moment.happenings.append(each)
    told = {commit for commit, _ in committed}
    quiet = [each for each in reversed(timeline.history.revisions) if each.commit not in told]
    moments += [Moment(each.time, is_new(each.time), each) for each in quiet]
    return sorted(moments, key=lambda moment: (moment.new, int(moment.time)), reverse=True)
