"""One item in full."""

from collections.abc import Sequence

from rich.text import Text

from featledger.ledger.other_fields import other_texts
from featledger.model.items import UNSURE
from featledger.model.runs import Blame, Run
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.steps import numbered
from featledger.model.text import one_line, shorten, spaced
from featledger.snapshot.evidence import galleries
from featledger.views.items import belief, findings_of
from featledger.views.labels import LABELS, ago, label_outcome
from featledger.views.outcomes import beyond_verdict
from featledger_cli.render.console import badge, console, finding_text, literal, print_pairs

MOST_RUNS = 5
MOST_FILES = 10
_NAME_LENGTH = 24


def print_details(entry: Entry, snapshot: Snapshot, runs: Sequence[Run]) -> None:
    item = entry.item
    console.print(Text.assemble((one_line(entry.id), "bold"), "  ", badge(LABELS[entry.standing])))
    console.print(literal(item.title, "bold"), soft_wrap=not console.is_terminal)
    if item.description != item.title:
        console.print(literal(item.description), soft_wrap=not console.is_terminal)
    console.print()
    as_written = f" (the file says “{item.status_word}”)" if item.status_word not in ("", entry.state) else ""
    facts = {
        "State": spaced(entry.state) + as_written,
        "In hand": str(entry.holder or ""),
        "Proof": belief(entry),
        "Not built": entry.not_built,
        "Why": entry.note or item.blocker,
        "Command": item.command or "none: `featledger bind` gives it one",
        "Unsure": item.unsure and f"{item.unsure}\nIt {UNSURE}.",
        "Test": "An agent wrote it." * (entry.agent_wrote and not belief(entry)),
        "Runs in": item.cwd,
        "Control": runs[0].control if runs else "",
        "Blame": _blame(entry.blame) if entry.blame else "",
        "Steps": "\n".join(f"{number}. {step}" for number, step in numbered(item.steps)),
        "Category": item.category,
        "Priority": item.priority,
        "Needs": ", ".join(item.dependencies),
        "Evidence": item.evidence,
        "Notes": item.notes,
    }
    pairs = [(label, literal(text)) for label, text in facts.items() if text]
    pairs += [(shorten(name, _NAME_LENGTH), literal(text)) for name, text in other_texts(item).items()]
    pairs += [("Finding", finding_text(each, with_id=False)) for each in findings_of(entry, snapshot)]
    if runs:
        pairs.append(("Runs", Text("\n").join(_run(run) for run in runs[:MOST_RUNS])))
    print_pairs([(literal(label, "dim"), text) for label, text in pairs])
    # Paths are unwrapped, so that they can be copied.
    for gallery in galleries(entry, runs):
        console.print(literal(f"\nPictures: {gallery.title.lower()}", "dim"))
        for picture in gallery.pictures:
            console.print(literal(one_line(str(picture.path))), soft_wrap=True)
    if runs:
        console.print(literal(f"\nLast log: {runs[0].log}", "dim"), soft_wrap=True)


def print_blame(id: str, answer: Blame) -> None:
    console.print(Text.assemble((one_line(id), "bold"), "  ", literal(_blame(answer))), soft_wrap=True)


def _blame(answer: Blame) -> str:
    lines = [answer.message, *(f"  {one_line(name)}" for name in answer.files[:MOST_FILES])]
    if len(answer.files) > MOST_FILES:
        lines.append(f"  and {len(answer.files) - MOST_FILES} more")
    return "\n".join(lines)


def _run(run: Run) -> Text:
    when = one_line(f"{ago(run.started)} {run.commit}")
    return Text.assemble(
        badge(label_outcome(run)),
        f"  {one_line(beyond_verdict(run.verdict, run.line))}  ",
        (when, "dim"),
    )
