"""Items: as rows, and one in full."""

import time
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from featledger.model.items import State
from featledger.model.outcomes import beyond_verdict
from featledger.model.runs import Blame, Run
from featledger.model.text import duration, one_line
from featledger.model.view import Entry, Snapshot
from featledger_cli.render.page import badge, console, finding_text, literal, look, print_pairs, spoken

MOST_RUNS = 5
MOST_FILES = 10
_WIDEST_ID = 24
_WIDEST_WORD = 16
_BOLD = Style(bold=True)


def print_rows(entries: Sequence[Entry]) -> None:
    """One line each. Ready-made segments, because a Rich table takes seconds at thousands of rows."""
    ids = [one_line(entry.id) for entry in entries]
    words = [_word(entry) for entry in entries]
    id_width = min(max(map(cell_len, ids)), _WIDEST_ID)
    word_width = max(map(cell_len, words))
    width = console.width if console.is_terminal else None
    segments = []
    for entry, id, word in zip(entries, ids, words, strict=True):
        mark, style = look(entry.standing)
        # An id is never cut: it is what the user types next.
        padded_id = id + " " * (id_width - cell_len(id))
        title = one_line(entry.item.title)
        if width:
            title = _fit(title, max(10, width - cell_len(padded_id) - word_width - 6))
        segments += [
            Segment(f"{mark} ", Style.parse(style)),
            Segment(padded_id, _BOLD),
            Segment(f"  {set_cell_size(word, word_width)}", Style.parse(style)),
            Segment(f"  {title}\n"),
        ]
    console.print(Segments(segments), crop=False, end="")


def print_changed(entry: Entry, remark: str) -> None:
    print_rows([entry])
    if remark:
        console.print(literal(remark), soft_wrap=True)


def print_details(entry: Entry, snapshot: Snapshot, runs: Sequence[Run]) -> None:
    item = entry.item
    console.print(Text.assemble((one_line(entry.id), "bold"), "  ", badge(entry.standing)))
    console.print(literal(item.title, "bold"), soft_wrap=not console.is_terminal)
    if item.description != item.title:
        console.print(literal(item.description), soft_wrap=not console.is_terminal)
    console.print()
    as_written = f" (the file says “{item.status_word}”)" if item.status_word not in ("", entry.state) else ""
    facts = {
        "State": spoken(entry.state) + as_written,
        "Why": entry.note or item.blocker,
        "Command": item.command or "none: `featledger bind` gives it one",
        "Blame": _blame(entry.blame) if entry.blame else "",
        "Steps": "\n".join(f"{number}. {step}" for number, step in enumerate(item.steps, 1)),
        "Category": item.category,
        "Priority": item.priority,
        "Needs": ", ".join(item.dependencies),
        "Evidence": item.evidence,
        "Pictures": "\n".join(entry.screenshots),
        "Notes": item.notes,
    }
    pairs = [(label, literal(text)) for label, text in facts.items() if text]
    pairs += [
        ("Finding", finding_text(each, with_id=False)) for each in snapshot.findings if each.key == entry.key
    ]
    if runs:
        pairs.append(("Runs", Text("\n").join(_run(run) for run in runs[:MOST_RUNS])))
    print_pairs([(literal(label, "dim"), text) for label, text in pairs])
    if runs:
        # Unwrapped, so that it can be copied.
        console.print(literal(f"\nLast log: {runs[0].log}", "dim"), soft_wrap=True)


def print_blame(id: str, answer: Blame) -> None:
    console.print(Text.assemble((one_line(id), "bold"), "  ", literal(_blame(answer))), soft_wrap=True)


def _blame(answer: Blame) -> str:
    lines = [answer.message, *(f"  {one_line(name)}" for name in answer.files[:MOST_FILES])]
    if len(answer.files) > MOST_FILES:
        lines.append(f"  and {len(answer.files) - MOST_FILES} more")
    return "\n".join(lines)


def _run(run: Run) -> Text:
    word = run.verdict or ("running" if run.running else "interrupted")
    when = one_line(f"{duration(time.time() - run.started)} ago {run.commit}")
    return Text.assemble(
        badge(word), f"  {one_line(beyond_verdict(run.verdict, run.summary))}  ", (when, "dim")
    )


def _word(entry: Entry) -> str:
    unfamiliar = entry.standing == State.UNKNOWN and entry.item.status_word
    return _fit(one_line(entry.item.status_word), _WIDEST_WORD) if unfamiliar else spoken(entry.standing)


def _fit(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
