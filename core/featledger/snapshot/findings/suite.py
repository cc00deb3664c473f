"""Findings from auto-verify's runs of the project's whole suite."""

from collections.abc import Iterator

from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.runs import with_reason
from featledger.model.text import name_some, one_line
from featledger.snapshot.observation import Observation
from featledger.store.suite import read_suite


def suite_findings(reading: Observation) -> Iterator[Finding]:
    record = read_suite(reading.db, reading.project.branch_name(reading.head))
    if record is None:
        return
    current = record.commit == reading.head.commit
    for commit in dict.fromkeys(test.failed_at for test in record.broken):
        tests = [test for test in record.broken if test.failed_at == commit]
        names = one_line(name_some([test.name or "The test suite" for test in tests], 1))
        what = f"{names} began to fail between {tests[0].passed_at[:7]} and {commit[:7]}"
        advice = f"Mend it and commit, and auto-verify runs `{record.command}` again."
        if not current or record.problem:
            advice = f"The suite has given no result on the latest commit. Run `{record.command}` to see."
        yield Finding(
            FindingKind.TEST_BROKE,
            Severity.ERROR if current and not record.problem else Severity.WARNING,
            with_reason(what, tests[0].reason),
            advice,
            commit=commit,
        )
    if current and record.problem:
        message = f"The test suite gave no result at {record.commit[:7]}: {record.problem}"
        advice = "Auto-verify runs it in a fresh checkout. If that needs a step first, set `setup`."
        yield Finding(FindingKind.SUITE_NOT_RUN, Severity.HINT, message, advice)
