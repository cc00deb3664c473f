"""What a new version of a test file merely adds to an old one, judged by their syntax trees."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from featledger.source.nodes import descendants, field_text
from featledger.source.trees import language_of, parse_text
from featledger.testsuites.shared_files import decode

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LAYOUT = frozenset({",", ";", "(", ")", "\n", "line_continuation", "empty_statement"})
_WRAPPERS = ("parenthesized_expression", "formal_parameters")
_DIRECTIVE = re.compile(r"go:build|\+build|[oO]utput:|@(?:jest|vitest)-")
_IMPORTS = ("import_statement", "import_from_statement", "import_declaration", "use_declaration")
_DEFINITION = re.compile(
    r"(?:function|class|method)_(?:definition|declaration)|(?:function|mod|struct|const)_item"
)
_CONSTANT = re.compile(r"(?:(?:const|let|var|type) +(\w+)|(\w+) *(?::[^=\n]+)?=(?!=))")
_TEST_CALL = re.compile(r"""((?:it|test|describe|suite)\b[\w.]*)(?:\((?s:.*?)\))??\(\s*(['"`])(.*?)\2""")
_GROUP = re.compile(r"(?:test\.)?describe|suite")
# A runner acts on these names, for the tests around them.
_HOOK = re.compile(
    r"(?i:(?:async)?(?:set_?up|tear_?down).*)|pytest.*|collect_ignore.*|__\w+__|load_tests|run|init|TestMain"
)
_MARK = re.compile(r"(?m)^\s*(?:@.*(?:fixture|skip|xfail|expectedFailure)|#\[ignore)")
_REACHES_OUT = re.compile(
    r"(?<![\w.])setattr\(|sys\.modules|\b(?:os\._exit|os\.Exit|process\.exit|pytest\.exit|globals)\("
    r"|\bfunc (?:init|TestMain)\(|\bpytest_plugins\b|\bpatch\b.*\.start\(\)|scope=.(?:session|package)"
)
_ALTERS_ITS_FILE = re.compile(
    r"\.only\b|\b(?:vi|jest)\.(?:mock|doMock)\(|\bexpect\.extend\(|\bglobal(?:This)?\b"
)


class _Unit(NamedTuple):
    """One statement or definition of a file, a class or a group of tests."""

    node: SgNode
    start: int  # of its attributes, if it has any
    end: int
    identity: tuple[str, ...]  # its sort and its name


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


@lru_cache(maxsize=256)
def says_the_same(name: str, old: bytes, new: bytes) -> bool:
    """Whether two versions differ only in layout and comments."""
    texts = decode(old), decode(new)
    if texts[0] == texts[1]:
        return True
    if name.endswith((".sh", ".bash")):
        lines = [
            [line for line in text.split("\n") if line.strip() and not line.startswith("# ")]
            for text in texts
        ]
        return lines[0] == lines[1] and "<<" not in texts[0]
    trees = [_parse(name, text) for text in texts]
    return bool(trees[0] and trees[1] and _shape(trees[0]) == _shape(trees[1]))


@lru_cache(maxsize=256)
def with_additions(name: str, old: bytes, new: bytes) -> bytes:
    """The old version with the tests that the new one adds, and their imports and helpers.

    It is `new` itself where that only adds tests or reformats.
    """
    if says_the_same(name, old, new):
        return new
    before, after = decode(old), decode(new)
    if name.endswith(".snap"):
        entries = [re.split(r"\n+(?=exports\[)", text.strip()) for text in (before, after)]
        return new if set(entries[0]) <= set(entries[1]) else old
    old_tree, new_tree = _parse(name, before), _parse(name, after)
    if not (old_tree and new_tree):
        return old
    edits = list(_Merger(after, _imported(new_tree)).edits(old_tree, new_tree))
    for edit in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        before = before[: edit.start] + edit.text + before[edit.end :]
    merged = (before.replace("\n", "\r\n") if b"\r\n" in old else before).encode()
    return old if not edits else new if says_the_same(name, merged, new) else merged


def keeps_to_itself(name: str, data: bytes) -> bool:
    """Whether a new file of tests leaves the tests of other files alone."""
    if not language_of(name) or not data.strip():
        return True
    tree = _parse(name, decode(data))
    return tree is not None and not _reaches_out(tree.text(), _imported(tree))


def _parse(name: str, text: str) -> SgNode | None:
    source = parse_text(name, text) if not re.search("[\udc80-\udcff]", text) else None
    return source.tree if source and not source.tree.find(kind="ERROR") else None


def _shape(root: SgNode) -> list[str]:
    shape: list[str] = []
    waiting: list[SgNode | None] = [root]
    while waiting:
        if (node := waiting.pop()) is None:
            shape.append("end")
            continue
        kind = node.kind()
        if kind in _LAYOUT or ("comment" in kind and not _DIRECTIVE.search(node.text())):
            continue
        if kind == "string":
            shape.append(re.sub(r"""(?s)^(\w*)('''|\"\"\"|['"])(.*)\2$""", r"\1'\3", node.text()))
        elif node.is_leaf() or "comment" in kind or "literal" in kind.rpartition("string_")[2][:7]:
            shape.append(f"{kind} {node.text()}")
        elif kind in _WRAPPERS:
            waiting += reversed(node.children())
        else:
            shape.append(kind)
            waiting += [None, *reversed(node.children())]
    return shape


def _names(node: SgNode) -> set[str]:
    return set(re.findall(r"\w+", node.text()))


def _imported(tree: SgNode) -> set[str]:
    statements = (
        node for node in tree.children() if node.kind() in _IMPORTS or "require(" in node.text()[:200]
    )
    return {name for node in statements for name in _names(node)}


def _reaches_out(text: str, imported: set[str]) -> bool:
    patched = re.findall(r"(?m)(?:^|[;{])\s*(\w+)(?:\.\w+)+ *=(?!=)", text)
    return bool(_REACHES_OUT.search(text)) or not imported.isdisjoint(patched)


def _units(body: SgNode) -> list[_Unit]:
    units, start = [], None
    for node in body.named_children():
        if "comment" not in node.kind():
            start = node.range().start.index if start is None else start
            if node.kind() != "attribute_item":
                units.append(_Unit(node, start, node.range().end.index, _identity(node)))
                start = None
    return units


def _identity(node: SgNode) -> tuple[str, ...]:
    text, inner = node.text(), node.field("definition") or node
    if node.kind() in _IMPORTS:
        module = field_text(node, "module_name") or field_text(node, "source").strip("'\"")
        return "import", module or ("" if node.kind() == "import_declaration" else text)
    if _DEFINITION.fullmatch(inner.kind()):
        return "name", field_text(inner, "name")
    if call := _TEST_CALL.match(text):
        return "group" if _GROUP.match(call[1]) else "test", call[3]
    if constant := _CONSTANT.match(text):
        return "name", constant[1] or constant[2]
    return "other", *_shape(node)


def _body(unit: _Unit) -> SgNode | None:
    """What a class, a module or a group of tests holds."""
    inner = unit.node.field("definition") or unit.node
    if inner.kind() in ("class_definition", "mod_item"):
        return inner.field("body")
    return next(iter(descendants(inner, "statement_block")), None) if unit.identity[0] == "group" else None


class _Merger(NamedTuple):
    text: str  # of the new version
    imported: set[str]

    def edits(self, old: SgNode, new: SgNode) -> Iterator[_Edit]:
        """What puts the additions of the body `new` into the body `old`."""
        olds, news, taken = _units(old), _units(new), _names(old)
        if not olds:
            return
        known = {unit.identity for unit in olds}
        waiting, place = list(olds), None
        for at, unit in enumerate(news):
            if same := next((each for each in waiting if each.identity == unit.identity), None):
                waiting.remove(same)
                place = same.end
                yield from self._within(same, unit, taken)
            elif unit.identity not in known and self._is_addition(unit, taken):
                if place is not None:
                    yield _Edit(place, place, self.text[news[at - 1].end : unit.end])
                elif news[at + 1 :]:
                    yield _Edit(olds[0].start, olds[0].start, self.text[unit.start : news[at + 1].start])

    def _within(self, old: _Unit, new: _Unit, taken: set[str]) -> Iterator[_Edit]:
        if (before := _body(old)) and (after := _body(new)):
            yield from self.edits(before, after)
        elif old.identity[0] == "import":
            had, has = _names(old.node), _names(new.node)
            if had < has and taken.isdisjoint(has - had) and not {"as", "_"} & (has - had):
                yield _Edit(old.start, old.end, new.node.text())

    def _is_addition(self, unit: _Unit, taken: set[str]) -> bool:
        sort, text = unit.identity[0], self.text[unit.start : unit.end]
        if sort == "other" or _MARK.search(text) or _ALTERS_ITS_FILE.search(text):
            return False
        if sort == "import":
            bound = re.sub(r"""from \S+|\w+ as |['"].*['"]|\w+::|\b(?:import|use|type)\b""", "", text)
            names = re.findall(r"\w+", bound)
            is_go = unit.node.kind() == "import_declaration"
            return "*" not in bound and bool(names or is_go) and taken.isdisjoint(names)
        if sort == "name" and (unit.identity[1] in taken or _HOOK.fullmatch(unit.identity[1])):
            return False
        return not _reaches_out(text, self.imported)
