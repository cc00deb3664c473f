"""Words for what checks showed, shared by the workbench and the command line."""

from featledger.model.runs import Report, Verdict


def beyond_verdict(verdict: Verdict | None, summary: str) -> str:
    """The summary for a line that already names the verdict: "after 3 s", not "cancelled after 3 s"."""
    said = {Verdict.CANCELLED: "cancelled ", Verdict.TIMEOUT: "timed out "}
    return summary.removeprefix(said[verdict]) if verdict in said else summary


def without_cancelled(report: Report) -> Report:
    return Report(
        tuple(result for result in report.results if result.verdict is not Verdict.CANCELLED),
        tuple(skipped for skipped in report.skipped if skipped.reason != Verdict.CANCELLED),
    )


def cancelled_heading(report: Report) -> str | None:
    """How far a sweep got, if it was cancelled."""
    rest = without_cancelled(report)
    due = len(report.results) + len(report.skipped) - len(rest.skipped)
    return f"Cancelled: {len(rest.results)} of {due} checked" if len(rest.results) < due else None
