"""Anyone's Markdown in a pane. Headings, bullets, bold and code get their shape; the words stay."""

from collections.abc import Iterator

from textual.content import Content

from featledger.model.regex import Regex
from featledger_tui.styles import BLANK, COOL, DIM, prose
from featledger_tui.widgets.text_pane import Hanging

_HEADING = Regex(r"#{1,6} ")
_BULLET = Regex(r"( {0,8})(?:[-*+]|(\d{1,3}[.)])) (?:\[([ xX])\] )?")
_FENCE = Regex(r"\s*+(`{3,}+(?=[^`]*$)|~{3,})")
_RULE = Regex(r"\s*+(?:-{3,}|\*{3,}|_{3,})\s*")
_STRONG = Regex(r"(?<![\w/*])\*\*(?=[^\s*/])([^*]{1,300})(?<=[^\s/])\*\*")


def inline(text: str, style: str = "") -> Content:
    pieces = _STRONG.split(text)
    return Content.assemble(*(prose(piece, "bold" if n % 2 else style) for n, piece in enumerate(pieces)))


def markdown_line(text: str, indent: Content = BLANK, style: str = "", heading_style: str = "") -> Hanging:
    if heading := _HEADING.match(text):
        return Hanging(indent, inline(text[heading.end() :], heading_style))
    if bullet := _BULLET.match(text):
        box = {None: "•", " ": "○"}.get(bullet[3], "✓")
        mark = f"{bullet[2]} {box}" if bullet[2] and bullet[3] else bullet[2] or box
        lead = Content.styled(f"{bullet[1]}{mark} ", DIM)
        return Hanging(indent + lead, inline(text[bullet.end() :], style))
    return Hanging(indent, inline(text, style))


def markdown(text: str) -> Iterator[Hanging]:
    """A whole text. Rules and runs of empty lines become one empty line, and code is left as it is."""
    fence, gap = "", False
    for row in text.strip("\n").splitlines():
        found = _FENCE.match(row)
        if found and (not fence or (found[1].startswith(fence) and found[1] == row.strip())):
            fence = "" if fence else found[1]
        elif not fence and (not row.strip() or _RULE.fullmatch(row)):
            gap = True
        else:
            if gap:
                yield Hanging(BLANK, BLANK)
            gap = False
            if fence:
                yield Hanging(Content.styled("│ ", DIM), prose(row, COOL))
            else:
                yield markdown_line(row, heading_style="bold underline")
