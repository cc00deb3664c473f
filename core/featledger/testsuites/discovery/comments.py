"""What the comments around a test say."""

from ast_grep_py import SgNode

_BEFORE_A_TEST = ("comment", "line_comment", "block_comment", "attribute_item")


def lines_above(node: SgNode) -> tuple[str, str]:
    """The comments and attributes that touch a node, and those set apart above it, which are a heading."""
    touching: list[str] = []
    apart: list[str] = []
    while (before := node.prev()) and before.kind() in _BEFORE_A_TEST:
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
