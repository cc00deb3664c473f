"""Which sections to move out of an instruction file, the largest first."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from featledger.agents.doctor.diagnosis import SectionMove
from featledger.agents.doctor.document import Document, Heading, slug
from featledger.agents.doctor.rules import ranks_first
from featledger.agents.doctor.scores import EXCELLENT

_SMALLEST = 6
_EVERYDAY_LINES = 25
_EVERYDAY = re.compile(r"\b(?:commands?|quick ?start|overview)\b", re.IGNORECASE)
_FILLER = ("a", "the", "and", "of", "to", "by", "in", "for", "with")
_OUR_BLOCK = re.compile(r"<!--[^>\n]*featledger")


def propose_moves(root: Path, document: Document) -> tuple[SectionMove, ...]:
    left = document.length
    moves: list[SectionMove] = []
    for heading, last in sorted(_movable(document), key=lambda each: each[0].number - each[1]):
        if left < EXCELLENT:
            break
        page = _free_page(root, heading.text, {move.to for move in moves})
        moves.append(SectionMove(heading.text, heading.number, last, page, last - heading.number))
        left -= moves[-1].saves
    return tuple(sorted(moves, key=lambda move: move.first))


def _movable(document: Document) -> Iterator[tuple[Heading, int]]:
    """Sections of the highest level that divides the file, but for those that every task needs."""
    levels = [heading.level for heading in document.headings]
    level = min((each for each in set(levels) if levels.count(each) > 1), default=max(levels, default=0))
    if level == 1 and levels.count(2) > 2 * levels.count(1):
        level = 2
    block_lines = [n for n, line in enumerate(document.text.split("\n"), 1) if _OUR_BLOCK.search(line)]
    cuts = [heading for heading in document.headings if heading.level <= level]
    ends = [*(heading.number - 1 for heading in cuts), document.length][1:]
    for heading, last in zip(cuts, ends, strict=True):
        if block_lines and block_lines[0] < heading.number < block_lines[-1]:
            continue  # `init` would only write it again
        last = min([last, *(edge - 1 for edge in block_lines if edge > heading.number)])
        size = last - heading.number + 1
        is_short = size <= _EVERYDAY_LINES
        stays = (size < EXCELLENT and ranks_first(heading.text)) or (
            is_short and _EVERYDAY.search(heading.text)
        )
        is_whole = heading is cuts[0] and last == document.length and heading.number == 1
        if size >= _SMALLEST and not (stays or is_whole) and (heading.level == level or not is_short):
            yield heading, last


def _free_page(root: Path, title: str, taken: set[str]) -> str:
    named = slug(re.sub(r"^[\W\d]+|\(.*", "", title)).replace("-", " ").split()
    stem = "-".join([word for word in named if word not in _FILLER][:3])[:40] or "notes"
    pages = (f"docs/{stem}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
    return next(page for page in pages if page not in taken and not os.path.lexists(root / page))
