"""The burn-up chart of the HTML report and the live page."""

from collections.abc import Callable, Sequence
from datetime import datetime
from math import ceil

from markupsafe import Markup

from featledger.model.pauses import PAUSES_NOTE, has_pauses, offsets
from featledger.model.timeline import Point
from featledger.report.markup import templates

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 708, 14, 220
_LINES = 4
_TAIL = 0.04  # of the width: room to see the last counts


def burn_up(points: Sequence[Point], commits: Sequence[float]) -> Markup:
    """The figure, with a tick at the time of each commit. It is empty for fewer than two points."""
    if len(points) < 2:
        return Markup()
    commits = [time for time in commits if time >= points[0].time]
    moments = sorted({*(point.time for point in points), *commits})
    along = dict(zip(moments, offsets(moments), strict=True))
    span, length = moments[-1] - moments[0], along[moments[-1]] or 1
    rough = max(1, ceil(max(point.total for point in points) / _LINES))
    unit = max(1, 10 ** (len(str(rough)) - 1) // 2)
    step = ceil(rough / unit) * unit

    def x(time: float) -> float:
        return round(_LEFT + along[time] / length * (1 - _TAIL) * (_RIGHT - _LEFT), 1)

    def y(count: int) -> float:
        return round(_BOTTOM - count / (step * _LINES) * (_BOTTOM - _TOP), 1)

    def stairs(count: Callable[[Point], int]) -> Markup:
        return Markup("".join(f"H{x(point.time)}V{y(count(point))}" for point in points) + f"H{_RIGHT}")

    anchors = {moments[0]: "start", moments[-1]: "end"}
    middle = min(moments, key=lambda time: abs(along[time] / length - 0.5))
    if abs(along[middle] / length - 0.5) < 0.1:  # further out it would run into its neighbour
        anchors[middle] = "middle"
    figure = templates().get_template("chart.html")
    return Markup(
        figure.render(
            left=_LEFT,
            right=_RIGHT,
            bottom=_BOTTOM,
            grid=[(count, y(count)) for count in range(0, step * _LINES + 1, step)],
            claimed=stairs(lambda point: point.claimed),
            proven=stairs(lambda point: point.proven),
            total=stairs(lambda point: point.total),
            first_total=y(points[0].total),
            regressions=[
                (x(point.time), y(point.claimed), point.regressions, _label(point.time, 0))
                for point in points
                if point.regressions
            ],
            commits=list(map(x, commits)),
            times=[(x(time), anchor, _label(time, span)) for time, anchor in anchors.items()],
            last=points[-1],
            note=PAUSES_NOTE.capitalize() * has_pauses(moments),
        )
    )


def _label(time: float, span: float) -> str:
    moment = datetime.fromtimestamp(time)
    return f"{moment.day} {moment:%b %Y}" if span > 5 * 86400 else f"{moment.day} {moment:%b, %H:%M}"
