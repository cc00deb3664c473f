"""Words and colours. The mark and the word carry the meaning; only proof is green."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content
from textual.theme import Theme

from featledger.model.findings import Severity
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import duration, one_line, printable
from featledger.views.symbols import MARKS
from featledger_tui.actions import ACTIONS
from featledger_tui.clicks import clickable, pressing

if TYPE_CHECKING:
    from featledger.model.activity import Activity

GOOD, BAD, WARN = "$text-success", "$text-error", "$text-warning"
BUSY, COOL, ACCENT = "$text-primary", "$text-secondary", "$text-accent"
DIM, FAINT = "$foreground 70%", "$foreground 30%"
KEY = f"bold {BUSY}"
BLANK = Content()
EDITED = "±"
CURSOR = Content.styled("▌", KEY)
# Bars need no colour to be read: proof is solid, a claim is dashed, and the rest is thin.
SOLID, DASHED, THIN = "━", "╍", "─"


class Look(NamedTuple):
    style: str
    fill: str  # its cells in the state bar
    meaning: str


# By `Entry.standing`, most urgent first.
STANDINGS = {
    "regressed": Look(BAD, DASHED, "It was passing, and a failure or an outside edit took that back."),
    "active": Look(BUSY, THIN, "It is being worked on now."),
    "failing": Look(BAD, THIN, "The ledger says that it does not work yet."),
    "flaky": Look(WARN, DASHED, "Its check failed, then passed on the retry."),
    "unreviewed": Look(WARN, DASHED, "It passed, with a wording or command that no person accepted."),
    "claimed": Look(WARN, DASHED, "The ledger says passing, but no check backs that."),
    "blocked": Look(ACCENT, THIN, "It is set aside until what blocks it is solved."),
    "stale": Look(COOL, SOLID, "It passed once, but not on the code as it is now."),
    "not_started": Look(DIM, THIN, "Nobody has started on it."),
    "unknown": Look(DIM, THIN, "Its status is missing or unfamiliar, and is shown as written."),
    "attested": Look(GOOD, SOLID, "A person walked its steps on the code as it is now."),
    "verified": Look(GOOD, SOLID, "Its command passed on the code as it is now."),
    "deprecated": Look(DIM, THIN, "It is retired, and kept so that nobody rebuilds it."),
}
SEVERITIES = {Severity.ERROR: BAD, Severity.WARNING: WARN, Severity.HINT: DIM}
_VERDICTS = {Verdict.PASS: GOOD, Verdict.FAIL: BAD, Verdict.CHECK_FAILED: BAD, Verdict.CANCELLED: DIM}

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
    """`Content.join` counts one gap too many in its width, which would misplace what follows."""
    return Content.assemble(*[piece for part in parts for piece in (gap, part)][1:])


def spaced(word: str) -> str:
    return word.replace("_", " ")


def substance(activity: "Activity") -> str:
    """A denial or a catch lists its points between words that are always the same."""
    if activity.kind not in ("denied", "caught"):
        return activity.text
    points = [text[2:] for text in activity.text.splitlines() if text.startswith("- ")]
    return " ".join(points) or activity.text


def standing_word(entry: Entry) -> str:
    if entry.standing == "unknown":
        return one_line(entry.item.status_word) or "no status"
    return spaced(entry.standing)


def standing_label(entry: Entry) -> Content:
    look = STANDINGS[entry.standing]
    return Content.styled(f"{MARKS[entry.standing]} {standing_word(entry)}", look.style)


def verdict_label(verdict: Verdict | None) -> Content:
    """For a run that has ended; one with no verdict was interrupted."""
    mark, style = (MARKS[verdict], _VERDICTS[verdict]) if verdict in _VERDICTS else (MARKS["warning"], WARN)
    return Content.styled(f"{mark} {spaced(verdict or 'interrupted')}", f"bold {style}")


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


def ago(moment: float) -> str:
    return f"{duration(time.time() - moment)} ago"


def roughly_ago(moment: float) -> str:
    """For text that is not redrawn every second."""
    return ago(moment) if time.time() - moment >= 60 else "just now"


def clock(moment: float) -> str:
    """Always as wide. For another year, that takes the place of the time."""
    then = time.localtime(moment)
    return time.strftime("%b %d %H:%M" if then.tm_year == time.localtime().tm_year else "%b %d, %Y", then)


def relative(path: Path, root: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
