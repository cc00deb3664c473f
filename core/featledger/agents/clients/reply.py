"""What came of one turn."""

from collections.abc import Callable
from dataclasses import dataclass

from featledger.model.activity import Kind
from featledger.model.jobs import Ending

OnEvent = Callable[[Kind, str], None]


@dataclass(frozen=True, slots=True)
class Reply:
    ending: Ending
    message: str = ""  # the agent's last words; of a command with no known stream, the end of its output
    problem: str = ""  # one line, for any ending but EXITED
    cost: float | None = None
    tokens: int | None = None  # in and out, cached ones too
    resets_at: float | None = None  # when the usage limit lifts, if the client said
    seconds: float = 0.0
    exit_code: int | None = None
