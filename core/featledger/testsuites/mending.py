"""Whether a mended test still expects what it did, judged by the two syntax trees.

All must stay as it was, but for how elements are found, the addresses that are asked, waits, imports, and
added clicks or entries. The words by which an expected element is found are an expectation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from featledger.source.nodes import field_text
from featledger.source.trees import parse_text
from featledger.testsuites.additions import says_the_same
from featledger.testsuites.shared_files import decode

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CALLS = ("call", "call_expression")
_STRINGS = ("string", "template_string", "regex")
_FINDS = re.compile(r"getBy\w+|get_by_\w+|(?:frame_?)?[lL]ocator|find_elements?|query_?[sS]elector")
_NARROWS = re.compile(r"first|last|nth|filter")
_ACTS = re.compile(
    r"(?:dbl)?click|fill|press\w*|type|(?:un)?check|hover|focus|tap|select_?[oO]ption|send_keys|scroll\w+"
)
_WAITS = re.compile(r"wait_?[fF]or(?!_?[fF]unction)\w*|sleep")
_ASKS = re.compile(r"goto|fetch|get|post|put|patch|delete|request|urlopen|Request")
_ASSERTS = re.compile(r"(?:await )?(?:self\.)?(?:expect|assert)")
_BY_WORDS = re.compile(r"getBy(?:Text|Title|AltText)|get_by_(?:text|title|alt_text)")
_NAMES_WORDS = re.compile(r"(?:name|has_?(?:[nN]ot_?)?[tT]ext)\s*[:=]")
_SELECTS_WORDS = re.compile(r"\btext(?:-\w+)?[=(]|:contains\(")
_CONTROLS = re.compile(r"\b(?:expect|assert\w*|route|evaluate|exit)\b|=>|\blambda\b|\bfunction\b")


def expects_the_same(name: str, old: bytes, new: bytes) -> bool:
    if says_the_same(name, old, new):
        return True
    trees = [parse_text(name, decode(data)) for data in (old, new)]
    if not (trees[0] and trees[1]):
        return False
    before, after = _Outline(trees[0].tree), _Outline(trees[1].tree)
    later = iter(after.actions)
    return before.tokens == after.tokens and all(action in later for action in before.actions)


class _Outline:
    """A test without what a mend may change."""

    def __init__(self, tree: SgNode) -> None:
        asserted = (each.text() for each in _nodes(tree) if _is_assertion(each))
        self._asserted = set(re.findall(r"\w+", " ".join(asserted)))
        self.actions: list[tuple[int, list[str]]] = []  # each with its place among the tokens
        self.tokens: list[str] = []
        for token in self._read(tree, expected=False):
            self.tokens.append(token)

    def _read(self, node: SgNode, expected: bool) -> Iterator[str]:
        kind = node.kind()
        if "comment" in kind or kind in (",", ";") or self._is_harmless_import(node):
            return
        if kind == "expression_statement" and (step := _step(node)):
            if _ACTS.fullmatch(_method(step)):
                given = [each.text() for each in _arguments(step)][_is_on_page(step) :]
                self.actions.append((len(self.tokens), [_method(step), *given]))
            return
        target = field_text(node, "name" if kind == "variable_declarator" else "left")
        is_binding = kind in ("variable_declarator", "assignment")
        expected = expected or _is_assertion(node) or (is_binding and target in self._asserted)
        if _is_locator(node):
            yield "locator"
            yield from _words(node) if expected else ()
        elif kind in _STRINGS:
            yield "address" if _is_address(node) else _unquoted(node)
        elif node.is_leaf():
            yield node.text()
        else:
            yield kind
            for child in node.children():
                yield from self._read(child, expected)
            yield "end"

    def _is_harmless_import(self, node: SgNode) -> bool:
        """Another source for a name that an assertion uses, such as `expect`, could change its meaning."""
        is_import = node.kind() in ("import_statement", "import_from_statement")
        return is_import and self._asserted.isdisjoint(re.findall(r"\w+|\*", node.text())[1:])


def _nodes(node: SgNode) -> Iterator[SgNode]:
    yield node
    for child in node.children():
        yield from _nodes(child)


def _is_assertion(node: SgNode) -> bool:
    return node.kind() in ("expression_statement", "assert_statement") and bool(_ASSERTS.match(node.text()))


def _method(call: SgNode) -> str:
    return field_text(call, "function").rpartition(".")[2].strip()


def _receiver(call: SgNode) -> SgNode | None:
    function = call.field("function")
    return function.field("object") if function else None


def _arguments(call: SgNode) -> list[SgNode]:
    arguments = call.field("arguments")
    return list(arguments.named_children()) if arguments else []


def _step(statement: SgNode) -> SgNode | None:
    """The call of a statement that only waits, or acts on an element."""
    node = statement.named_children()[0]
    node = node.named_children()[0] if "await" in node.kind() and node.named_children() else node
    is_step = node.kind() in _CALLS and any(each.fullmatch(_method(node)) for each in (_ACTS, _WAITS))
    # A bare `check(...)` is a test's own helper.
    return node if is_step and _receiver(node) and not _CONTROLS.search(node.text()) else None


def _is_on_page(call: SgNode) -> bool:
    """Whether its first argument is a selector, as in `page.click("#save")`."""
    receiver = _receiver(call)
    return receiver is not None and receiver.text() == "page"


def _is_locator(node: SgNode | None) -> bool:
    if node is None or node.kind() not in _CALLS:
        return False
    method = _method(node)
    return bool(_FINDS.fullmatch(method) or (_NARROWS.fullmatch(method) and _is_locator(_receiver(node))))


def _words(locator: SgNode) -> list[str]:
    """The texts that a locator asks an element to show, however they are written."""
    found: list[str] = []
    for node in _nodes(locator):
        if node.kind() in _CALLS and _BY_WORDS.fullmatch(_method(node)):
            found += map(_unquoted, _arguments(node)[:1])
        elif node.kind() in ("pair", "keyword_argument") and _NAMES_WORDS.match(node.text()):
            found.append(_unquoted(node.named_children()[-1]))
        elif node.kind() in _STRINGS and _SELECTS_WORDS.search(node.text()):
            found.append(_unquoted(node))
    return sorted(found)


def _is_address(string: SgNode) -> bool:
    """Whether it is a path in the first argument of a request."""
    call = next((each for each in string.ancestors() if each.kind() in _CALLS), None)
    if not (
        call and _ASKS.fullmatch(_method(call)) and re.match(r"""\w?["'`](?:\$?\{.*?\})?/""", string.text())
    ):
        return False
    return string.range().end.index <= _arguments(call)[0].range().end.index if _arguments(call) else False


def _unquoted(node: SgNode) -> str:
    return re.sub(r"""(?s)^['"](.*)['"]$""", r"'\1'", node.text())
