"""Jira's document format (ADF), to Markdown and from our messages."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from featledger.trackers.tracker import Code, Message, Point

Node = dict[str, Any]

_LISTS = ("bulletList", "orderedList", "taskList", "decisionList")


def to_markdown(document: Node | None) -> str:
    return _block(document).strip() if document else ""


def _block(node: Node) -> str:
    kind, inner = node.get("type"), node.get("content") or []
    if kind in _LISTS:
        return "\n".join(map(_list_entry, inner))
    if kind == "codeBlock":
        return f"```\n{_inline(node)}\n```"
    if kind == "heading":
        return f"## {_inline(node)}"
    if kind == "tableRow":
        return " | ".join(" ".join(_block(cell).split()) for cell in inner)
    if kind in ("paragraph", "taskItem", "decisionItem") or not inner:
        return _inline(node)
    text = ("\n" if kind in ("listItem", "table") else "\n\n").join(filter(None, map(_block, inner)))
    return "> " + text.replace("\n", "\n> ") if kind == "blockquote" else text


def _list_entry(node: Node) -> str:
    marker = "  " if node.get("type") in _LISTS else "- [ ] " if node.get("type") == "taskItem" else "- "
    return marker + _block(node).replace("\n", "\n  ")


def _inline(node: Node) -> str:
    if node.get("type") == "hardBreak":
        return "\n"
    attributes = node.get("attrs") or {}
    text = str(node.get("text") or attributes.get("text") or attributes.get("url") or "")
    for mark in node.get("marks") or ():
        if mark["type"] == "code":
            text = f"`{text}`"
        elif mark["type"] == "link" and mark["attrs"]["href"] != text:
            text += f" ({mark['attrs']['href']})"
    return text + "".join(map(_inline, node.get("content") or ()))


def from_message(message: Message) -> Node:
    """It has text nodes only, in which Jira sees no markup and no mention."""
    return {"type": "doc", "version": 1, "content": [*_blocks(message), _text(message.signature)]}


def _blocks(message: Message) -> Iterator[Node]:
    for kind, lines in groupby(filter(None, message.lines), type):
        if kind is Point:
            entries = [{"type": "listItem", "content": [_text(line)]} for line in lines]
            yield {"type": "bulletList", "content": entries}
        else:
            yield from (_text(line, "codeBlock" if kind is Code else "paragraph") for line in lines)


def _text(line: str, kind: str = "paragraph") -> Node:
    return {"type": kind, "content": [{"type": "text", "text": line}]}
