"""The one line that says why a check failed, and the kind of failure that it shows."""

import re
from collections.abc import Sequence

from featledger.model.runs import Cause
from featledger.testsuites.results import Judgement, Status, TestResult

_LINES_READ = 60
_LINE_CHARACTERS = 1000
_WORDS = re.compile(r"[^\s\u2800-\u28ff]")  # more than npm's spinner
_COMPARISON = re.compile(
    r"^ *+(?:Expected|expected) *+[a-z ]{0,12}: ++(.++)\n(?:.*+\n){0,2}?"
    r" *+(?:Received|actual) *+[a-z ]{0,12}: ++(.++)",
    re.MULTILINE,
)
_SIDES = re.compile(r"^ *+left: (.++)\n *+right: (.++)", re.MULTILINE)
_ERROR = re.compile(
    r"(?:E +|# |Exception during run: )?"
    r"((?:[\w.]*(?:Error|Exception)|error)(?: ?\[\w++\])?: .+|\S+\.go:\d++:\d++: .+|\S+ error TS\d++: .+)"
)
_WRAPPER = re.compile(
    r"make(?:\[\d++\])?: |npm (?:error|ERR!)|Node\.js v\d|error: (?:could not compile|script )"
)
_LOADING = re.compile(
    r"\b(?:ModuleNotFound|Import|Syntax|Indentation)Error\b|Cannot find (?:module|package)"
    r"|^error: could not compile|\[(?:build|setup) failed\]|\berror TS\d++: |: can't open file '.*\.py'",
    re.MULTILINE,
)
_MISSING_NAME = re.compile(
    r"\b(?:Name|Reference|Import|ModuleNotFound)Error\b|(?<!'NoneType' object) has no attribute "
    r"|does not have the attribute|unexpected keyword argument|positional arguments? but"
    r"| is not (?:a function|a constructor|defined)\b|undefined method"
)


def reason_of(tests: Sequence[TestResult], output: str) -> str:
    """From the first of these tests that has a message, or else from the end of the output. Not masked."""
    if message := next((test.message for test in tests if test.message.strip()), None):
        if found := _COMPARISON.search(message):
            return f"expected {found[1]}, received {found[2]}"
        if found := _SIDES.search(message):
            return f"left {found[1]}, right {found[2]}"
        return _lines(message)[0].removeprefix("Error: ") if _lines(message) else ""
    lines = _lines(output)[-_LINES_READ:][::-1]
    if found := _COMPARISON.search("\n".join(lines[::-1])):
        return f"expected {found[1]}, received {found[2]}"
    lines = [line for line in lines if not _WRAPPER.match(line)] or lines
    errors = (found[1] for line in lines if (found := _ERROR.match(line[:_LINE_CHARACTERS])))
    return next(errors, lines[0] if lines else "")


def cause_of(failed: Sequence[TestResult], output: str) -> Cause:
    """Loading, unless a test or a plain command got as far as running the code."""
    if failed:
        ran = any(test.status is Status.FAILED and not _LOADING.match(test.message) for test in failed)
    else:
        ran = not _LOADING.search(output)
    return Cause.ASSERTION if ran else Cause.LOADING


def tells_of_a_missing_name(reason: str) -> bool:
    """Whether a call failed because there was nothing to call, which says nothing of what a test asserts."""
    return _MISSING_NAME.search(reason) is not None


def only_misses_names(failure: Judgement) -> bool:
    reasons = [reason_of([test], "") for test in failure.tests if test.status is Status.FAILED]
    return all(map(tells_of_a_missing_name, reasons or [failure.reason]))


def _lines(text: str) -> list[str]:
    return [line for raw in text.split("\n") if _WORDS.search(line := raw.strip(" \t=-"))]
