"""Reading a node of any language's syntax tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ANYWHERE = ("comment", "line_continuation", "html_comment")
_ABOVE = ("comment", "line_comment", "block_comment", "attribute_item")


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def line_range(node: SgNode) -> range:
    """The lines that it covers, counted from 0."""
    span = node.range()
    return range(span.start.line, span.end.line + 1)


def parts(node: SgNode | None) -> list[SgNode]:
    """The named children, without those that may stand anywhere, as comments do."""
    return [child for child in node.named_children() if child.kind() not in _ANYWHERE] if node else []


def descendants(node: SgNode, *kinds: str) -> list[SgNode]:
    """The nodes of these kinds within a node, itself included, in order."""
    return node.find_all(any=[{"kind": kind} for kind in kinds])


def field_text(node: SgNode, field: str) -> str:
    child = node.field(field)
    return child.text() if child else ""


def lines_above(node: SgNode) -> tuple[str, str]:
    """The comments and attributes that touch a node, and those set apart above it, which are a heading."""
    touching: list[str] = []
    apart: list[str] = []
    while (before := node.prev()) and before.kind() in _ABOVE:
        is_apart = apart or node.range().start.line - before.range().end.line > 1
        (apart if is_apart else touching).insert(0, before.text())
        node = before
    return "\n".join(touching), "\n".join(apart)


def opening_comments(tree: SgNode) -> str:
    comments = []
    for node in tree.children():
        if "comment" not in node.kind():
            break
        comments.append(node.text())
    return "\n".join(comments)
