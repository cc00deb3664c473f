"""The symbol, word and tone of each standing, verdict and severity, and short phrases about a snapshot.

A front end maps each tone to a colour. The symbol and the word carry the meaning, and only proof is `good`.
"""

import time
from pathlib import Path
from typing import Literal, NamedTuple

from featledger.model.findings import FindingKind
from featledger.model.items import State
from featledger.model.runs import Proof, Result, Run, Verdict
from featledger.model.snapshot import Entry, Snapshot, Vcr
from featledger.model.text import duration, one_line, spaced

Tone = Literal["good", "bad", "warn", "busy", "cool", "accent", "dim", "plain"]


class Label(NamedTuple):
    symbol: str
    tone: Tone
    word: str

    def __str__(self) -> str:
        return f"{self.symbol} {self.word}"


class Standing(NamedTuple):
    symbol: str
    tone: Tone
    stroke: str  # its cells in a bar
    meaning: str


# Bars need no colour to be read: proof is solid, a claim is dashed, and the rest is thin.
SOLID, DASHED, THIN = "━", "╍", "─"
# By `Entry.standing`, most urgent first.
STANDINGS = {
    "regressed": Standing(
        "✗", "bad", DASHED, "It was passing, and a failure or an outside edit took that back."
    ),
    "false_claim": Standing("✗", "bad", DASHED, "It was committed as passing, but never seen to work."),
    "never_built": Standing("∅", "bad", DASHED, "The ledger says passing, but it was never built."),
    "active": Standing("▶", "busy", THIN, "It is being worked on now."),
    "leased": Standing("▷", "busy", THIN, "A job has it in hand, and its commit has yet to arrive here."),
    "failing": Standing("⊘", "bad", THIN, "The ledger says that it does not work yet."),
    "flaky": Standing("≈", "warn", DASHED, "Its check failed, then passed on the retry."),
    "unreviewed": Standing(
        "!", "warn", DASHED, "It passed, but its wording or its check waits for a review."
    ),
    "unconfirmed": Standing("≠", "warn", DASHED, "It passed once, but its last check gave no pass."),
    "for_review": Standing("!", "warn", THIN, "A job set it aside, since its pass was held back for you."),
    "claimed": Standing("?", "warn", DASHED, "The ledger says passing, but no check backs that."),
    "blocked": Standing("■", "accent", THIN, "It is set aside until what blocks it is solved."),
    "stale": Standing("~", "cool", SOLID, "It passed once, but not on today's code and environment."),
    "not_started": Standing("○", "dim", THIN, "Nobody has started on it."),
    "unknown": Standing("·", "dim", THIN, "Its status is missing or unfamiliar, and is shown as written."),
    "attested": Standing("✓", "good", SOLID, "A person went through its steps on the code as it is now."),
    "verified": Standing("✓", "good", SOLID, "Its command passed on the code as it is now."),
    "deprecated": Standing(
        "–", "dim", THIN, "It is no longer wanted, and is kept so that nobody rebuilds it."
    ),
}
PASSING = ("verified", "attested", "stale", "unreviewed", "flaky", "unconfirmed", "claimed")  # best first
# Of each standing and severity.
LABELS = {word: Label(each.symbol, each.tone, spaced(word)) for word, each in STANDINGS.items()} | {
    "error": Label("✗", "bad", "error"),
    "warning": Label("!", "warn", "warning"),
    "hint": Label("·", "dim", "hint"),
}
SYMBOLS = {word: label.symbol for word, label in LABELS.items()}
# Of the doctor's grades, worst first.
GRADES = {
    "red": LABELS["error"],
    "advice": LABELS["warning"],
    "good": Label("✓", "plain", "good"),
    "skipped": LABELS["hint"],
}
OUTCOMES = {  # by the word of `prove`'s outcome
    "proven": Label("✓", "good", "proven"),
    "failing": Label("✗", "bad", "failing"),
    "not_built": LABELS["never_built"],
    "guess": Label("?", "warn", "guess"),
    "no_test": Label("○", "dim", "no test"),
}
HELD_BACK = Label("!", "warn", "held back")
_VERDICTS: dict[Verdict | None, tuple[str, Tone]] = {
    Verdict.PASS: ("✓", "good"),
    Verdict.FAIL: ("✗", "bad"),
    Verdict.CHECK_FAILED: ("✗", "bad"),
    Verdict.CANCELLED: ("■", "dim"),
}


def label_verdict(verdict: Verdict | None, *, running: bool = False) -> Label:
    """The label of a run. One that ended with no verdict was interrupted."""
    word = verdict or ("running" if running else "interrupted")
    return Label(*_VERDICTS.get(verdict, ("!", "warn")), spaced(word))


def label_outcome(outcome: Run | Result) -> Label:
    """The label of a run's verdict. A pass that a control holds back is not called a pass."""
    if outcome.objections:
        return HELD_BACK
    return label_verdict(outcome.verdict, running=isinstance(outcome, Run) and outcome.running)


def standing_word(entry: Entry) -> str:
    """The word for an item's row. An unfamiliar status is shown as written."""
    if (standing := entry.standing) == "unknown":
        return one_line(entry.item.status_word) or "no status"
    if entry.holder and standing == "leased":
        job, worker = entry.holder.job, entry.holder.worker
        return f"worker {worker}" if worker else f"in job {job}"
    return spaced(standing)


def passing_count(snapshot: Snapshot) -> str:
    return f"{snapshot.counts[State.PASSING]} of {snapshot.wanted}"


def brief_vcr(vcr: Vcr) -> str:
    """VCR for a narrow column, with the part not rechecked under the symbol for stale."""
    return vcr.ratio + (f" {SYMBOLS['stale']}{vcr.not_rechecked}" if vcr.not_rechecked else "")


def unchecked_claims(snapshot: Snapshot) -> str:
    """The warning for a ledger with claims on which nothing has ever run; else empty."""
    claimed = 0 if snapshot.checked else snapshot.proofs[Proof.CLAIMED] - count_not_built(snapshot)
    return f"{claimed} claimed, none verified" if claimed else ""


def count_not_built(snapshot: Snapshot) -> int:
    return sum(len(each.members) for each in snapshot.findings if each.kind is FindingKind.NOT_BUILT)


def ago(moment: float) -> str:
    return f"{duration(time.time() - moment)} ago"


def roughly_ago(moment: float) -> str:
    """As `ago`, without seconds, for text that is not redrawn every second."""
    return ago(moment) if time.time() - moment >= 60 else "just now"


def clock(moment: float) -> str:
    """The date and time at a fixed width. In another year, the year takes the place of the time."""
    then = time.localtime(moment)
    return time.strftime("%b %d %H:%M" if then.tm_year == time.localtime().tm_year else "%b %d, %Y", then)


def stamp(moment: float) -> str:
    """The full date and the time, in local time."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def when(moment: float) -> str:
    """The time, with the date unless that is today."""
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)


def relative(path: Path, root: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
