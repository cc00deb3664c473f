"""What happened, in words: as a row of the timeline, in full, and as one item's life."""

from collections.abc import Iterator

from textual.content import Content

from featledger.model.events import Event, EventKind, Source
from featledger.model.findings import Severity
from featledger.model.text import plural, shorten
from featledger.model.timeline import Timeline
from featledger.views.labels import SYMBOLS, clock
from featledger_tui.panes.diff_text import describe_changes
from featledger_tui.panes.timeline_rows import TimelineRow, worst_first
from featledger_tui.styles import BLANK, COOL, DIM, GOOD, STYLES, hint, hints, joined, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_PROOFS = (EventKind.VERIFIED, EventKind.ATTESTED)
_SOURCES = {Source.RUN: "run", Source.OUTSIDE: "edit", Source.OURS: "gate", Source.COMMIT: "commit"}
_UNCOMMITTED = {Source.RUN: "by a check", Source.OUTSIDE: "by an outside edit", Source.OURS: "by featledger"}
_NAMED = 2  # ids in a row; more become a count
_LIFE_SHOWN = 30


def _style(each: Event) -> str:
    if each.severity is Severity.HINT:
        return GOOD if each.kind in _PROOFS else ""
    return STYLES[each.severity]


def _symbol(each: Event) -> Content:
    symbol = SYMBOLS["verified" if each.kind in _PROOFS else each.severity]
    return Content.styled(f"{symbol} ", f"bold {_style(each)}" if _style(each) else DIM)


def _gist(events: list[Event]) -> Content:
    by_kind: dict[str, list[Event]] = {}
    for each in events:
        by_kind.setdefault(each.kind, []).append(each)
    parts = []
    for kind, alike in by_kind.items():
        if kind == "passed" and "mass_pass" in by_kind:
            continue
        ids = list(dict.fromkeys(each.id for each in alike if each.id))
        who = ", ".join(shorten(id, 20) for id in ids) if len(ids) <= _NAMED else str(len(ids))
        parts.append(line(f"{who} {alike[0].phrase}", _style(alike[0])))
    return joined(parts, "; ")


def draw_row(row: TimelineRow) -> Content:
    events, revision = worst_first(row.events), row.revision
    where = revision.commit[:7] if revision else _SOURCES[events[0].source]
    about = revision.subject if revision else events[0].title if len(events) == 1 else ""
    return Content.assemble(
        _symbol(events[0]) if events else "  ",
        (clock(row.time), DIM),
        (f" {where:<7} ", COOL if revision else DIM),
        _gist(events) + "  " if events else BLANK,
        line(about[:400], DIM),
    )


def describe_events(events: list[Event]) -> Iterator[Paragraph]:
    for each in events:
        what = line(f"{each.id or ''} {each.phrase}", f"bold {_style(each)}".strip())
        yield Hanging(_symbol(each), what + "  " + line(shorten(each.title, 300)))
        if each.note:
            yield Hanging(Content("  "), prose(each.note, DIM))
        yield from describe_changes(each.changes)


def describe_row(row: TimelineRow) -> Iterator[Paragraph]:
    revision = row.revision
    if revision:
        yield line(revision.subject, "bold")
    yield from describe_events(worst_first(row.events))
    if revision is None:
        yield line("Seen by featledger; no commit holds this.", DIM)
        return
    if not row.events:
        yield line("It changed the ledger, but no item's state or wording.", DIM)
    branch = "" if revision.mainline else ", on a branch that was merged"
    yield line(f"{revision.passing} of {revision.total} marked passing. By {revision.author}{branch}.", DIM)
    yield hints(hint("open", "its diff"), hint("past", "the list as it stood"))


def describe_life(timeline: Timeline, key: str) -> Iterator[Paragraph]:
    life = timeline.life(key)
    if life:
        yield BLANK
        yield Content.styled("History", DIM)
    for each in life[:_LIFE_SHOWN]:
        where = line(each.commit[:7], COOL) + " " if each.commit else BLANK
        why = line(shorten(each.note or each.subject or _UNCOMMITTED.get(each.source, ""), 200), DIM)
        lead = _symbol(each) + Content.styled(f"{clock(each.time)} ", DIM)
        yield Hanging(lead, Content.assemble(line(each.phrase, _style(each)), " ", where, why))
    if len(life) > _LIFE_SHOWN:
        yield line(f"and {plural(len(life) - _LIFE_SHOWN, 'earlier event')}", DIM)
