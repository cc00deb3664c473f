"""The curation screen's three lists: the candidates, the negative space, and items whose source has gone."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from textual.content import Content

from featledger.extract.candidate import Candidate, SourceLine
from featledger.extract.inventory import Inventory
from featledger.model.text import spaced
from featledger_tui.extraction.choices import Choice, Choices, Fate
from featledger_tui.styles import COOL, DIM, KEY, WARN, line
from featledger_tui.widgets.rows import Heading, RowList, cell

_CATEGORY = len("functional")
# Only proof is green, and only proof is ticked.
_FATES = {Fate.OPEN: ("○", DIM, ""), Fate.KEPT: ("+", KEY, "bold"), Fate.DROPPED: ("–", DIM, f"strike {DIM}")}


def coverage(candidate: Candidate) -> Content:
    return line("tested", COOL) if candidate.tested else line("no test", WARN)


class CandidateList(RowList[Choice]):
    def __init__(self) -> None:
        super().__init__("candidates")
        self.choices = Choices(())

    def key_of(self, row: Choice) -> Hashable:
        return row.rank

    def draw(self, row: Choice) -> Content:
        sign, sign_style, style = _FATES[row.fate]
        if row.rank in self.choices.marks:
            sign, sign_style = "●", KEY
        return Content.assemble(
            (f"{sign} ", sign_style),
            cell(line(row.candidate.category, DIM), _CATEGORY, _CATEGORY),
            " ",
            cell(coverage(row.candidate), 9, 9),
            line(row.candidate.description, style),
        )


@dataclass(frozen=True, slots=True)
class Gap:
    text: str
    remark: str
    meaning: str
    sources: Sequence[SourceLine] = ()


class GapList(RowList[Gap]):
    def key_of(self, row: Gap) -> Hashable:
        return id(row)

    def draw(self, row: Gap) -> Content:
        return Content.assemble(line(row.text), "  ", line(row.remark, DIM))


def negative_space(inventory: Inventory) -> Iterator[Gap | Heading]:
    groups = {
        "Features that no test covers": [
            Gap(each.description, each.category, "No test seems to cover it.", each.sources)
            for each in inventory.untested
        ],
        "Tables that nothing explains": [
            Gap(each.table, each.file, "No route or service names it.", [SourceLine(each.file, each.line)])
            for each in inventory.unexplained_tables
        ],
        "Broken or missing": [
            Gap(f"{each.marker} {each.text}", each.file, "", [SourceLine(each.file, each.line)])
            for each in inventory.todos
        ],
        "Not fully read": [
            Gap(name, why, f"Passed over: {why}.") for name, why in inventory.unparsed.items()
        ],
    }
    for name, gaps in groups.items():
        if gaps:
            yield Heading(name, len(gaps))
            yield from gaps


def orphans(inventory: Inventory) -> Iterator[Gap]:
    for each in inventory.orphans:
        yield Gap(
            f"{each.id}  {each.description}", spaced(each.kind), f"{each.reason[0].upper()}{each.reason[1:]}."
        )
