"""The report as one HTML page that needs no scripts, no network and no terminal."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from html import escape
from importlib.resources import files
from math import ceil

from featledger.model.pauses import PAUSES_NOTE, has_pauses, offsets
from featledger.model.pictures import Shot
from featledger.model.secrets import mask
from featledger.model.text import one_line, plural, shorten
from featledger.model.timeline import Point
from featledger.report.content import Commit, Digest, Row, Section, Work
from featledger.report.pictures import Embedder
from featledger.store.images import NoImage
from featledger.views.labels import stamp

# How a page is known as ours, and so may be overwritten. Those of earlier versions begin the same.
OPENING = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"""
_LEGEND = {
    "total": "On the list",
    "claimed": "Claimed: marked as passing",
    "proven": "Proven: a check passed, or a person tried it",
    "regression": "Regression: it was passing, then was not",
    "commit": "Commit",
}
_WIDTH, _HEIGHT = 720, 258
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 708, 14, 220
_LINES = 4
_TAIL = 0.04  # of the width: room to see the last counts


def to_html(digest: Digest) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    shots, embedder = dict(digest.shots), Embedder()

    def row(each: Row) -> str:
        return _row(each, _pictures(shots.pop(each.id or "", ()), embedder))  # in an item's first row only

    body = [
        _tag("p", f"{digest.project} · {digest.place} · {stamp(digest.time)}", "quiet"),
        _tag("h1", digest.headline),
        *(_tag("p", sentence) for sentence in digest.lead),
        _figure(digest),
        *(_section(section, row) for section in digest.shown),
        _all_work(digest),
    ]
    return "\n".join(
        [
            f'{OPENING}; img-src data:">',
            _tag("title", f"{digest.project}: {digest.headline}"),
            f"<style>\n{style}</style>\n</head>\n<body>\n<main>",
            *body,
            "</main>\n</body>\n</html>\n",
        ]
    )


def _tag(name: str, text: str, style: str = "") -> str:
    """The only way for text to get into the page."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(one_line(mask(text)))}</{name}>"


def _figure(digest: Digest) -> str:
    if len(digest.points) < 2:
        return ""
    legend = "".join(_tag("span", text, f"key {name}") for name, text in _LEGEND.items())
    began = digest.points[0].time
    commits = [each.time for work in digest.work for each in work.commits if each.time >= began]
    if has_pauses(_moments(digest.points, commits)):
        legend += _tag("span", PAUSES_NOTE.capitalize())
    return f"<figure>{burn_up(digest.points, commits)}<figcaption>{legend}</figcaption></figure>"


def _all_work(digest: Digest) -> str:
    if not digest.work:
        return ""
    return (
        f'<section class="work">{_tag("h2", digest.work_heading)}{"".join(map(_work, digest.work))}</section>'
    )


def _work(work: Work) -> str:
    standing = _tag("span", work.standing, "standing") if work.standing else ""
    return f"<h3>{_tag('span', work.title)} {standing}</h3>{_rows(list(map(_commit, work.commits)))}"


def _commit(commit: Commit) -> str:
    facts = [_tag("span", text, "when") for text in (stamp(commit.time), commit.size) if text]
    facts += [_tag("span", text, "result") for text in commit.results]
    notes = "".join(
        f'<details class="quiet">{_tag("summary", f"Journal: {note.title}")}{_tag("p", note.body)}</details>'
        for note in commit.journal
    )
    return (
        f'<li class="{"culprit" if commit.broke else "commit"}">'
        f"<p>{_tag('code', commit.commit[:7])} {_tag('span', shorten(commit.subject, 200))}</p>"
        f'<p class="quiet">{" · ".join(facts)}</p>{notes}</li>'
    )


def _section(section: Section, row: Callable[[Row], str]) -> str:
    brief = section.name == "finished"  # one commit's subject would stand under dozens of items
    rows = [row(replace(each, subject=None) if brief else each) for each in section.rows]
    first, rest = rows[: len(section.first)], rows[len(section.first) :]
    body = _rows(first) if first else _tag("p", section.if_empty, "quiet")
    if rest:
        body += f"<details>{_tag('summary', f'{len(rest)} more')}{_rows(rest)}</details>"
    return f'<section class="{section.name}">{_tag("h2", section.heading)}{body}</section>'


def _rows(rows: Sequence[str]) -> str:
    return "<ul>\n" + "\n".join(rows) + "\n</ul>"


def _row(row: Row, pictures: str) -> str:
    lines = [f"<p>{_tag('strong', row.id) if row.id else ''} {_tag('span', row.text)}</p>"]
    facts = [_tag("span", row.detail)] if row.detail else []
    if row.commit:
        subject = f" {_tag('q', shorten(row.subject, 100))}" if row.subject else ""
        facts.append(_tag("code", row.commit[:7]) + subject)
    if row.time:
        facts.append(_tag("span", stamp(row.time), "when"))
    if facts:
        lines.append(f'<p class="quiet">{" · ".join(facts)}</p>')
    return f'<li class="{escape(row.kind)}">{"".join(lines)}{pictures}</li>'


def _pictures(shots: Sequence[Shot], embedder: Embedder) -> str:
    """A failure's are shown. Others are folded away."""
    if not shots:
        return ""
    pair = f'<div class="pictures">{"".join(_picture(each, embedder) for each in shots)}</div>'
    return f"<details>{_tag('summary', 'Picture')}{pair}</details>" if shots[0].gallery.good else pair


