"""Reading the JUnit XML that a check wrote, for a runner that has no reporter of ours."""

import re
from collections.abc import Iterator
from pathlib import Path

from featledger.testsuites.results import RunnerReport, Status, TestResult

FOLDER_VARIABLE = "FEATLEDGER_JUNIT"
# These cannot be told where to write, so their reports are fetched from their own folders.
_OWN_FOLDERS = {
    r"\bmvnw? (?:.* )?test\b": "target/surefire-reports",
    r"\bgradlew? .*cleanTest\b": "build/test-results/test",
}
_MARKS = {
    "failure": Status.FAILED,
    "error": Status.FAILED,  # an exception in a test
    "skipped": Status.SKIPPED,
    "flakyFailure": Status.FLAKY,
    "flakyError": Status.FLAKY,
}
_MODULE_DEPTH = 4


def junit_reports(command: str, folder: Path, cwd: Path, since: float) -> list[RunnerReport]:
    """The reports of a command that began at `since`. One that it failed to write is incomplete."""
    files = [
        folder / name for name in re.findall(rf"{FOLDER_VARIABLE}(?::-\.\}}|\}})?\"?/([\w.-]+)", command)
    ]
    reports = [_report([file], cwd) for file in dict.fromkeys(files)]
    for call, place in _OWN_FOLDERS.items():
        if re.search(call, command):
            # A check that runs beside this one writes to the same folder.
            names = re.findall(r"(?:-Dtest=|--tests )(\w+)(?!\S)", command)
            own = re.compile(rf"[.-](?:{'|'.join(names)})[.$]" if names else "")
            patterns = (f"{'*/' * depth}{place}/TEST-*.xml" for depth in range(_MODULE_DEPTH))
            found = (file for pattern in patterns for file in cwd.glob(pattern) if own.search(file.name))
            fresh = [file for file in found if file.stat().st_mtime >= since]
            reports += [_report(fresh, cwd)] if fresh or names else []
    return reports


def _report(files: list[Path], cwd: Path) -> RunnerReport:
    from xml.etree.ElementTree import ParseError

    try:
        tests, complete = tuple(test for file in files for test in _tests(file, cwd)), bool(files)
    except (OSError, ParseError, ValueError, LookupError):
        tests, complete = (), False
    return RunnerReport("junit", (), str(cwd), tests, complete)


def _tests(file: Path, cwd: Path) -> Iterator[TestResult]:
    from xml.etree import ElementTree

    for case in ElementTree.parse(file).iter("testcase"):
        id = " > ".join(filter(None, (case.get("classname"), case.get("name"))))
        path = str(cwd / name) if (name := case.get("file")) else ""
        mark = next((found for tag in _MARKS if (found := case.find(tag)) is not None), None)
        if mark is None:
            yield TestResult(id, path, Status.PASSED)
        else:
            yield TestResult(id, path, _MARKS[mark.tag], (mark.get("message") or mark.text or "").strip())
