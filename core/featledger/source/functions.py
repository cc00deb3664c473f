"""The functions in a syntax tree of Python, JavaScript, TypeScript, Go or Rust."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from featledger.source.nodes import field_text, lines_above
from featledger.source.trees import Source, language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_JAVASCRIPT = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "generator_function",
    "arrow_function",
    "method_definition",
)
KINDS = {
    "python": ("function_definition",),
    "go": ("function_declaration", "method_declaration", "func_literal"),
    "rust": ("function_item",),
    **dict.fromkeys(("javascript", "typescript", "tsx"), _JAVASCRIPT),
}
_ALL_KINDS = {kind for kinds in KINDS.values() for kind in kinds}
_HOLDERS = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
    "assignment_expression": "left",
}
_TEST_ATTRIBUTE = re.compile(r"#\[(?:(?:\w+::)*(?:rs)?test\b|cfg\((?:all\()?test\b)")


def functions(source: Source) -> list[SgNode]:
    """The functions that have a body, outer ones first. Rust's inline tests are left out."""
    kinds = KINDS.get(language_of(source.name) or "")
    found = [node for node in source.nodes(*kinds) if node.field("body")] if kinds else []
    return [node for node in found if node.kind() != "function_item" or not in_rust_test(node)]


def in_rust_test(node: SgNode) -> bool:
    items = (each for each in (node, *node.ancestors()) if each.kind() in ("function_item", "mod_item"))
    return any(_TEST_ATTRIBUTE.search("\n".join(lines_above(each))) for each in items)


def name_of(function: SgNode) -> str:
    """Its own name, or that of the variable or property that holds it. Empty for a callback."""
    holder = function.parent()
    held_as = field_text(holder, _HOLDERS[holder.kind()]) if holder and holder.kind() in _HOLDERS else ""
    return field_text(function, "name") or held_as.rpartition(".")[2]


def functions_around(node: SgNode) -> list[SgNode]:
    """The functions that hold a node, innermost first."""
    return [each for each in node.ancestors() if each.kind() in _ALL_KINDS]


def statements(block: SgNode | None) -> list[SgNode]:
    """What a block holds, without comments."""
    found = [each for each in block.named_children() if "comment" not in each.kind()] if block else []
    return statements(found[0]) if found and found[0].kind() == "statement_list" else found
