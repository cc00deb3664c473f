"""The tests inside a Rust file, which is otherwise product: cutting them out, and swapping them.

The part is Rust itself. It has the items that only a test build has, each in its inline module, and one
function for each example in the documentation, which holds that example as a string.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, groupby, pairwise, repeat
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from featledger.source.nodes import field_text
from featledger.source.paths import is_within, resolve
from featledger.source.trees import parse_text

if TYPE_CHECKING:
    from ast_grep_py import SgNode

DOCTESTS = "doctests"  # the entry in use where a command runs the examples

_TEST = re.compile(r"#\[\s*(?:cfg\((?:all\((?:[^\]]*,\s*)?)?test\b|(?:\w+::)*(?:rs)?test\b)")
_MAY_HOLD_TESTS = re.compile(rf"{_TEST.pattern}|//[/!]|/\*[*!]|\bdoc\s*=")
_LINE_DOC = re.compile(r"//(?:!|/(?!/))")
_INNER = re.compile(r"//!|/\*!|#!\[")
_WHOLE_EXAMPLE = re.compile(
    r"(?s)/\*[*!].*(?:```|~~~)|#!?\[(?:cfg_attr\(.*?)?doc\s*=.*(?:```|~~~|include_str!)"
)
# In the lines of a comment: a fenced block, or an indented one.
_EXAMPLE = re.compile(
    r"(?m)//[/!] *(`{3,}|~{3,}).*(?:\n.*)*?(?:\n[ \t]*//[/!] *\1+ *$|\Z)"
    r"|//[/!] {5}.*(?:(?:\n[ \t]*//[/!] *)*\n[ \t]*//[/!] {5}.*)*"
)
_IN_PART = re.compile(r'(?ms)^fn doctest_\d+_of_(\w+)\(\) \{ r(#+)"\n(.*?)\n"\2 \}$')
_NO_DOCTESTS = re.compile(r"--(?:lib|bins?|tests?|examples?|bench(?:es)?|all-targets)|nextest")
_INCLUDED = re.compile(rb'doc\s*=\s*include_str!\(\s*"([^"]+)"')


class _Span(NamedTuple):
    start: int
    end: int


class _Tests:
    """Where a file has its tests. A module is named by its path, and an owner by its path in one word."""

    def __init__(self, name: str, text: str) -> None:
        self.text = text
        self.items: dict[tuple[str, ...], list[_Span]] = defaultdict(list)
        self.module_ends: dict[tuple[str, ...], int] = {}
        self.examples: dict[str, list[_Span]] = defaultdict(list)
        self.doc_ends = {"crate_docs": 0}  # where each owner can take another example
        if source := parse_text(name, text):
            self._read(source.tree, ())

    def _read(self, body: SgNode, path: tuple[str, ...]) -> None:
        inner = [node for node in body.named_children() if _INNER.match(node.text())]
        self._read_docs("__".join((*path, "crate_docs")), inner)
        above: list[SgNode] = []
        for node in body.named_children():
            if node.kind() == "attribute_item" or "comment" in node.kind():
                above += [] if _INNER.match(node.text()) else [node]
            elif node.kind() != "inner_attribute_item":
                self._read_item(node, above, path)
                above = []

    def _read_item(self, node: SgNode, above: Sequence[SgNode], path: tuple[str, ...]) -> None:
        attributes = [each for each in above if each.kind() == "attribute_item"]
        start = _span((*attributes, node)[0]).start
        if any(_TEST.match(each.text()) for each in attributes):
            if not path or path in self.module_ends:
                self.items[path].append(_Span(start, _span(node).end))
            return
        words = re.findall(r"\w+", field_text(node, "name") or _unnamed(node))
        own = (*path, "_".join(words) or node.kind())
        self.doc_ends.setdefault("__".join(own), start)
        self._read_docs("__".join(own), above)
        if (body := node.field("body")) and node.kind() != "function_item":
            if node.kind() == "mod_item":
                self.module_ends[own] = _span(body).end - 1
            self._read(body, own)

    def _read_docs(self, owner: str, nodes: Sequence[SgNode]) -> None:
        for are_lines, group in groupby(nodes, lambda node: bool(_LINE_DOC.match(node.text()))):
            run = list(group)
            if are_lines:
                start, end = _span(run[0]).start, _span(run[-1]).end
                found = _EXAMPLE.finditer(self.text, start, start + len(self.text[start:end].rstrip("\n")))
                spans = [_Span(*each.span()) for each in found]
            else:
                spans = [_span(node) for node in run if _WHOLE_EXAMPLE.match(node.text())]
            if spans:
                self.examples[owner] += spans

    def texts(self, spans: Sequence[_Span]) -> list[str]:
        return [self.text[start:end] for start, end in spans]

    def indent_at(self, index: int) -> str:
        line = self.text[self.text.rfind("\n", 0, index) + 1 : index]
        return line[: len(line) - len(line.lstrip())]


def _span(node: SgNode) -> _Span:
    return _Span(node.range().start.index, node.range().end.index)


def _unnamed(node: SgNode) -> str:
    """What stands for the name of an `impl`."""
    return f"{field_text(node, 'trait')} {field_text(node, 'type')}" if node.kind() == "impl_item" else ""


def cut(name: str, text: str, entries: Collection[str]) -> str:
    if not (_MAY_HOLD_TESTS if DOCTESTS in entries else _TEST).search(text):
        return ""
    tests = _Tests(name, text)
    parts = [_in_module(path, tests.texts(spans)) for path, spans in sorted(tests.items.items())]
    for owner, spans in sorted(tests.examples.items()) if DOCTESTS in entries else ():
        for number, example in enumerate(tests.texts(spans), 1):
            fence = "#" * (1 + max(map(len, re.findall(r'"(#*)', example)), default=0))
            lines = re.sub(r"\n[ \t]+(?=//[/!])", "\n", example)
            parts.append(f'fn doctest_{number}_of_{owner}() {{ r{fence}"\n{lines}\n"{fence} }}\n')
    return "\n".join(parts)


def _in_module(path: Sequence[str], items: Sequence[str]) -> str:
    inside = "\n".join(f"{'    ' * len(path)}{item}\n" for item in items)
    return "".join(f"mod {name} {{\n" for name in path) + inside + "}\n" * len(path)


def run_by(
    words: Sequence[str], folder: str, names: Collection[str], read: Callable[[str], bytes | None]
) -> tuple[list[str], list[str]]:
    """The files that may hold the tests of a `cargo test`, and the entries that it uses of them."""
    chosen = {name for flag, name in pairwise(words) if flag == "--test"}
    here = [
        PurePosixPath(name) for name in names if name.endswith((".rs", ".toml")) and is_within(name, folder)
    ]
    sources = [path for path in here if path.suffix == ".rs" and (not chosen or _target(path) in chosen)]
    found = [str(path) for path in (*sources, *(path for path in here if path.name == "Cargo.toml"))]
    if any(map(_NO_DOCTESTS.fullmatch, words)):
        return found, []
    for path in sources:
        guides = (
            resolve(str(path.parent), os.fsdecode(each)) for each in _INCLUDED.findall(read(str(path)) or b"")
        )
        found += [name for name in guides if name in names and re.search(rb"```|~~~", read(name) or b"")]
    return found, [DOCTESTS]


def _target(path: PurePosixPath) -> str:
    return path.parent.name if path.stem in ("main", "mod") else path.stem


def swap(name: str, text: str, own: str, other: str) -> str:
    """Examples and inline modules of which `other` says nothing stay, since they can only add tests."""
    tests, wanted = _Tests(name, text), _Tests(name, _IN_PART.sub("", other))
    edits = [(span, "") for span in tests.items[()]]
    last = [_in_module((), wanted.texts(wanted.items.pop((), [])))]
    for path, spans in wanted.items.items():
        if path in tests.module_ends:
            edits += _replacing(tests, tests.items[path], wanted.texts(spans), tests.module_ends[path])
        else:
            last.append(_in_module(path, wanted.texts(spans)))
    for owner, group in groupby(_IN_PART.findall(other), lambda found: str(found[0])):
        examples = [example for _, _, example in group]
        if owner in tests.doc_ends:
            at = tests.doc_ends[owner]
            spans = tests.examples[owner]
            indent = tests.indent_at(spans[0].start if spans else at)
            examples = [re.sub(r"\n(?=//[/!])", f"\n{indent}", each) for each in examples]
            edits += _replacing(tests, spans[: len(examples)], examples, at)
        else:
            docs = re.sub(r"(?m)^//!", "///", "\n".join(examples)).replace("/*!", "/**").replace("#![", "#[")
            last.append(f"{docs}\n#[cfg(doctest)]\nmod {owner} {{}}\n")
    for (start, end), new in sorted(edits, key=lambda edit: edit[0])[::-1]:
        text = text[:start] + new + text[end:]
    return "\n\n".join(filter(None, (each.strip("\n") for each in (text, *last)))) + "\n"


def _replacing(
    tests: _Tests, spans: Sequence[_Span], texts: Sequence[str], at: int
) -> Iterator[tuple[_Span, str]]:
    """Puts each text in the place of a span. Those left over follow the last span, or else go in `at`."""
    yield from zip(spans, chain(texts, repeat("")), strict=False)
    if more := texts[len(spans) :]:
        if spans:
            joint = f"\n{tests.indent_at(spans[-1].start)}"
            yield _Span(spans[-1].end, spans[-1].end), "".join(joint + each for each in more)
        else:
            yield _Span(at, at), "".join(f"{each}\n{tests.indent_at(at)}" for each in more)
