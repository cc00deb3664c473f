"""A Markdown file reduced to what a backlog is made of: headings, list items, table rows and prose."""

import re
from dataclasses import dataclass, field
from typing import Any

from featledger.notes.remarks import split_remark

MAX_PARTS = 20_000
TITLE_LENGTH = 200  # of a heading, as far as each entry below it looks

_CHECKBOX = re.compile(r"\[([^\d\]]?)\](?![(\[])\s*")
_QUOTED_FIELD = re.compile(r"> ?\*\*[^*]{1,30}(?:\*\*:|:\*\*)")
_NUMBERED_LEAD = re.compile(r"\*\*(?:[A-Z]{1,10}-\d+|\d+\.)[^*]{1,200}\*\*")
_LEAD = re.compile(r"[^\w*]{0,4}\*\*[^*]{1,200}(?<![:：])\*\*(?! ?[:：])\s*\S")


class TooManyParts(Exception):
    pass


class _Tokens(list[Any]):
    """A token list that stops the parser once it is too long: a short row can stand for 1,000 cells."""

    parts = 0

    def append(self, token: Any) -> None:
        self.parts += token.nesting > 0
        if self.parts > MAX_PARTS:
            raise TooManyParts
        super().append(token)


@dataclass(frozen=True, slots=True)
class Bullet:
    line: int
    text: str
    box: str | None  # what is between a checkbox's brackets
    parent: int  # the line of the item around it, or 0
    remark: str
    last_line: int  # of its own text
    outer_line: int  # where the outermost item around it begins
    list_end: int  # and where that item ends
    end: int  # where it ends itself, with all that is nested in it
    numbered: bool = False
    label: str = ""  # the last line of the paragraph or item that introduces its list

    @property
    def ticked(self) -> bool:
        return self.box in ("x", "X", "✓", "✔", "✅")


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    cells: list[str]
    remarks: list[str]


@dataclass(slots=True, eq=False)
class Section:
    """A heading and what stands under it before the next heading. Level 0 is the top of the file."""

    title: str = ""
    level: int = 0
    line: int = 0
    parent: "Section | None" = None
    children: list["Section"] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    bullets: list[Bullet] = field(default_factory=list)
    leads: list[Bullet] = field(default_factory=list)  # the paragraphs that open with a title in bold
    tables: list[list[TableRow]] = field(default_factory=list)  # the first row of each is its header
    remark: str = ""
    last_line: int = 0  # of its title
    end: int = 0  # the last line before the next heading

    def walk(self) -> list["Section"]:
        return [self, *(section for child in self.children for section in child.walk())]

    def titles(self) -> list[str]:
        """Its own title and those above it, leaving out the title of the whole file."""
        if self.parent is None or (self.level == 1 and len(self.parent.children) == 1):
            return []
        return [self.title[:TITLE_LENGTH], *self.parent.titles()]

    def boxes(self) -> list[Bullet]:
        return [bullet for section in self.walk() for bullet in section.bullets if bullet.box is not None]


def split_checkbox(text: str) -> tuple[str | None, str]:
    box = _CHECKBOX.match(text)
    return (box[1], text[box.end() :]) if box else (None, text)


def _unquoted(line: str, above: str) -> str:
    """The line, or nothing if it is a quote. Quoted fields are kept, since a status is often set off so."""
    if not line.lstrip().startswith(">"):
        return line
    return line[1:].lstrip() if _QUOTED_FIELD.match(line) and above[:1] in "#>" else ""


def _tokens(lines: list[str]) -> _Tokens:
    from markdown_it import MarkdownIt

    # Text stays as typed, and indentation alone does not make an entry a code sample.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "code", "reference", "blockquote"])
    # Quotes hold no entries, and the parser's rule for them takes quadratic time.
    lines = [_unquoted(line, above) for above, line in zip(["", *lines], lines, strict=False)]
    tokens = _Tokens()
    parser.block.parse("\n".join(lines) + "\n", parser, {}, tokens)
    return tokens


def read_outline(lines: list[str]) -> tuple[Section, int | None]:
    """The top section, and the line of a code fence that never closes."""
    tokens = _tokens(lines)
    top = section = Section()
    open_fence, outer = None, (0, 0)
    items = [0]  # the lines of the list items around the token
    labels = {0: ""}  # by the line of an item, or 0 outside any: the text last seen there
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        opener = tokens[index - 1].type
        if token.type.startswith("list_item"):
            outer = outer if items[-1] else (line, token.map[1])
            items = [*items, line] if token.nesting > 0 else items[:-1]
        elif token.type == "fence" and token.map and token.content.count("\n") == token.map[1] - line:
            open_fence = open_fence or line
        elif token.type in ("table_open", "tr_open") or opener in ("th_open", "td_open"):
            _extend_table(section.tables, token, line)
        elif token.type not in ("inline", "html_block") or token.content.startswith("<!--"):
            continue
        elif tokens[index - (2 if token.type == "inline" else 1)].type == "list_item_open":
            box, text = split_checkbox(token.content)
            text, remark = split_remark(text)
            item = tokens[index - (2 if token.type == "inline" else 1)]
            place = (token.map[1], *outer, item.map[1], bool(item.info), labels.get(items[-2], ""))
            section.bullets.append(Bullet(line, text, box, items[-2], remark, *place))
            labels[items[-1]] = _last_line(text)
        elif opener == "heading_open" and not items[-1]:
            text, remark = split_remark(token.content)
            section.end = line - 1
            section = _open_section(section, text, int(tokens[index - 1].tag[1]), line)
            section.remark, section.last_line = remark, token.map[1]
            labels[0] = _last_line(text) if section.titles() else ""
        elif token.type == "inline":
            labels[items[-1]] = _last_line(token.content)
            if not items[-1]:
                _add_paragraph(section, token.content, line, token.map[1])
    section.end = len(lines)
    return top, open_fence


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2][:TITLE_LENGTH]


def _add_paragraph(section: Section, content: str, line: int, end: int) -> None:
    text, remark = split_remark(content)
    section.prose.append(text)
    if _LEAD.match(text) or _NUMBERED_LEAD.fullmatch(text):
        section.leads.append(Bullet(line, text, None, 0, remark, end, line, end, end))


def _extend_table(tables: list[list[TableRow]], token: Any, line: int) -> None:
    if token.type == "table_open":
        tables.append([])
    elif token.type == "tr_open":
        tables[-1].append(TableRow(line, [], []))
    else:
        text, remark = split_remark(token.content)
        tables[-1][-1].cells.append(text)
        tables[-1][-1].remarks.extend(filter(None, [remark]))


def _open_section(previous: Section, title: str, level: int, line: int) -> Section:
    parent = previous
    while parent.parent and parent.level >= level:
        parent = parent.parent
    parent.children.append(Section(title, level, line, parent))
    return parent.children[-1]
