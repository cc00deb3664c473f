"""The workbench's colours, and the styled pieces of text that its panes share."""

from collections.abc import Iterable

from textual.content import Content
from textual.theme import Theme

from featledger.model.runs import Result, Run, Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import one_line, printable
from featledger.views.labels import LABELS, SOLID, THIN, Label, label_outcome, label_verdict, standing_word
from featledger_tui.keymap import ACTIONS
from featledger_tui.links import clickable, pressing

GOOD, BAD, WARN = "$text-success", "$text-error", "$text-warning"
BUSY, COOL, ACCENT = "$text-primary", "$text-secondary", "$text-accent"
DIM, FAINT = "$foreground 70%", "$foreground 30%"
KEY = f"bold {BUSY}"
BLANK = Content()
EDITED = "±"
CURSOR = Content.styled("▌", KEY)
COLOURS = {
    "good": GOOD,
    "bad": BAD,
    "warn": WARN,
    "busy": BUSY,
    "cool": COOL,
    "accent": ACCENT,
    "dim": DIM,
    "plain": "",
}
STYLES = {word: COLOURS[label.tone] for word, label in LABELS.items()}  # of each standing and severity


DARK = Theme(
    "featledger-dark",
    primary="#5c9dff",
    secondary="#3fb8c4",
    accent="#b583f5",
    success="#35c46a",
    warning="#f0ad2e",
    error="#f5505a",
    foreground="#dde2ec",
    background="#14171f",
    surface="#1c202b",
    panel="#282e3d",
)
LIGHT = Theme(
    "featledger-light",
    primary="#2472f2",
    secondary="#0e8fa3",
    accent="#9552eb",
    success="#149a45",
    warning="#c27200",
    error="#f02d3a",
    foreground="#1d2330",
    background="#fbfbf9",
    surface="#f0f1f3",
    panel="#e1e4ea",
    dark=False,
)


def line(text: str, style: str = "") -> Content:
    """Anyone's text on one line, with no markup or escape left alive in it."""
    return Content.styled(one_line(text), style)


def prose(text: str, style: str = "") -> Content:
    """As `line`, keeping the line breaks."""
    return Content.styled(printable(text), style)


def joined(parts: Iterable[Content], gap: str) -> Content:
    """The parts with a gap between them. `Content.join` counts one gap too many in its width."""
    return Content.assemble(*[piece for part in parts for piece in (gap, part)][1:])


def labelled(label: Label, *, bold: bool = False) -> Content:
    return line(str(label), "bold " * bold + COLOURS[label.tone])


def standing_label(entry: Entry) -> Content:
    return labelled(LABELS[entry.standing]._replace(word=standing_word(entry)))


def verdict_label(verdict: Verdict | None) -> Content:
    return labelled(label_verdict(verdict), bold=True)


def outcome_label(outcome: Run | Result) -> Content:
    return labelled(label_outcome(outcome), bold=True)


def hint(action: str, words: str) -> Content:
    """An action's key, and what it would do here. Nothing, if the action is withheld."""
    if ACTIONS[action].withheld:
        return BLANK
    return clickable(_keyed(ACTIONS[action].key, words), action)


def key_hints(*pairs: tuple[str, str], gap: str = "   ") -> Content:
    """The keys of a dialog or of another screen, and what they do there."""
    return joined((pressing(_keyed(key, words), key) for key, words in pairs), gap)


def _keyed(key: str, words: str) -> Content:
    return Content.assemble((key, KEY), " ", (words, DIM))


def meter(share: float, cells: int) -> Content:
    filled = min(cells, int(cells * share))
    return Content.assemble((SOLID * filled, BUSY), (THIN * (cells - filled), FAINT))


def tab(key: str, name: str, badge: Content, current: bool) -> Content:
    text = Content.assemble(" ", (key, KEY), " ", (name, "bold underline" if current else DIM), " ")
    text += badge + " " if badge else BLANK
    return text.stylize_before("on $primary 22%") if current else text


def hints(*offers: Content) -> Content:
    return joined(filter(None, offers), "   ")
