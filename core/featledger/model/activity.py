"""One thing that an agent did, or that we did to it."""

from collections import Counter
from typing import Literal

from featledger.model.records import record

Kind = Literal[
    "briefed",  # a session began
    "wrote",  # a file
    "ran",  # a shell command
    "called",  # one of our MCP tools
    "denied",  # before a tool call
    "caught",  # after one
    "lint",  # errors went back to the agent
    "sent_back",  # it tried to stop early
    "stopped",
    "fault",  # of our own hook, which then let the agent go on
    "said",  # the rest are in a job's feed: the agent's own words
    "thought",
    "read",  # a file, or a search
    "used",  # any other tool
    "printed",  # a line that is part of no known stream
    "error",  # of a tool, the model or the client
    "job",  # what the loop did or decided
]

_KEPT_OF_EACH = 60  # lines


@record
class Activity:
    time: float
    source: str  # claude, codex, pi, git or mcp
    kind: Kind
    text: str
    id: str | None = None  # of the item that it is about
    worker: int = 0  # in a job's feed; 0 is the coordinator


def with_quiet_workers(latest: tuple[Activity, ...], earlier: tuple[Activity, ...]) -> tuple[Activity, ...]:
    """A feed's latest lines, and the earlier ones of workers whom busier ones have crowded out of those."""
    counts, kept = Counter(each.worker for each in latest), []
    for each in earlier if latest else ():
        if each.time < latest[-1].time and counts[each.worker] < _KEPT_OF_EACH:
            counts[each.worker] += 1
            kept.append(each)
    return (*latest, *kept)