def _picture(shot: Shot, embedder: Embedder) -> str:
    gallery, picture = shot
    try:
        shown = f'<img src="{embedder.address(picture.path)}" alt="Screenshot">'
    except NoImage as error:
        shown = _tag("p", str(error), "quiet")
    title = gallery.title + (f", {stamp(gallery.time)}" if gallery.time else "")
    caption = _tag("figcaption", f"{title}: {shorten(picture.step, 120)}")
    return f'<figure class="{"good" if gallery.good else "bad"}">{shown}{caption}</figure>'


def _moments(points: Sequence[Point], commits: Sequence[float]) -> list[float]:
    return sorted({*(point.time for point in points), *commits})


def burn_up(points: Sequence[Point], commits: Sequence[float]) -> str:
    """Of two points or more, with a tick at the time of each commit."""
    first, last = points[0], points[-1]
    moments = _moments(points, commits)
    along = dict(zip(moments, offsets(moments), strict=True))
    span, length = moments[-1] - moments[0], along[moments[-1]] or 1
    rough = max(1, ceil(max(point.total for point in points) / _LINES))
    unit = max(1, 10 ** (len(str(rough)) - 1) // 2)
    step = ceil(rough / unit) * unit

    def x(time: float) -> float:
        return round(_LEFT + along[time] / length * (1 - _TAIL) * (_RIGHT - _LEFT), 1)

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
    parts += [f'<path class="commit" d="M{x(time)} {_BOTTOM + 2}v7"/>' for time in commits]
    labelled = {moments[0]: "start", moments[-1]: "end"}
    middle = min(moments, key=lambda time: abs(along[time] / length - 0.5))
    if abs(along[middle] / length - 0.5) < 0.1:  # further out it would run into its neighbour
        labelled[middle] = "middle"
    for time, anchor in labelled.items():
        parts.append(
            f'<text x="{x(time)}" y="{_HEIGHT - 7}" text-anchor="{anchor}">{_label(time, span)}</text>'
        )
    said = f"Progress over time, up to {last.claimed} of {last.total} claimed and {last.proven} proven"
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{said}">{"".join(parts)}</svg>'


def _label(time: float, span: float) -> str:
    moment = datetime.fromtimestamp(time)
    return f"{moment.day} {moment:%b %Y}" if span > 5 * 86400 else f"{moment.day} {moment:%b, %H:%M}"
