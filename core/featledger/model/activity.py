"""One thing that an agent did, or that we did to it."""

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


@record
class Activity:
    time: float
    source: str  # claude, codex, pi, git or mcp
    kind: Kind
    text: str
    id: str | None = None  # of the item that it is about
    worker: int = 0  # in a job's feed; 0 is the coordinator
