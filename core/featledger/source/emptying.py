"""Emptying functions, so that they do nothing and return nothing.

A function gets a return before its first statement, and keeps the rest. So its imports stay used, its types
are inferred as before and a generator stays one: the code still compiles. It returns rather than raises, so
that a test which calls it and asserts nothing still passes. Only Rust has types without an empty value.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from featledger.source.functions import KINDS, functions, name_of, statements
from featledger.source.loading import needed_to_load
from featledger.source.nodes import field_text, line_of, line_range
from featledger.source.trees import Source, language_of, parse_text

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_Insertion = tuple[int, str]
_RUST_EMPTY = {
    r"(?:\(\))?": "()",
    r"[iu](?:\d+|size)": "0",
    r"f(?:32|64)": "0.0",
    r"bool": "false",
    r"&(?:'\w+ )?str": '""',
    r"&(?:'\w+ )?\[[^;]*\]": "&[]",
    r"Option<.*>": "None",
    r"String": "String::new()",
    r"Vec<.*>": "Vec::new()",
    r"(?:std::collections::)?(?:Hash|BTree)(?:Map|Set)<.*>": "Default::default()",
}


def empty_functions(
    files: Mapping[str, bytes], changed: Mapping[str, Sequence[range]], names: Collection[str] = ()
) -> dict[str, bytes]:
    """The files that differ once the functions with these lines (from 1) or these names are emptied."""
    encodings = {name: _encoding(data) for name, data in files.items() if language_of(name) in KINDS}
    parsed = (parse_text(name, files[name].decode(encoding)) for name, encoding in encodings.items())
    sources = list(filter(None, parsed))
    is_needed = needed_to_load(sources)
    emptied = {}
    for source in sources:
        own = _own_functions(source, changed.get(source.name, ()), names)
        insertions = [each for node in own if not is_needed(node) for each in _early_return(source, node)]
        text = source.text
        for at, inserted in sorted(insertions, reverse=True):
            text = text[:at] + inserted + text[at:]
        if insertions:
            emptied[source.name] = text.encode(encodings[source.name])
    return emptied


def _encoding(data: bytes) -> str:
    """One that gives the same bytes back."""
    try:
        return "utf-8-sig" if data.decode().startswith("\ufeff") else "utf-8"
    except UnicodeDecodeError:
        return "latin-1"


def _own_functions(source: Source, changed: Sequence[range], names: Collection[str]) -> list[SgNode]:
    """A line belongs to the innermost function around it, and to every function that starts on it."""
    found = functions(source)
    innermost = {line + 1: _start(node) for node in found for line in line_range(node)}
    filled = {number for number, text in enumerate(source.text.split("\n"), 1) if text.strip()}
    written = {line for lines in changed for line in lines} & filled
    starts = {innermost.get(line) for line in written}
    return [
        node for node in found if _start(node) in starts or line_of(node) in written or name_of(node) in names
    ]


def _early_return(source: Source, function: SgNode) -> Iterator[_Insertion]:
    body, language = function.field("body"), language_of(source.name)
    if body is None or not (statements(body) or function.kind() == "arrow_function"):
        return
    if language == "python":
        yield from _python(source.text, function, body)
    elif language == "go":
        yield from _go(function, body)
    elif language == "rust":
        value = _rust_value(" ".join(field_text(function, "return_type").split()))
        first = next((each for each in statements(body) if each.kind() != "inner_attribute_item"), None)
        if first:
            yield _start(first), f"if true {{ {f'return {value}' if value else 'unimplemented!()'}; }} "
    else:
        yield from _javascript(function, body, typed=language != "javascript")


def _python(text: str, function: SgNode, body: SgNode) -> Iterator[_Insertion]:
    first, *rest = statements(body)
    if [each.kind() for each in first.named_children()] == ["string"] and first.kind() != "return_statement":
        if not rest:
            return
        first = rest[0]  # a docstring may be the program's help
    holder = function.parent()
    decorators = holder.text()[: _start(function) - _start(holder)] if holder else ""
    manages = holder and holder.kind() == "decorated_definition" and "contextmanager" in decorators
    before = text[text.rfind("\n", 0, _start(first)) + 1 : _start(first)]
    yield (
        _start(first),
        ("yield; return" if manages else "return") + ("; " if before.strip() else f"\n{before}"),
    )


def _go(function: SgNode, body: SgNode) -> Iterator[_Insertion]:
    """Results get the blank name, so that a bare return gives their zero values."""
    result = function.field("result")
    if result and result.kind() != "parameter_list":
        yield from ((_start(result), "(_ "), (_end(result), ")"))
    elif result:
        yield from ((_start(each), "_ ") for each in statements(result) if not each.field("name"))
    yield _start(body) + 1, " if true { return }; "


def _rust_value(returned: str) -> str | None:
    if result := re.fullmatch(r"(?:\w+::)*Result(?:<(\(\)|[^,<]+(?:<[^<>]*>)?)(?:,.*)?>)?", returned):
        value = _rust_value(result[1] or "")
        return value and f"Ok({value})"
    return next((value for kind, value in _RUST_EMPTY.items() if re.fullmatch(kind, returned)), None)


def _javascript(function: SgNode, body: SgNode, typed: bool) -> Iterator[_Insertion]:
    always, nothing = ("(true as boolean)", "undefined as never") if typed else ("(true)", "undefined")
    # A handler that never answers would hold the check until its time is up.
    if re.match(r"\(\s*_?req(?:uest)?\b[^,]*,\s*res\b", field_text(function, "parameters")):
        nothing = "(res as any).end() as never" if typed else "res.end()"
    if body.kind() != "statement_block":
        yield from ((_start(body), f"{always} ? {nothing} : ("), (_end(body), ")"))
        return
    found = statements(body)
    # Directives and the call of `super` have to come first.
    opening = [at for at, each in enumerate(found, 1) if re.match(r"""super\s*\(|["']use """, each.text())]
    if rest := found[max(opening, default=0) :]:
        is_setter = any(child.kind() == "set" for child in function.children())
        if name_of(function) != "constructor" or not typed:  # TypeScript wants every field assigned
            yield _start(rest[0]), f"if {always} return{'' if is_setter else f' {nothing}'}; "


def _start(node: SgNode) -> int:
    return node.range().start.index


def _end(node: SgNode) -> int:
    return node.range().end.index
