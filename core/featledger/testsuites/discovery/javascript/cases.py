"""Finds the tests of jest, vitest, Playwright and node --test, which are all written alike."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from featledger.source.nodes import field_text, parts
from featledger.source.trees import Sources
from featledger.testsuites.discovery.cases import HOLE, Case, File
from featledger.testsuites.discovery.comments import lines_above, opening_comments
from featledger.testsuites.discovery.javascript import packages

FILES = re.compile(r"(?:[._-](?:test|spec|e2e)|(?:^|/)(?:__tests__|test)/.*)\.[cm]?[jt]sx?$")

_IMPORTS = {
    "vitest": "vitest",
    "@playwright/test": "playwright",
    "node:test": "node",
    "@jest/globals": "jest",
}
_IMPORT = re.compile(rf"""(?:from|require\()\s*["']({"|".join(_IMPORTS)})["']""")
_CALLEE = re.compile(
    r"(?:(?P<group>(?:test\.)?describe|suite)|test|it)"
    r"(?:\s*\.(?:only|skip|concurrent|sequential|serial|parallel|fails|failing|fail|fixme))*"
    r"(?:\s*\.(?:(?P<table>each|for)|skipIf|runIf)\s*[(`<].*)?",
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"%[a-zA-Z#$%]|\$[\w.#]+")


def find(sources: Sources, name: str) -> File | None:
    if not (source := sources.parse(name)) or not (runner := _runner(sources, name, source.text)):
        return None
    folder = packages.home(sources, name, "--test" if runner == "node" else runner)
    if folder is None:
        folder = sources.nearest(name, "package.json") or ""
    file = File(name, runner, folder, packages.launch(sources, name, folder, runner), "")
    file.header = opening_comments(source.tree)
    file.cases += _cases(file, source.nodes("call_expression"))
    return file


def _runner(sources: Sources, name: str, text: str) -> str | None:
    if imported := _IMPORT.search(text):
        return _IMPORTS[imported[1]]
    # Playwright's `test` often comes from a file of fixtures.
    takes_page = re.search(r"async \(\{\s*(?:page|request)\b|\btest\.describe\b", text)
    runners = ("playwright",) if takes_page else ("vitest", "jest")
    homes = {runner: home for runner in runners if (home := packages.home(sources, name, runner)) is not None}
    return max(homes, key=lambda runner: len(homes[runner]), default=None)


def _cases(file: File, calls: list[SgNode]) -> Iterator[Case]:
    groups: list[tuple[int, str, str]] = []  # those still open: where each ends, its title, its comments
    headings: dict[int, str] = {}
    test_end = 0
    for call in calls:
        callee = _CALLEE.fullmatch(field_text(call, "function"))
        listed = call.field("arguments")
        if not callee or not listed or (span := call.range()).start.index < test_end:
            continue
        arguments = parts(listed)
        # Without a function, `test.skip(slow, "why")` is a note and no test.
        if len(arguments) < 2 or arguments[-1].kind() == "string" or "function" in arguments[0].kind():
            continue
        groups = [group for group in groups if group[0] > span.start.index]
        title = _title(arguments[0])
        if callee["table"]:
            title = _PLACEHOLDER.sub(HOLE, title)
        about, apart = lines_above(call.parent() or call)
        block = groups[-1][0] if groups else 0
        heading = headings[block] = apart or headings.get(block, "")
        if callee["group"]:
            groups.append((span.end.index, title, f"{heading}\n{about}"))
        else:
            test_end = span.end.index
            section = "\n".join([*(group[2] for group in groups), heading]).strip()
            yield Case(file, (*(group[1] for group in groups), title), about, section, call.text())


def _title(node: SgNode) -> str:
    if node.kind() not in ("string", "template_string"):
        return HOLE
    title = "".join(map(_piece, node.children()[1:-1]))
    return "".join(letter if letter.isprintable() else HOLE for letter in title)


def _piece(node: SgNode) -> str:
    text = node.text()
    if node.kind() == "string_fragment":
        return text
    return text[1] if node.kind() == "escape_sequence" and text[1] in "'\"`\\$" else HOLE
