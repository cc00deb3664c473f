"""What any definition says of itself: where it is, the comment above it, and the names in its body."""

import re

from ast_grep_py import SgNode

from featledger.source.nodes import descendants

_NAMES = {
    "python": ("identifier",),
    "ruby": ("identifier", "constant"),
    "javascript": ("identifier", "property_identifier", "shorthand_property_identifier"),
}
_DIRECTIVE = re.compile(
    r"@|:\w+:|(?:TODO|FIXME|GET|POST|PUT|PATCH|DELETE|rubocop|eslint|frozen_string_literal|noqa)\b"
)


def names_in(node: SgNode, language: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.text() for name in descendants(node, *_NAMES[language])))


def comment_above(node: SgNode) -> str:
    """The first sentence of the comment that touches a definition."""
    lines: list[str] = []
    # A comment on a body's first statement lies outside the body.
    above = node.prev() or (parent.prev() if (parent := node.parent()) else None)
    while above and above.kind() in ("comment", "decorator"):
        if above.range().end.line + 1 < node.range().start.line:
            break
        if above.kind() == "comment":
            lines[:0] = above.text().splitlines()
        node, above = above, above.prev()
    return summary_of("\n".join(line.strip(" \t#/*") for line in lines))


def summary_of(text: str) -> str:
    """The first sentence that is prose."""
    words: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if line and not _DIRECTIVE.match(line):
            words += line.split()
        elif words:
            break
    return first_sentence(" ".join(words))


def first_sentence(text: str) -> str:
    return re.split(r"(?<=[.!?]) ", " ".join(text.split()), maxsplit=1)[0]
