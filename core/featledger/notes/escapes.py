"""A person's words as Markdown that renders as those words, and back. Agents read the file as it is, so
only what could act as markup gets a backslash."""

from featledger.model.regex import Regex

CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`)"

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_URL = r"https?://(?:[^\s<>\\`\[\]*]|\*(?!\*))+(?<![*_~])"
# With nothing to close it, a single mark that can only open, as in `*args` or `~/x`, is harmless.
_KEPT = rf"{CODE_SPAN}|{_URL}|(?<=[^\W_])_+(?=[^\W_])|(?<!\S)(?:\*(?!\*)|_(?!_)|~(?!~))|_(?=[^\W_])"
_ACTIVE = (
    rf"\*+|_+|~+|`+|\\(?={_PUNCTUATION})|<(?=[A-Za-z/!?]|[^\s<>]{{1,64}}@)|&(?=#?\w+;)"
    r"|(?<=\])[(\[]|(?<=\S\s)#(?=#*$)"
)
_PIECE = Regex(rf"(?P<kept>{_KEPT})|{_ACTIVE}")
_BLOCK_START = Regex(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=>|(?:[-+*]|#{1,6})\s|\[.?\]|\[.*\]:))")
_ESCAPED = Regex(rf"\\(?P<sign>{_PUNCTUATION})|{CODE_SPAN}")


def escape(line: str, *, starts_block: bool = False) -> str:
    """Escapes a line so that it is not read as Markdown, including a leading `#`, `[x]` or `1.`."""
    line = _PIECE.sub(lambda piece: piece["kept"] or "".join(f"\\{sign}" for sign in piece[0]), line)
    return _BLOCK_START.sub(r"\g<0>\\", line) if starts_block else line


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda piece: piece["sign"] or piece[0], text) if "\\" in text else text
