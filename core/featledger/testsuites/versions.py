"""One version of a test file, cut into its tests so that it can be compared with another."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from featledger.source.nodes import line_range
from featledger.source.trees import language_of, parse_text
from featledger.testsuites.cases import Case, File
from featledger.testsuites.runner import Runner, all_runners

_TOKEN = re.compile(
    r"""(?P<text>"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')|(?:(?<!\S)(?:\#(?!\[)|//)\s.*)|(?P<code>\w+|[^\s,;()])"""
)


class WrittenTest(NamedTuple):
    text: str
    skips: int  # the marks that skip it: its own, and those of what holds it


class FileVersion(NamedTuple):
    text: str
    tests: dict[tuple[str, ...], WrittenTest]
    is_broken: bool = False  # a syntax error may hide some tests


def read_tests(name: str, data: bytes) -> FileVersion:
    """Finds the tests with the first runner that sees any. Reads no other file: those may have changed."""
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    runners = [runner for runner in all_runners().values() if language_of(name) in runner.languages]
    if not (runners and (source := parse_text(name, text))):
        return FileVersion(text, {})
    is_broken = source.tree.find(kind="ERROR") is not None
    for runner in runners:
        if cases := list(runner.find(File(name, runner.name), source)):
            helpers = [line_range(node) for node in source.nodes(*runner.definitions)]
            return FileVersion(text, _written(runner, cases, helpers, text.split("\n")), is_broken)
    return FileVersion(text, {}, is_broken)


def _written(
    runner: Runner, cases: Sequence[Case], helpers: list[range], lines: list[str]
) -> dict[tuple[str, ...], WrittenTest]:
    """A mark counts for the innermost test, group or helper around it, or else for the whole file."""
    in_tests = {number for case in cases for number in case.lines[-1]}
    blocks = {*filter(in_tests.isdisjoint, helpers), *(block for case in cases for block in case.lines)}
    owners = {number: block for block in sorted(blocks, key=len, reverse=True) for number in block}

    def marks(pattern: str) -> Counter[range | None]:
        code = ((at, line) for at, line in enumerate(lines) if not line.lstrip().startswith(("# ", "//")))
        find = re.compile(pattern).findall
        return Counter(owners.get(at) for at, line in code for _ in find(line))

    skips, focus = marks(runner.skip_mark), marks(runner.focus_mark)
    return {
        case.path: WrittenTest(
            "\n".join(filter(str.strip, lines[case.lines[-1].start : case.lines[-1].stop])),
            sum(skips[block] for block in (None, *case.lines))
            + (bool(focus) and focus.keys().isdisjoint((None, *case.lines))),
        )
        for case in cases
    }


def substance(text: str) -> list[str]:
    """What is left without comments and the things that a formatter changes."""
    return [
        token["code"] or token["text"][1:-1]
        for token in _TOKEN.finditer(text)
        if token["code"] or token["text"]
    ]
