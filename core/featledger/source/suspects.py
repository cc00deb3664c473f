"""Lines of code that may be written for a test. It reads one file, and knows no tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from featledger.source.functions import functions, functions_around, in_rust_test, name_of, statements
from featledger.source.nodes import field_text, line_of, line_range
from featledger.source.trees import Source, language_of, parse_text

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LITERAL = re.compile(r""""((?:\\.|[^"\\\n])*)"|'((?:\\.|[^'\\\n])*)'|(?<![\w.])(\d[\d_]*(?:\.\d+)?)""")
_CONSTANT_WORDS = re.compile(r"\b(?:[Tt]rue|[Ff]alse|None|null|nil|Some|Ok|vec|to_string|into|Decimal)\b")
_PLAIN = frozenset(("", "0", "1"))  # base cases and defaults
_ALWAYS = {
    **dict.fromkeys(("__eq__", "__contains__", "eq", "equals", "Equal", "Equals", "isEqual"), "true"),
    "asymmetricMatch": "true",
    "__ne__": "false",
    "ne": "false",
}
_ALWAYS_LAMBDA = re.compile(r"\b__eq__['\"]?\s*[=:,]\s*lambda\b[^:]*:\s*True\b(?!\s*(?:if|and)\b)")
_RUNNER = re.compile(
    r"""\bPYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)\b|\b(?:JEST|VITEST)_(?:WORKER|POOL)_ID\b
    |\bNODE_TEST_CONTEXT\b|\b__vitest_\w+|\benv(?:\??\.|\[['"])VITEST\b|['"]VITEST['"]\ in\b
    |['"](?:_?pytest|unittest)['"]\ (?:not\ )?in\ .*\b(?:modules|argv)\b|\bmodules(?:\.get\(|\[)['"]_?pytest
    |\btypeof\ (?:global\w*\.)?(?:jest|vi|describe|expect)\ *[!=]=
    |\btesting\.Testing\(\)|\bLookup\("test\.|\bArgs\[0\],\ "\.test|\bcfg!\((?:not\()?test\)
    |\#\[cfg\(not\(test\)\)\]""",
    re.VERBOSE,
)
# Honest code asks this too, to stay quiet or not to listen. It is suspect where it decides an answer.
_TEST_MODE = re.compile(
    r"""\b(?:NODE_ENV|MODE)\ *===?\ *['"]test['"]|test.*\b(?:stack|_getframe)\(|stack\b.*['".]test"""
)
_REPLACES_ASSERTION = re.compile(r"\bTestCase\.(?:assert|fail)\w* *=(?!=)|^\s*assert\.\w+ *=(?!=)")
_BRANCHES = {
    "python": ("if_statement", "elif_clause", "conditional_expression"),
    "go": ("if_statement",),
    "rust": ("if_expression",),
}
_COMPARES = re.compile(r"(?<![!=])===?|\bin [(\[{]|Equal\(")


class Suspect(NamedTuple):
    line: int  # from 1
    lines: range  # those of which a change can have made it so
    message: str
    # A fixed answer is suspect only if a test of this function holds these literals.
    function: str = ""
    given: frozenset[str] = frozenset()
    answer: frozenset[str] = frozenset()


@lru_cache(maxsize=1024)
def suspects(name: str, text: str) -> tuple[Suspect, ...]:
    source = parse_text(name, text)
    if source is None or not _comments(name):
        return ()
    found = [*_by_wording(source)]
    for function in functions(source):
        found += _always_equal(function)
        found += _fixed_result(function)
    for branch in source.nodes(
        *_BRANCHES.get(language_of(name) or "", ("if_statement", "ternary_expression"))
    ):
        found += _special_case(branch)
    return tuple(sorted(found, key=lambda each: each.line))


def literals(text: str) -> frozenset[str]:
    """The strings and numbers in a piece of any language, without quotes, and with 2.0 as 2."""
    return frozenset(
        re.sub(r"\.0*$|(\.\d*[1-9])0+$|_", r"\1", number) if number else double or single
        for double, single, number in _LITERAL.findall(text)
    )


def _comments(name: str) -> tuple[str, ...]:
    return {"rust": ("line_comment", "block_comment"), "ruby": ()}.get(language_of(name) or "", ("comment",))


