"""The log: commits and their events under the item that they were for, newest first."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from featledger.history.story import Chapter, TimelineRow, subject_under
from featledger.model.events import WITH_DIFF, Event, Source
from featledger.model.findings import Severity
from featledger.model.text import changed_words, name_some, one_line, shorten
from featledger.views.labels import LABELS, Label, stamp
from featledger_cli.render.console import badge, console, literal

_UNCOMMITTED = {
    Source.RUN: "a check",
    Source.OURS: "through featledger, in no commit",
    Source.OUTSIDE: "an outside edit, in no commit",
    Source.COMMIT: "a commit",
}
_PLAIN = Label(" ", "plain", "")


def print_log(chapters: Sequence[Chapter]) -> None:
    texts = [Text("\n").join(_chapter(each)) for each in chapters]
    console.print(Text("\n\n").join(texts) or literal("Nothing has happened.", "dim"), soft_wrap=True)


def _chapter(chapter: Chapter) -> Iterator[Text]:
    note = chapter.note
    yield Text.assemble((chapter.title, "bold"), (f"  {note}" if note else "", "dim"))
    for row in chapter.rows:
        yield _heading(row)
        if row.step and row.step.broke:
            broke = badge(LABELS[Severity.ERROR], f"{'broke':<10} ")
            yield Text.assemble("    ", broke, (one_line(name_some(row.step.broke)), "bold"))
        yield from (_line(each, row.under) for each in row.events)
        for entry in row.step.journal if row.step else ():
            yield literal(f"      {'journal':<10} {shorten(entry.title, 100)}", "dim")


def _heading(row: TimelineRow) -> Text:
    if (step := row.step) is None:
        return Text.assemble("  ", (stamp(row.time), "dim"), "  ", _UNCOMMITTED[row.events[0].source])
    what = f"  {step.commit[:7]} {shorten(subject_under(row), 80)}"
    return Text.assemble(
        "  ", (stamp(step.time), "dim"), what, (f"  {step.size}" if step.size else "", "dim")
    )


def _line(each: Event, under: str | None) -> Text:
    label = _PLAIN if each.severity is Severity.HINT else LABELS[each.severity]
    name = f"{one_line(each.id)} " if each.id else ""
    title = "" if each.id and each.id == under else shorten(each.title, 80)
    line = Text.assemble("    ", badge(label, f"{each.phrase:<14} "), (name, "bold"), title)
    line.rstrip()
    details = [changed_words(one.field, one.old, one.new) for one in each.changes if each.kind in WITH_DIFF]
    for detail in filter(None, (*details, shorten(each.note, 120))):
        line.append(f"\n{' ' * 21}{detail}", "dim")
    return line
