"""The sentences under the headline: what the list says, and what the commits say."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from featledger.model.events import NEW_LIST, Event
from featledger.model.items import State
from featledger.model.snapshot import Snapshot
from featledger.model.text import name_some, plural, shorten
from featledger.model.timeline import Step, Timeline, summarise
from featledger.report.log import caveats_of
from featledger.report.period import Period
from featledger.views.labels import passing_count, stamp

_TYPE = re.compile(r"([a-z]+)(?:\([^)]*\))?!?: ")  # of a conventional commit
_NUMBERED_ID = re.compile(r"([A-Za-z]+-?)(\d+)")


def lead(
    snapshot: Snapshot, timeline: Timeline, period: Period, events: Sequence[Event], steps: Sequence[Step]
) -> Iterator[str]:
    unproven = snapshot.counts[State.PASSING] and not snapshot.vcr.proven
    yield f"The list says {passing_count(snapshot)} passing." + (
        " None of that is proven." if unproven else ""
    )
    if behind := timeline.left_behind:
        yield f"{behind.sentence} {_off_the_list(timeline.commits[: behind.commits], snapshot)}".strip()
    latest = (
        f" The latest commit, {stamp(steps[0].time)}, is “{shorten(steps[0].subject, 80)}”." if steps else ""
    )
    yield _activity(period, events, steps) + latest
    yield from caveats_of(timeline)


def _off_the_list(steps: Sequence[Step], snapshot: Snapshot) -> str:
    """What the subjects say of the work since the ledger last changed."""
    said = []
    types = Counter(found[1] for step in steps if (found := _TYPE.match(step.subject)))
    if types.total() > len(steps) / 2:
        said.append(f"By type: {', '.join(f'{count} {name}' for name, count in types.most_common(4))}.")
    ids = [found for entry in snapshot.entries if (found := _NUMBERED_ID.fullmatch(entry.id))]
    known, prefixes = {(each[1], int(each[2])) for each in ids}, {each[1] for each in ids}
    named = (each for step in steps for each in re.findall(rf"\b{_NUMBERED_ID.pattern}\b", step.subject))
    lacking = {(each[0], int(each[1])): "".join(each) for each in named if each[0] in prefixes}
    if names := [lacking[each] for each in sorted(lacking.keys() - known)]:
        said.append(f"They name {name_some(names)}, which the list lacks.")
    return " ".join(said)


def _activity(period: Period, events: Sequence[Event], steps: Sequence[Step]) -> str:
    began = next((each for each in events if each.kind in NEW_LIST), None) if period.start is None else None
    label = period.label
    if began:
        label = f"since this list began, {stamp(began.time)}"
        steps = [step for step in steps if step.time >= began.time]
    summary = summarise(each for each in events if each is not began)
    sentence = summary.sentence[0].lower() + summary.sentence[1:]
    if steps:
        sentence = f"{plural(len(steps), 'commit')}; on the list, {sentence}"
    return f"{label[0].upper()}{label[1:]}: {sentence}"
