"""The words and totals for what checks showed."""

from collections import Counter
from typing import NamedTuple

from featledger.model.runs import Report, Result, Verdict
from featledger.model.text import one_line
from featledger.views.labels import Label, label_outcome, label_verdict


def beyond_verdict(verdict: Verdict | None, summary: str) -> str:
    """The summary for a line that already names the verdict: "after 3 s", not "cancelled after 3 s"."""
    said = {Verdict.CANCELLED: "cancelled ", Verdict.TIMEOUT: "timed out "}
    return summary.removeprefix(said[verdict]) if verdict in said else summary


def result_line(result: Result) -> str:
    if result.objections:
        return one_line(f"{result.id} {label_outcome(result).word}: {result.complaint}")
    return one_line(f"{result.id} {result.verdict}: {beyond_verdict(result.verdict, result.line)}")


class Totals(NamedTuple):
    """A sweep's figures, without what was cancelled."""

    verdicts: Counter[Label]
    skipped: dict[str, list[str]]  # ids by reason
    cancelled: str  # how far it got; empty if it ran to its end


def sweep_totals(report: Report) -> Totals:
    verdicts = Counter(map(label_outcome, report.results))
    skipped: dict[str, list[str]] = {}
    for each in report.skipped:
        skipped.setdefault(each.reason, []).append(each.id)
    missed = verdicts.pop(label_verdict(Verdict.CANCELLED), 0) + len(skipped.pop(Verdict.CANCELLED, ()))
    done = verdicts.total()
    return Totals(verdicts, skipped, f"Cancelled: {done} of {done + missed} verified" if missed else "")