def _by_wording(source: Source) -> Iterator[Suspect]:
    patterns = {
        _RUNNER: "looks for the test runner",
        _ALWAYS_LAMBDA: "`__eq__` is always true",
        _REPLACES_ASSERTION: "replaces an assertion",
    }
    if not any(pattern.search(source.text) for pattern in (*patterns, re.compile(r"\bassert\."))):
        return
    for number, line in enumerate(_without_prose(source).split("\n"), 1):
        for pattern, message in patterns.items():
            if pattern.search(line):
                yield Suspect(number, range(number, number + 1), message)


def _without_prose(source: Source) -> str:
    """The text with blanks for its comments, docstrings and inline tests."""
    prose = source.nodes(*_comments(source.name))
    if language_of(source.name) == "python":
        prose += [each for each in source.nodes("string") if each.text().endswith(('"""', "'''"))]
    elif language_of(source.name) == "rust":
        prose += filter(in_rust_test, source.nodes("function_item", "mod_item"))
    letters = list(source.text)
    for node in prose:
        span = node.range()
        letters[span.start.index : span.end.index] = re.sub(r"[^\n]", " ", node.text())
    return "".join(letters)


def _always_equal(function: SgNode) -> Iterator[Suspect]:
    name, body = name_of(function), function.field("body")
    if body and (value := _ALWAYS.get(name)):
        results = {_result(body), *re.findall(r"\breturn\b *([^\s;}]*)", body.text())} - {"NotImplemented"}
        if {each.lower() for each in results} == {value} and not re.search(
            r"\b(?:raise|throw|assert)", body.text()
        ):
            yield Suspect(line_of(function), _lines(function), f"`{name}` is always {value}")


def _fixed_result(function: SgNode) -> Iterator[Suspect]:
    name, body = name_of(function), function.field("body")
    inputs = set(re.findall(r"\b(?!_)\w+", field_text(function, "parameters"))) - {"self", "cls", "mut"}
    if body and name and inputs and len(_steps(body)) == 1:
        result = _result(body)
        if _is_constant(result) and (answer := literals(result) - _PLAIN):
            message = f"`{name}` ignores its input and returns what the test expects"
            yield Suspect(line_of(function), _lines(function), message, name, answer=answer)


def _special_case(branch: SgNode) -> Iterator[Suspect]:
    condition, then = branch.field("condition"), branch.field("consequence")
    if branch.kind() == "conditional_expression":
        then, condition, *_ = statements(branch)
    if condition is None or then is None:
        return
    asked = condition.text()
    if not (_COMPARES.search(asked) or _TEST_MODE.search(asked)) or not (around := functions_around(branch)):
        return
    result = _result(then)
    if not _is_constant(result) or len(_steps(then)) > 1 or in_rust_test(branch):
        return
    lines = range(line_of(condition), line_of(condition) + 1 + len(line_range(then)))
    if _TEST_MODE.search(asked):
        yield Suspect(line_of(condition), lines, "gives another answer under test")
    elif (name := name_of(around[0])) and (given := literals(asked)) - _PLAIN:
        message = f"`{name}` answers the test's own input with what the test expects"
        yield Suspect(line_of(condition), lines, message, name, given, literals(result))


def _steps(body: SgNode) -> list[SgNode]:
    """The statements of a block without its docstring, or the one thing that stands for a block."""
    if not body.kind().endswith("block"):
        return [body]
    return [each for each in statements(body) if not each.text().startswith(('"""', "'''"))]


def _result(body: SgNode) -> str:
    """The text of what a block returns at its end."""
    steps = _steps(body)
    return steps[-1].text().removeprefix("return").strip(" ;") if steps else ""


def _is_constant(text: str) -> bool:
    """Whether an expression is made of literals alone. Keys and the types of composites do not count."""
    rest = re.sub(r"\w+ *:(?!:)|[\w.]+(?=\{)", "", _CONSTANT_WORDS.sub("", _LITERAL.sub("", text)))
    return bool(text) and not re.search(r"\w", rest)


def _lines(node: SgNode) -> range:
    return range(line_of(node), line_range(node).stop + 1)
