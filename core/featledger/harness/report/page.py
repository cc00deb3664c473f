"""The report as one HTML page that needs no scripts, no network and no terminal."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files

from featledger.harness.report.chart import burn_up
from featledger.harness.report.digest import ROWS_SHOWN, Digest, Row, Section
from featledger.harness.report.times import stamp
from featledger.model.text import one_line, shorten

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LEGEND = {
    "total": "On the list",
    "claimed": "Claimed: marked as passing",
    "proven": "Proven: a check passed, or a person tried it",
    "regression": "Regression: it was passing, then was not",
}


def to_html(digest: Digest) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    body = [
        _tag("p", f"{digest.project} · {digest.place} · {stamp(digest.time)}", "quiet"),
        _tag("h1", digest.headline),
        *(_tag("p", sentence) for sentence in digest.lead),
        _figure(digest),
        *map(_section, digest.shown),
    ]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            _tag("title", f"{digest.project}: {digest.headline}"),
            f"<style>\n{style}</style>\n</head>\n<body>\n<main>",
            *body,
            "</main>\n</body>\n</html>\n",
        ]
    )


def _tag(name: str, text: str, style: str = "") -> str:
    """The only way for text to get into the page."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(one_line(text))}</{name}>"


def _figure(digest: Digest) -> str:
    if len(digest.points) < 2:
        return ""
    legend = "".join(_tag("span", text, f"key {name}") for name, text in _LEGEND.items())
    return f"<figure>{burn_up(digest.points)}<figcaption>{legend}</figcaption></figure>"


def _section(section: Section) -> str:
    first, rest = section.rows[:ROWS_SHOWN], section.rows[ROWS_SHOWN:]
    body = _rows(first) if first else _tag("p", section.if_empty, "quiet")
    if rest:
        body += f"<details>{_tag('summary', f'{len(rest)} more')}{_rows(rest)}</details>"
    return f'<section class="{section.name}">{_tag("h2", section.heading)}{body}</section>'


def _rows(rows: Sequence[Row]) -> str:
    return "<ul>\n" + "\n".join(map(_row, rows)) + "\n</ul>"


def _row(row: Row) -> str:
    lines = [f"<p>{_tag('strong', row.id) if row.id else ''} {_tag('span', row.text)}</p>"]
    facts = [_tag("span", row.detail)] if row.detail else []
    if row.commit:
        facts.append(f"{_tag('code', row.commit[:7])} {_tag('q', shorten(row.subject or '', 100))}")
    if row.time:
        facts.append(_tag("span", stamp(row.time), "when"))
    if facts:
        lines.append(f'<p class="quiet">{" · ".join(facts)}</p>')
    return f'<li class="{escape(row.kind)}">{"".join(lines)}</li>'
