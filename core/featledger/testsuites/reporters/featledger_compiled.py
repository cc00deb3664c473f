"""Runs the tests of go, cargo or bun, which load no reporter of ours, and reads their own formats.

It is run as a script, on featledger's Python, by the stand-in on PATH.
"""

import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

_GO_RUNS_NO_TESTS = re.compile(r"--?(?:c|n|h|help|list|bench|fuzz)(?:=.*)?")
_GO_STATUS = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_GO_FRAME = re.compile(r"\s*(?:=== [A-Z]+ |--- [A-Z]+: )")
_CARGO_TEST = re.compile(r"^test (.+?)(?: - should panic)? \.\.\. (ok\b|FAILED|ignored)?", re.M)
_CARGO_RESULT = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored.*", re.M)
_CARGO_STATUS = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_COLOUR = re.compile(r"\x1b(?:\[[\d;]*m|\(B)")


def go(program: str, arguments: list[str], report: Any) -> int:
    at = arguments.index("test") + 1
    flags = {word.lstrip("-").removesuffix("=true") for word in arguments + os.getenv("GOFLAGS", "").split()}
    outputs: dict[tuple[str, str], list[str]] = defaultdict(list)
    parents: set[tuple[str, str, str]] = set()

    def read(line: bytes) -> bytes:
        try:
            event = json.loads(line)
            action = event["Action"]
        except (ValueError, LookupError, TypeError):
            return line
        package, test, text = event.get("Package", ""), event.get("Test", ""), event.get("Output", "")
        outputs[package, test].append(text)
        # Without -v, go shows only the packages' lines and the failed tests'.
        shown = text if "v" in flags or not (test or text == "PASS\n") else ""
        if status := _GO_STATUS.get(action):
            said = outputs.pop((package, test))
            if test and action == "fail" and "v" not in flags:
                shown = "".join(each for each in said if not each.startswith("=== "))
            names = test.split("/") if test else []
            parents.update(
                (package, "/".join(names[:depth]), each)
                for depth in range(len(names))
                for each in ("pass", action)
            )
            # A parent passes even when all its subtests are skipped, and fails with any of them.
            if (package, test, action) not in parents and (test or action == "fail"):
                message = "".join(each for each in said if not _GO_FRAME.match(each))
                report.add(test, "", status if test else "error", message * (test != "" and action == "fail"))
        return line if "json" in flags else shown.encode(errors="replace")

    # A cached pass would not show that a server or a database still answers.
    return _run([program, *arguments[:at], "-json", "-count=1", *arguments[at:]], read)


def cargo(program: str, arguments: list[str], report: Any) -> int:
    """Stable Rust has no other format than its text, so that is read here, apart from all other output."""
    lines: list[bytes] = []

    def read(line: bytes) -> bytes:
        lines.append(line)
        return line

    # -q prints a dot for each test, which would not show that each of several named tests ran.
    is_quiet = "--" in arguments and {"-q", "--quiet"} & set(arguments) and "--format" not in str(arguments)
    code = _run([program, *arguments, *(["--format=pretty"] if is_quiet else [])], read)
    text, start = _COLOUR.sub("", b"".join(lines).decode(errors="replace")), 0
    for result in _CARGO_RESULT.finditer(text):
        part, start = text[start : result.start()], result.end()
        left = Counter(dict(zip(_CARGO_STATUS.values(), map(int, result.groups()), strict=True)))
        messages = dict(re.findall(r"(?ms)^---- (\S+) stdout ----$.*?panicked at .*?\n(.*?)\n\n", part))
        # With --nocapture, a test's own output may come between its name and its result.
        named = {name: word or "ok" for name, word in _CARGO_TEST.findall(part)}
        named |= dict.fromkeys(
            re.findall(r"(?m)^    (\S.*)$", part.partition("\nfailures:")[2].rpartition("failures:")[2]),
            "FAILED",
        )
        for name, word in named.items():
            if left[status := _CARGO_STATUS[word]] > 0:
                left[status] -= 1
                report.add(name, "", status, messages.get(name, ""))
        for status in left.elements():  # -q hides names
            report.add("", "", status)
    if code and not start:
        report.close(complete=False)
        sys.exit(code)
    return code


def bun(program: str, arguments: list[str], report: Any) -> int:
    from xml.etree import ElementTree

    junit = Path(__file__).with_name(f"{os.getpid()}.xml")
    code = _run([program, "test", "--reporter=junit", f"--reporter-outfile={junit}", *arguments[1:]])
    if not junit.exists():
        report.close(complete=False)
        sys.exit(code)
    for file in ElementTree.parse(junit).getroot():
        for titles, case in _junit_cases(file, []):
            path, marks = os.path.abspath(case.get("file", "")), {mark.tag: mark for mark in case}
            if (failure := marks.get("failure")) is not None:
                status = "failed" if case.get("line") else "error"
                report.add(" > ".join(titles), path, status, failure.get("message") or failure.get("type"))
            elif (failure := marks.get("flakyFailure")) is not None:
                report.add(" > ".join(titles), path, "flaky", failure.get("message", ""))
            else:
                skipped = "skipped" in marks or _is_expected_to_fail(path, int(case.get("line", 0)))
                report.add(" > ".join(titles), path, "skipped" if skipped else "passed")
    return code


def _junit_cases(suite: Iterable[Any], titles: list[str]) -> Iterator[tuple[list[str], Any]]:
    for each in suite:
        if each.tag == "testcase":
            yield [*titles, each.get("name")], each
        elif each.tag == "testsuite":
            yield from _junit_cases(each, [*titles, each.get("name")])


def _is_expected_to_fail(file: str, line: int) -> bool:
    """bun's report has `test.failing` as a plain pass, but says where the test is written."""
    import linecache

    return re.search(r"\b(?:test|it)\.failing\b", linecache.getline(file, line)) is not None


def _run(command: list[str], read: Callable[[bytes], bytes] | None = None) -> int:
    """Runs the program, and prints what `read` makes of each line of its standard output."""
    with subprocess.Popen(command, stdout=subprocess.PIPE if read else None) as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        for line in process.stdout or ():
            assert read
            sys.stdout.buffer.write(read(line))
            sys.stdout.buffer.flush()
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _runs_tests(name: str, arguments: list[str]) -> bool:
    if name == "go":
        words = arguments[2:] if arguments[:1] == ["-C"] else arguments
        return words[:1] == ["test"] and not any(map(_GO_RUNS_NO_TESTS.fullmatch, words))
    if name == "bun":
        return arguments[:1] == ["test"] and not any(word.startswith("--reporter") for word in arguments)
    return next((word for word in arguments if not word.startswith(("-", "+"))), "") in ("test", "t")


def main(program: str, arguments: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    name = os.path.basename(program)
    if not _runs_tests(name, arguments):
        os.execvp(program, [program, *arguments])
    sys.path.append(os.path.dirname(__file__))
    report = import_module("featledger_report").Report(name, arguments)
    code = {"go": go, "cargo": cargo, "bun": bun}[name](program, arguments, report)
    report.close()
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
