"""The tests in a file, cut out by indentation. Hundreds of versions are read, too many for a parser."""

import re
from dataclasses import dataclass, field
from functools import cached_property

_OPENING = re.compile(
    r"""(?:(?:async|pub)\s+)*(?:class|def|func|fn)\s+(?P<name>\w+)
    |(?:await\s+)?[xf]?(?:describe|context|suite|it|test)(?:\.(?!step|use|before|after)\w+)*
      (?:\((?:[^()]|\([^()]*\))*+\)(?=\())?\s*[( ]\s*(?P<quote>["'`])(?P<title>(?:\\.|(?!(?P=quote)).)*+)""",
    re.VERBOSE,
)
_SKIP = re.compile(
    r"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)|@(?:unittest\.)?(?:skip|expectedFailure)"
    r"|\.skipTest\(|\bSkipTest\b|\b(?:it|test|describe|suite|this|t)\.(?:skip|todo|fixme|fail|Skip)"
    r"|\bx(?:it|test|describe)\b|\b(?:skip|todo): *true|#\[ignore"
)
_ONLY = re.compile(r"\b(?:it|test|describe)\.only\(")
_TEST_NAME = re.compile(r"test", re.IGNORECASE)
_TEST_ATTRIBUTE = re.compile(r"#\[(?:\w+::)*test\b")
_TOKEN = re.compile(
    r"""(?P<text>"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')|(?:(?<!\S)(?:\#(?!\[)|//)\s.*)|(?P<code>\w+|[^\s,;()])"""
)


@dataclass
class Block:
    indent: int
    path: tuple[str, ...]
    parent: "Block | None"
    is_test: bool = False
    lines: list[str] = field(default_factory=list)  # its own, without those of the blocks inside it

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def skips(self) -> int:
        """The marks that skip it, its own and those of what holds it."""
        code = "\n".join(line for line in self.lines if not line.lstrip().startswith(("# ", "//")))
        return len(_SKIP.findall(code)) + (self.parent.skips if self.parent else 0)

    @cached_property
    def focused(self) -> bool:
        return bool(_ONLY.search(self.text) or (self.parent and self.parent.focused))


@dataclass(frozen=True)
class Outline:
    text: str
    tests: dict[tuple[str, ...], Block]
    has_focus: bool  # `.only` skips all the other tests

    def skips(self, test: Block) -> int:
        return test.skips + (self.has_focus and not test.focused)


def read_outline(data: bytes) -> Outline:
    text = data.decode("utf-8-sig", errors="replace")
    lines = text.splitlines()
    block, tests = Block(-1, (), None), {}
    above: list[str] = []  # decorators and attributes
    in_string = False
    for number, line in enumerate(lines):
        code = line.lstrip()
        indent = len(line) - len(code)
        is_text, in_string = in_string, in_string ^ bool(line.count('"""') % 2)
        if not code or (code.startswith(("# ", "//")) and indent <= block.indent):
            continue
        while block.parent and not is_text and indent + (code[0] in ")]}") <= block.indent:
            block = block.parent
        # A formatter may put a test's title on the line after its call.
        header = code + "".join(lines[number + 1 : number + 2]) if code.endswith("(") else code
        if block.is_test or is_text:
            block.lines.append(line)
        elif opening := _OPENING.match(header):
            block = Block(
                indent, (*block.path, opening["name"] or opening["title"]), block, lines=[*above, line]
            )
            above, block.is_test = [], _is_test(opening, block)
            if block.is_test:
                tests[block.path] = block
        elif above or code.startswith(("@", "#[")):
            above.append(line)
            if code.startswith(("mod ", "pub mod ")) or code.endswith(";"):
                above = []
        else:
            block.lines.append(line)
    return Outline(text, tests, _ONLY.search(text) is not None)


def _is_test(opening: re.Match[str], block: Block) -> bool:
    if opening["name"] is None:
        return not re.search("describe|context|suite", opening.string[: opening.start("quote")])
    named = _TEST_NAME.match(opening["name"]) and not opening[0].startswith("class")
    return bool(named or _TEST_ATTRIBUTE.search("".join(block.lines)))


def substance(text: str) -> list[str]:
    """What is left without comments and the things that a formatter changes."""
    return [
        token["code"] or token["text"][1:-1]
        for token in _TOKEN.finditer(text)
        if token["code"] or token["text"]
    ]
