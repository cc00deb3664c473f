"""One feed out of two: an agent's own stream and its hooks both tell of the same tool calls."""

from collections import defaultdict
from collections.abc import Sequence

from featledger.model.activity import Activity
from featledger.model.text import one_line

_TOLD_TWICE = ("ran", "wrote", "called")
_COMPARED = 120  # characters; the two cut a long command at different lengths
_LONGEST_CALL = 900  # seconds; the stream tells of a call as it begins, a hook once it has ended
_STREAM_LAG = 30


def merged(feed: Sequence[Activity], hooks: Sequence[Activity]) -> list[Activity]:
    """Merge the stream's lines with the hooks', newest first. Each stands for at most one other."""
    streamed: dict[tuple[int, str, str], list[float]] = defaultdict(list)
    for each in feed:
        if each.kind in _TOLD_TWICE:
            streamed[_call(each)].append(each.time)
    kept = []
    for each in reversed(hooks):
        times = streamed.get(_call(each), []) if each.kind in _TOLD_TWICE else []
        twin = next((at for at in reversed(times) if -_STREAM_LAG <= each.time - at <= _LONGEST_CALL), None)
        if twin is None:
            kept.append(each)
        else:
            times.remove(twin)
    return sorted([*feed, *reversed(kept)], key=lambda each: each.time, reverse=True)


def _call(activity: Activity) -> tuple[int, str, str]:
    """What both sources say alike: the stream adds a command's purpose, and each words a tool's arguments."""
    text = one_line(activity.text[: 4 * _COMPARED])
    if activity.kind == "called":
        return activity.worker, activity.kind, text.partition(" ")[0].rstrip(":")
    return activity.worker, activity.kind, text.partition(" # ")[0][:_COMPARED]
