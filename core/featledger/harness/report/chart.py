"""The burn-up chart as inline SVG. It holds only numbers and dates, so nothing needs escaping."""

from collections.abc import Callable, Sequence
from datetime import datetime
from math import ceil

from featledger.model.text import plural
from featledger.model.timeline import Point

_WIDTH, _HEIGHT = 720, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 708, 14, 220
_LINES = 4
_TAIL = 0.04  # of the width: room to see the last counts


def burn_up(points: Sequence[Point]) -> str:
    """Of two points or more."""
    first, last = points[0], points[-1]
    span = max(last.time - first.time, 1)
    rough = max(1, ceil(max(point.total for point in points) / _LINES))
    unit = max(1, 10 ** (len(str(rough)) - 1) // 2)
    step = ceil(rough / unit) * unit

    def x(time: float) -> float:
        return round(_LEFT + (time - first.time) / span * (1 - _TAIL) * (_RIGHT - _LEFT), 1)

    def y(count: int) -> float:
        return round(_BOTTOM - count / (step * _LINES) * (_BOTTOM - _TOP), 1)

    def stairs(count: Callable[[Point], int]) -> str:
        return "".join(f"H{x(point.time)}V{y(count(point))}" for point in points) + f"H{_RIGHT}"

    parts = []
    for count in range(0, step * _LINES + 1, step):
        parts.append(f'<path class="grid" d="M{_LEFT} {y(count)}H{_RIGHT}"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y(count) + 4}" text-anchor="end">{count}</text>')
    parts += [
        f'<path class="claimed" d="M{_LEFT} {_BOTTOM}{stairs(lambda point: point.claimed)}V{_BOTTOM}Z"/>',
        f'<path class="proven" d="M{_LEFT} {_BOTTOM}{stairs(lambda point: point.proven)}V{_BOTTOM}Z"/>',
        f'<path class="total" d="M{_LEFT} {y(first.total)}{stairs(lambda point: point.total)}"/>',
    ]
    parts += [
        f'<circle class="regression" cx="{x(point.time)}" cy="{y(point.claimed)}" r="5">'
        f"<title>{plural(point.regressions, 'regression')}, {_label(point.time, 0)}</title></circle>"
        for point in points
        if point.regressions
    ]
    for share, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
        time = first.time + share * span
        parts.append(
            f'<text x="{x(time)}" y="{_HEIGHT - 8}" text-anchor="{anchor}">{_label(time, span)}</text>'
        )
    said = f"Progress over time, up to {last.claimed} of {last.total} claimed and {last.proven} proven"
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{said}">{"".join(parts)}</svg>'


def _label(time: float, span: float) -> str:
    moment = datetime.fromtimestamp(time)
    return f"{moment.day} {moment:%b %Y}" if span > 5 * 86400 else f"{moment.day} {moment:%b, %H:%M}"
