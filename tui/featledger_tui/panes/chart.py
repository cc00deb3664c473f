"""The burn-up chart. Proof is solid and a claim is dotted, so that it reads without colour."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from math import ceil

from textual.content import Content

from featledger.model.pauses import PAUSES_NOTE, has_pauses, offsets
from featledger.model.snapshot import Vcr
from featledger.model.timeline import Point
from featledger.views.labels import SYMBOLS, clock
from featledger_tui.styles import BAD, DIM, FAINT, GOOD, KEY, WARN, joined
from featledger_tui.widgets.bar import fitting

_SOLID, _DOTTED, _TOTAL = " ▂▄▆█", " ⣀⣤⣶⣿", "╌"
_STEPS = 4  # in one line

Cell = tuple[str, str]


class Chart:
    """The timeline's chart. It is laid out once for its size; only the cursor is drawn again."""

    def __init__(self, points: Sequence[Point], width: int, height: int) -> None:
        self._points, self._times = points, [point.time for point in points]
        self._top = max(1, *(point.total for point in points))
        self._margin = len(str(self._top))
        self._width = max(2, width - self._margin - 1)
        self._shortened = has_pauses(self._times)
        starts = offsets(self._times)
        # The last point holds some ground too, so that it can be seen.
        whole = starts[-1] * (1 + 1 / len(points)) or 1
        self._columns = [int(start / whole * self._width) for start in starts]
        self._regressed = {x for x, point in zip(self._columns, points, strict=True) if point.regressions}
        shown = [points[bisect_right(self._columns, x) - 1] for x in range(self._width)]
        self._plot = [self._row(shown, row, height) for row in reversed(range(height))]
        self._legend = self._caption(width)

    def lines(self, at: float | None) -> list[Content]:
        axis = [
            (SYMBOLS["regressed"], f"bold {BAD}") if x in self._regressed else ("─", FAINT)
            for x in range(self._width)
        ]
        if at is not None:
            x = self._columns[min(bisect_left(self._times, at), len(self._times) - 1)]
            axis[x] = (axis[x][0], f"bold reverse {BAD}") if x in self._regressed else ("▲", KEY)
        return [*self._plot, self._labelled("0", "└", axis), self._legend]

    def _row(self, shown: Sequence[Point], row: int, height: int) -> Content:
        def level(count: int) -> int:
            """A count's height, rounded up so that one item shows; only all of them reach the top."""
            steps = height * _STEPS
            return min(ceil(count * steps / self._top), steps - (count < self._top)) - row * _STEPS

        def cell(point: Point) -> Cell:
            proven, claimed = (max(0, min(level(count), _STEPS)) for count in (point.proven, point.claimed))
            # A cell cannot hold both shapes, and no claim should hide behind proof.
            if proven and claimed in (proven, _STEPS):
                return _SOLID[proven], f"{GOOD} on $warning 30%" if proven < claimed else GOOD
            if claimed:
                return _DOTTED[claimed], WARN
            return (_TOTAL if 0 < level(point.total) <= _STEPS else " "), FAINT

        label, edge = (str(self._top), "┤") if row == height - 1 else ("", "│")
        return self._labelled(label, edge, [cell(point) for point in shown])

    def _labelled(self, label: str, edge: str, cells: Sequence[Cell]) -> Content:
        runs = [(text * len(list(same)), style) for (text, style), same in groupby(cells)]
        return Content.assemble((label.rjust(self._margin), DIM), (edge, FAINT), *runs)

    def _caption(self, width: int) -> Content:
        last, regressions = self._points[-1], sum(point.regressions for point in self._points)
        caveat = Vcr(last.proven, last.claimed, last.not_rechecked).caveat
        keys = [
            Content.assemble((_SOLID[-1], GOOD), f" {last.proven} proven{caveat}"),
            Content.assemble((_DOTTED[-1], WARN), f" {last.claimed - last.proven} only claimed"),
            Content.assemble((SYMBOLS["regressed"], f"bold {BAD}"), f" {regressions} regressed"),
            Content.assemble((_TOTAL, DIM), f" {last.total} in all"),
            *([Content.styled(PAUSES_NOTE, DIM)] if self._shortened else []),
        ]
        first, end = (Content.styled(clock(time), DIM) for time in (self._times[0], self._times[-1]))
        room = max(1, width - first.cell_length - end.cell_length - 2)
        middle = fitting((joined(keys[:count], "  ") for count in (5, 4, 3, 2)), room)
        middle = middle.pad_left((room - middle.cell_length) // 2).truncate(room, pad=True)
        return Content.assemble(first, " ", middle, " ", end)
