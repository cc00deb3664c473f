"""A report as decided, ready for any format. All its text is plain."""

from dataclasses import dataclass, field

from featledger.model.pictures import Shot
from featledger.model.timeline import Point

ROWS_SHOWN = 6  # in a section; the rest is folded away


@dataclass(frozen=True, slots=True)
class Row:
    kind: str
    text: str
    id: str | None = None
    detail: str = ""
    commit: str | None = None  # in full
    subject: str | None = None
    time: float | None = None


@dataclass(frozen=True, slots=True)
class Section:
    name: str  # for scripts
    title: str
    rows: tuple[Row, ...]
    if_empty: str = ""  # an empty section with nothing to say is left out

    @property
    def heading(self) -> str:
        return f"{self.title} ({len(self.rows)})" if len(self.rows) > ROWS_SHOWN else self.title


@dataclass(frozen=True, slots=True)
class Digest:
    project: str
    place: str  # the ledger, the branch and the commit
    time: float
    headline: str
    total: int
    passing: int
    proven: int
    not_rechecked: int  # of the proven
    regressions: int  # open now
    since: float | None
    lead: tuple[str, ...]  # sentences: how much is proven, what happened, what is missing
    sections: tuple[Section, ...]
    points: tuple[Point, ...]
    shots: dict[str, tuple[Shot, ...]] = field(default_factory=dict)  # by id. Only the page shows them

    @property
    def shown(self) -> list[Section]:
        return [section for section in self.sections if section.rows or section.if_empty]
