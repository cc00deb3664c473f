"""An instruction file, as CommonMark reads it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from featledger.model.errors import UsageError

MOST_BYTES = 512 * 1024
_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@([\w.~/][\w./~-]*[\w/])")
_HTML_ANCHOR = re.compile(r"""\b(?:id|name)\s*=\s*["']([^"']+)""")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of prose. Code spans keep their backticks, and other markup is gone."""

    number: int
    text: str
    listed: bool = False


@dataclass(frozen=True, slots=True)
class Heading:
    number: int
    level: int
    text: str


@dataclass(frozen=True, slots=True)
class Reference:
    number: int
    target: str


class Document:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\r\n?", "\n", text).rstrip()
        self.length = self.text.count("\n") + 1 if self.text else 0
        self.headings: list[Heading] = []
        self.prose: list[Line] = []
        self.links: list[Reference] = []
        self.imports: list[Reference] = []
        self.code: list[Line] = []
        depth = 0
        body = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), self.text)
        for before, token in pairwise([Token("", "", 0), *_PARSER.parse(body)]):
            depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
            first = token.map[0] + 1 if token.map else 0
            if token.type in ("fence", "code_block"):
                lines = enumerate(token.content.split("\n"), first + (token.type == "fence"))
                self.code += [Line(number, line) for number, line in lines]
            elif token.type == "html_block":
                self.prose += _between_tags(token.content, first)
            elif token.type == "inline" and before.type == "heading_open":
                title = " ".join(line.text for line in self._read(token, first, False))
                self.headings.append(Heading(first, int(before.tag[1]), title.replace("`", "")))
            elif token.type == "inline":
                self.prose += self._read(token, first, depth > 0)

    def anchors(self) -> set[str]:
        """The anchors of the document's headings, as GitHub names them."""
        slugs = Counter(slug(heading.text) for heading in self.headings)
        repeats = {f"{name}-{n}" for name, count in slugs.items() for n in range(1, count)}
        return {*slugs, *repeats, *map(str.lower, _HTML_ANCHOR.findall(self.text)), "top"}

    def _read(self, inline: Token, first: int, listed: bool) -> list[Line]:
        texts = [""]
        for child in inline.children or ():
            number = first + len(texts) - 1
            if child.type in ("softbreak", "hardbreak"):
                texts.append("")
            elif child.type in ("link_open", "image"):
                self.links.append(Reference(number, str(child.attrGet("href") or child.attrGet("src") or "")))
            elif child.type == "code_inline":
                texts[-1] += f"`{child.content}`"
            elif child.type == "text":
                texts[-1] += child.content
                self.imports += [Reference(number, name) for name in _IMPORT.findall(child.content)]
        return [Line(first + n, text, listed and n == 0) for n, text in enumerate(texts)]


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"It cannot be read: {error.strerror}.") from error
    if len(data) > MOST_BYTES:
        raise UsageError(f"It is over {MOST_BYTES // 1024} KB, too large for an agent's context.")
    if b"\0" in data:
        raise UsageError("It is not UTF-8 text.")
    return Document(data.decode("utf-8-sig", errors="replace"))


def slug(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def _between_tags(html: str, first: int) -> Iterator[Line]:
    """The lines inside a block of HTML, since prompts often wrap their rules in tags such as <rules>."""
    bare = re.sub(r"<!--.*?(?:-->|\Z)|<[^<>]*>", lambda tag: "\n" * tag[0].count("\n"), html, flags=re.DOTALL)
    for number, line in enumerate(bare.split("\n"), first):
        if text := line.strip():
            yield Line(number, text.lstrip("-* "), text.startswith(("- ", "* ")))
