"""What the selected row says, and the lines of code that it comes from."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from textual.content import Content

from featledger.extract.candidate import Candidate, SourceLine
from featledger.extract.excerpt import excerpt
from featledger.model.steps import numbered
from featledger.model.text import plural
from featledger_tui.extraction.lists import Gap
from featledger_tui.styles import BLANK, BUSY, COOL, DIM, FAINT, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph, TextPane

_LINES = 12  # of each place
_ROOMY = 16  # lines; with fewer, the code comes before the draft


class SourcePane(TextPane):
    def __init__(self, root: Path) -> None:
        super().__init__("source")
        self._subject: Candidate | Gap | None = None
        self._excerpt = lru_cache(256)(partial(excerpt, root))

    def show(self, subject: Candidate | Gap | None) -> None:
        if subject is not self._subject:
            self._subject = subject
            self.scroll_line(0)
            self.rewrap()
        places = subject.sources if subject else ()
        self.label(line("Source"), line(plural(len(places), "place"), DIM) if len(places) > 1 else None)

    def paragraphs(self) -> Iterator[Paragraph]:
        subject = self._subject
        if isinstance(subject, Gap):
            yield line(subject.text, "bold")
            if subject.meaning:
                yield line(subject.meaning, DIM)
            yield from self._code(subject.sources)
        elif subject and self.page >= _ROOMY:
            yield from (*_draft(subject), BLANK)
            yield from self._code(subject.sources)
        elif subject:
            # To keep it is to accept its command, so that stays in sight.
            if subject.command:
                command = Content.assemble(("$ ", DIM), line(subject.command, BUSY))
                yield command.truncate(self.columns, ellipsis=True)
            yield from self._code(subject.sources)
            yield from (BLANK, *_draft(subject))

    def _code(self, places: Sequence[SourceLine]) -> Iterator[Paragraph]:
        for place in places:
            yield line(f"{place.file}:{place.line}", COOL)
            yield from numbered_code(self._excerpt(place, _LINES), self.columns)


def numbered_code(lines: Sequence[tuple[int, str]], columns: int) -> Iterator[Content]:
    width = len(str(lines[-1][0])) if lines else 0
    for number, text in lines:
        yield Content.assemble((f"{number:>{width}} ", FAINT), prose(text)).truncate(columns, ellipsis=True)


def _draft(candidate: Candidate) -> Iterator[Paragraph]:
    yield prose(candidate.description, "bold")
    for number, step in numbered(candidate.steps):
        yield Hanging(Content.styled(f"{number}. ", DIM), prose(step))
    if candidate.command:
        yield Hanging(Content.styled("$ ", DIM), prose(candidate.command, BUSY))
