"""What an agent does in a turn, on its way into the job's feed."""

import re

from featledger.harness.jobs.agents import PRESETS
from featledger.harness.jobs.state.shift import Shift
from featledger.model.activity import Kind
from featledger.model.jobs import Phase

# An event is cut short, so its JSON cannot be parsed. It is known by its first key.
_ANSWER = re.compile(
    r"(```\w*\s*)?(\[\s*)?\{\s*"
    r'"(plan|items|features|description|verdict|decision|comments|lessons|insights)"',
    re.IGNORECASE,
)


class Relay:
    def __init__(self, shift: Shift, phase: Phase, agent: str) -> None:
        self._shift, self._phase = shift, phase
        self._source = next((name for name in agent.split()[:1] if name in PRESETS), "agent")
        self._last: tuple[Kind, str] | None = None

    def event(self, kind: Kind, text: str) -> None:
        if kind == "said" and self._phase is not Phase.CODE:
            text = _ANSWER.split(text, maxsplit=1)[0].strip()  # the phase puts the answer in words
        if text:
            self._last = kind, text
            self._shift.say(kind, text, self._source)

    def problem(self, text: str) -> None:
        self._shift.say("error", "That ended the turn." if self._last == ("error", text) else text)
