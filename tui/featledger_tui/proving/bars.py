"""The lines above and below the prove screen's panes."""

from collections import Counter
from collections.abc import Sequence

from textual.content import Content

from featledger.model.proving import Judged, Outcome
from featledger.model.text import plural
from featledger.views.proving import ProvingState
from featledger_tui.links import pressing
from featledger_tui.proving.choices import effects, undone
from featledger_tui.proving.panes import GROUPS, group_of
from featledger_tui.styles import BUSY, DIM, KEY, hints, key_hints, labelled, line, meter
from featledger_tui.widgets.bar import fitting, spread

_METER = 12  # cells


def _tally(results: Sequence[Judged]) -> Content:
    counts = Counter(map(group_of, results))
    return hints(*(labelled(label, bold=True) + f" {counts[label]}" for label in GROUPS if counts[label]))


def _progress(results: Sequence[Judged], claims: int) -> Content:
    done, unblamed = sum(each.is_sorted for each in results), sum(not each.settled for each in results)
    if done == claims and unblamed:
        return line(f"all sorted; finding what broke {unblamed}", BUSY)
    return meter(done / max(1, claims), _METER) + line(f"{done} of {claims}", BUSY).pad_left(1)


def headline(
    name: str, run: ProvingState, results: Sequence[Judged], claims: int, width: int
) -> list[Content]:
    title = Content.assemble(line(name, f"bold {BUSY}"), "  ", (f"Prove {plural(claims, 'claim')}", "bold"))
    if run.running and run.writing:
        left = sum(judged.queued for judged in results)
        status = line(f"writing tests, {left} to go" if left else "writing tests", BUSY)
    elif run.running:
        status = _progress(results, claims)
    else:
        status = line("nothing is written yet", DIM)
    waiting = line("Finding and running their tests…" if run.running else "No result.", DIM)
    return [spread(title, status, width), fitting([_tally(results) or waiting], width)]


def trouble(run: ProvingState) -> list[Content]:
    lines = [line(f"! {run.trouble}", "bold")] if run.trouble else []
    if run.setup_command:
        offer = Content.assemble(("s", KEY), " sets it up and proves again: ", line(run.setup_command, BUSY))
        lines.append(pressing(offer, "s"))
    return lines


def untested(results: Sequence[Judged]) -> int:
    return sum(judged.outcome is Outcome.NO_TEST and not judged.needs_eye for judged in results)


def writing(run: ProvingState, results: Sequence[Judged]) -> list[Content]:
    """The key that has the missing tests written."""
    if run.running or not (count := untested(results)):
        return []
    was_stopped = run.writing and (run.last is None or run.last.cancelled or bool(run.trouble))
    words = (
        "goes on writing tests" if was_stopped else f"has an agent write tests for {plural(count, 'claim')}"
    )
    return [pressing(Content.assemble(("w", KEY), " ", (words, "bold")), "w")]


def answer(results: Sequence[Judged], chosen: Sequence[Judged], width: int) -> list[Content]:
    """What Enter would write."""
    if not chosen:
        return [line("Nothing is ticked, so Enter writes nothing.", DIM)] if results else []
    text = pressing(Content.assemble(("Enter", KEY), " ", (effects(chosen), "bold")), "Enter")
    return [fitting([hints(text, line(f"One undo {undone(chosen)}", DIM)), text], width)]


def footer(results: Sequence[Judged], selected: Judged | None, running: bool, width: int) -> Content:
    outcomes = {judged.outcome for judged in results}
    failing, unbuilt = Outcome.FAILING in outcomes, Outcome.NOT_BUILT in outcomes
    fails = selected and selected.fails
    is_asked = fails or (selected and selected.outcome is Outcome.GUESS)
    offers = {
        ("y", "take claim back" if fails else "take"): is_asked,
        ("n", "pass"): is_asked,
        ("W", "attest"): selected and selected.needs_eye,
        ("x", "stop"): running,
        ("C", "pictures"): selected and selected.pictures,
        ("f", "record failing"): failing,
        ("r", "reopen"): unbuilt,
        ("A", "both"): failing and unbuilt,
        ("Space", "tick"): selected and selected.outcome is not Outcome.NO_TEST,
        ("Tab", "pane"): True,
        ("p", "prove again"): not running,
    }
    keys = [key for key, offered in offers.items() if offered]
    always = key_hints(*[("q", "leave it running")] * running, ("Esc", "cancel"), gap="  ")
    choices = (key_hints(*keys[:count], gap="  ") for count in range(len(keys), -1, -1))
    return spread(fitting(choices, width - always.cell_length - 2), always, width)
