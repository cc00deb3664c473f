"""What a person has decided about the candidates. Nothing is written until it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from featledger.extract import decisions
from featledger.extract.candidate import Candidate, merge
from featledger.model.snapshot import Entry
from featledger.model.wording import Wording
from featledger.project import Project


class Fate(Enum):
    OPEN = "open"
    KEPT = "kept"
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True)
class Choice:
    rank: int  # also its identity; a merge takes that of its first part
    candidate: Candidate
    fate: Fate = Fate.OPEN


@dataclass(frozen=True, slots=True, kw_only=True)
class _Rewritten(Candidate):
    """A candidate with the form's wording, which has fields that a candidate lacks."""

    typed: Wording

    @staticmethod
    def of(old: Candidate, typed: Wording) -> Candidate:
        texts = (typed.description, typed.category, typed.steps, typed.command or None)
        return _Rewritten(*texts, old.sources, old.tested, old.score, old.keys, typed=typed)

    def wording(self) -> Wording:
        return replace(self.typed, steps=self.steps, command=self.command or "")  # a merge adds to these


class Choices:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.rows = [Choice(rank, candidate) for rank, candidate in enumerate(candidates)]
        self.marks: set[int] = set()
        self._earlier: list[tuple[list[Choice], int]] = []

    @property
    def touched(self) -> bool:
        return any(row.fate is not Fate.OPEN or isinstance(row.candidate, _Rewritten) for row in self.rows)

    @property
    def marked(self) -> list[Choice]:
        return [row for row in self.rows if row.rank in self.marks]

    def having(self, fate: Fate) -> list[Candidate]:
        return [row.candidate for row in self.rows if row.fate is fate]

    def decide(self, rows: Sequence[Choice], fate: Fate) -> None:
        """Keep or drop the rows. Deciding the same again takes the decision back."""
        fate = Fate.OPEN if all(row.fate is fate for row in rows) else fate
        self._change(rows, [replace(row, fate=fate) for row in rows])

    def merge(self, rows: Sequence[Choice]) -> None:
        self._change(rows, [Choice(rows[0].rank, merge([row.candidate for row in rows]), Fate.KEPT)])

    def rewrite(self, row: Choice, wording: Wording) -> None:
        self._change([row], [Choice(row.rank, _Rewritten.of(row.candidate, wording), Fate.KEPT)])

    def undo(self) -> int | None:
        """Take back the last choice, if there is one, and return the rank of its row."""
        if not self._earlier:
            return None
        self.rows, rank = self._earlier.pop()
        self.marks.clear()
        return rank

    def _change(self, old: Sequence[Choice], new: Sequence[Choice]) -> None:
        self._earlier.append((self.rows, old[0].rank))
        gone = {row.rank for row in old}
        others = (row for row in self.rows if row.rank not in gone)
        self.rows = sorted((*others, *new), key=lambda row: row.rank)
        self.marks.clear()

    def save(self, project: Project) -> list[Entry]:
        return decisions.save(project, self.having(Fate.KEPT), self.having(Fate.DROPPED))
