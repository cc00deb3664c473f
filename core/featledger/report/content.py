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
    name: str  # for scripts, which get the sections of one name as one
    title: str
    rows: tuple[Row, ...]
    if_empty: str = ""  # an empty section with nothing to say is left out

    @property
    def first(self) -> tuple[Row, ...]:
        """The rows that are not folded away. Questions come first, and never are."""
        return self.rows[: max(ROWS_SHOWN, sum(row.kind == "question" for row in self.rows))]

    @property
    def heading(self) -> str:
        return f"{self.title} ({len(self.rows)})" if len(self.rows) > ROWS_SHOWN else self.title


@dataclass(frozen=True, slots=True)
class Note:
    """A journal entry."""

    title: str
    body: str


@dataclass(frozen=True, slots=True)
class Commit:
    commit: str  # in full
    subject: str
    time: float
    size: str
    results: tuple[str, ...]
    journal: tuple[Note, ...]
    broke: bool  # a regression is blamed on it


@dataclass(frozen=True, slots=True)
class Work:
    """The commits for one item, for the same several, or for none."""

    ids: tuple[str, ...]
    title: str  # it names them
    standing: str
    commits: tuple[Commit, ...]  # newest first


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
    work: tuple[Work, ...]
    older: int  # old commits that `work` leaves out
    left_behind: int  # commits since the ledger last changed, if they have left it behind
    shots: dict[str, tuple[Shot, ...]] = field(default_factory=dict)  # by id. Only the page shows them

    @property
    def work_heading(self) -> str:
        count = sum(len(each.commits) for each in self.work)
        left_out = f", without {self.older} old ones" if self.older else ""
        return f"The commits, by item ({count}{left_out})"

    @property
    def shown(self) -> list[Section]:
        """The empty sections come last, to leave the first screen to what there is to tell."""
        shown = (section for section in self.sections if section.rows or section.if_empty)
        return sorted(shown, key=lambda section: not section.rows)
