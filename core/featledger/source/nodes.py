"""Reading a node of any language's syntax tree."""

from ast_grep_py import SgNode


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def parts(node: SgNode | None) -> list[SgNode]:
    """The named children, without comments."""
    return [child for child in node.named_children() if child.kind() != "comment"] if node else []


def field_text(node: SgNode, field: str) -> str:
    child = node.field(field)
    return child.text() if child else ""
