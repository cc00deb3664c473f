"""What happened, in words: as a row of the timeline, in full, and as one item's life."""

from collections.abc import Iterator

from textual.content import Content

from featledger.history.story import TimelineRow, subject_under, without_id, worst_first, worth_telling
from featledger.model.events import WITH_DIFF, Event, EventKind, Source
from featledger.model.findings import Severity
from featledger.model.text import name_some, plural, shorten
from featledger.model.timeline import Size, Timeline
from featledger.views.labels import SYMBOLS, clock
from featledger_tui.panes.diff_text import describe_changes
from featledger_tui.panes.journal import describe_journal_entry
from featledger_tui.styles import BAD, BLANK, COOL, DIM, GOOD, STYLES, hint, hints, joined, line, prose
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


def _gist(events: list[Event], under: str | None) -> Content:
    by_kind: dict[str, list[Event]] = {}
    for each in events:
        by_kind.setdefault(each.kind, []).append(each)
    parts = []
    for kind, alike in by_kind.items():
        if kind == "passed" and "mass_pass" in by_kind:
            continue
        ids = list(dict.fromkeys(each.id for each in alike if each.id))
        who = ", ".join(shorten(id, 20) for id in ids) if len(ids) <= _NAMED else str(len(ids))
        parts.append(line(f"{'' if ids == [under] else who} {alike[0].phrase}", _style(alike[0])))
    return joined(parts, "; ")


def _lines(size: Size | None) -> str:
    def short(count: int) -> str:
        return str(count) if count < 1000 else f"{count / 1000:.0f}k"

    return f"+{short(size.added)} -{short(size.removed)}" if size else ""


def draw_row(row: TimelineRow, width: int) -> Content:
    events, step = worst_first(row.events), row.step
    results = [_gist(events, row.under)] if events else []
    symbol = _symbol(events[0]) if events else Content("  ")
    if step and step.broke:
        results.insert(0, line(f"broke {name_some(step.broke, _NAMED)}", f"bold {BAD}"))
        symbol = Content.styled(f"{SYMBOLS[Severity.ERROR]} ", f"bold {BAD}")
    alone = events[0].note or ("" if row.under else events[0].title) if len(events) == 1 else ""
    named = events[0].id if len({each.id for each in events}) == 1 else None
    text = Content.assemble(
        symbol,
        (clock(step.time if step else row.time), DIM),
        (f" {step.commit[:7]} ", COOL) if step else (f" {_SOURCES[events[0].source]:<7} ", DIM),
        joined(results, "; ") + "  " if results else BLANK,
        line(without_id(subject_under(row), named)[:400]) if step else line(alone[:400], DIM),
    )
    size = f" {_lines(step.size)}" if step and step.size else ""
    return text.truncate(max(1, width - len(size)), ellipsis=True, pad=True) + Content.styled(size, DIM)


def describe_events(events: list[Event]) -> Iterator[Paragraph]:
    for each in events:
        what = line(f"{each.id or ''} {each.phrase}", f"bold {_style(each)}".strip())
        yield Hanging(_symbol(each), what + "  " + line(shorten(each.title, 300)))
        if each.note:
            yield Hanging(Content("  "), prose(each.note, DIM))
        if each.kind in WITH_DIFF:
            yield from describe_changes(each.changes)


def describe_row(row: TimelineRow, timeline: Timeline) -> Iterator[Paragraph]:
    if (step := row.step) is None:
        yield from describe_events(worst_first(row.events))
        yield line("Seen by featledger; no commit holds this.", DIM)
        return
    revision = timeline.revision(step.commit)
    yield line(step.subject, "bold")
    facts = [f"{step.size}." if step.size else "", f"By {step.author}."]
    if revision:
        branch = "" if revision.mainline else " on a branch that was merged"
        facts.append(f"{revision.passing} of {revision.total} marked passing{branch}.")
    yield line(" ".join(facts), DIM)
    if step.broke:
        yield line(f"{SYMBOLS[Severity.ERROR]} It broke {name_some(step.broke)}.", f"bold {BAD}")
    yield from describe_events(worst_first(step.events))
    for entry in step.journal:
        yield BLANK
        yield from describe_journal_entry(entry)
    yield hints(hint("open", "its diff"), *([hint("past", "the list as it stood")] if revision else []))


def describe_life(timeline: Timeline, key: str) -> Iterator[Paragraph]:
    life = worth_telling(timeline.life(key))
    if life:
        yield BLANK
        yield Content.styled("History", DIM)
    for each in life[:_LIFE_SHOWN]:
        where = line(each.commit[:7], COOL) + " " if each.commit else BLANK
        subject = without_id(each.subject or "", each.id)
        why = line(shorten(each.note or subject or _UNCOMMITTED.get(each.source, ""), 200), DIM)
        lead = _symbol(each) + Content.styled(f"{clock(each.time)} ", DIM)
        yield Hanging(lead, Content.assemble(line(each.phrase, _style(each)), " ", where, why))
    if len(life) > _LIFE_SHOWN:
        yield line(f"and {plural(len(life) - _LIFE_SHOWN, 'earlier event')}", DIM)
