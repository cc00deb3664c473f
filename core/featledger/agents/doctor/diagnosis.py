"""What the doctor finds."""

from dataclasses import dataclass
from enum import StrEnum

from featledger.model.text import plural


class Grade(StrEnum):
    RED = "red"
    ADVICE = "advice"
    GOOD = "good"
    SKIPPED = "skipped"  # nothing to judge, or nothing that we can judge


@dataclass(frozen=True, slots=True)
class Check:
    """The result of one check. Its texts may quote the user's files: show them as text."""

    name: str
    grade: Grade
    reason: str
    advice: str = ""


@dataclass(frozen=True, slots=True)
class SectionMove:
    """A section of an instruction file that would be better read on demand."""

    heading: str
    first: int  # line
    last: int
    to: str
    saves: int  # lines, after the pointer that takes its place


@dataclass(frozen=True, slots=True)
class CheckGroup:
    """The checks of one instruction file, the ledger, or the hooks."""

    title: str
    checks: tuple[Check, ...]
    lines: int | None = None  # of an instruction file that was scored
    restructure: bool = False
    moves: tuple[SectionMove, ...] = ()

    @property
    def plan(self) -> str:
        """The sentence that leads the moves; empty unless it is to be restructured."""
        if not self.restructure or self.lines is None:
            return ""
        if not self.moves:
            return "Restructure: keep the hard rules and the commands, and move the rest to docs/."
        saved = sum(move.saves for move in self.moves)
        return f"Restructure: these moves, each leaving a link, save {saved} of {self.lines} lines."


@dataclass(frozen=True, slots=True)
class Diagnosis:
    parts: tuple[CheckGroup, ...]

    def count(self, grade: Grade) -> int:
        return sum(check.grade is grade for part in self.parts for check in part.checks)

    @property
    def red_flags(self) -> int:
        return self.count(Grade.RED)

    @property
    def summary(self) -> str:
        red, advice = self.red_flags, self.count(Grade.ADVICE)
        flags = plural(red, "red flag") if red else "No red flag"
        return f"{flags}, {advice} to improve." if advice else f"{flags}."
