"""Reports the runs of unittest's TextTestRunner, which Django's test command uses too."""

from __future__ import annotations

import re
import sys
from typing import Any


def attach(runner_module: Any, reports: Any) -> None:
    run = runner_module.TextTestRunner.run

    def run_and_report(self: Any, suite: Any) -> Any:
        if not reports.is_wanted():
            return run(self, suite)
        report = reports.Report("unittest", sys.argv[1:])
        passed: dict[str, Any] = {}
        make_result = self._makeResult
        self._makeResult = lambda: _noting_passes(make_result(), passed)
        result = run(self, suite)
        del self._makeResult
        failed = [*result.failures, *result.errors]
        failed += [(test, "unexpected success") for test in result.unexpectedSuccesses]
        for test, trace in failed:
            passed.pop(getattr(test, "test_case", test).id(), None)
            status = "error" if type(test).__name__ == "_FailedTest" else "failed"
            report.add(test.id(), _file(test), status, _message(trace))
        for test, _ in (*result.skipped, *result.expectedFailures):
            passed.pop(test.id(), None)
            # A class that skips itself is named "setUpClass (module.Class)".
            report.add(re.sub(r"^\w+ \((.*)\)$", r"\1", test.id()), _file(test), "skipped")
        for name, test in passed.items():
            report.add(name, _file(test), "passed")
        report.close()
        return result

    runner_module.TextTestRunner.run = run_and_report


def _noting_passes(result: Any, passed: dict[str, Any]) -> Any:
    """A result keeps every test but those that passed."""
    add_success, add_subtest = result.addSuccess, result.addSubTest

    def note_success(test: Any) -> None:
        passed[test.id()] = test
        add_success(test)

    def note_subtest(test: Any, subtest: Any, error: Any) -> None:
        passed[test.id()] = test
        add_subtest(test, subtest, error)

    result.addSuccess, result.addSubTest = note_success, note_subtest
    return result


def _file(test: Any) -> str:
    return getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""


def _message(trace: str) -> str:
    """What follows the last frame of a traceback."""
    return re.split(r'(?m)^  File ".*\n(?:    .*\n)*', trace)[-1]
