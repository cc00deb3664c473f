"""Users' text made safe and short for a terminal, and small helpers for wording messages."""

from collections.abc import Sequence

from featledger.model.regex import Regex

# C0 and C1 controls can move the cursor or set the clipboard; bidi overrides can reorder a command.
_UNSAFE = Regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with its line breaks, and with every other control character replaced."""
    if text.isprintable():
        return text
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n")).expandtabs(4)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, length: int) -> str:
    line = one_line(text)
    return line if len(line) <= length else line[: length - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{int(seconds // size)} {unit}"
    return f"{max(0, int(seconds))} s"


def spaced(word: str) -> str:
    return word.replace("_", " ")


def money(cost: float | None) -> str:
    return "–" if cost is None else f"${cost:.2f}"


def name_some(names: Sequence[str], most: int = 5) -> str:
    """Lists the first few names and counts the rest, as in "a, b and 3 more"."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def changed_words(field: str, old: str, new: str) -> str:
    """Describes a field's change, quoting both texts from shortly before their first difference."""
    start = max(0, first_difference(old, new) - 20)
    before, after = ("…" * bool(start) + shorten(text[start:], 70) for text in (old, new))
    return f"{field}: “{before}” became “{after}”"


def first_difference(old: str, new: str) -> int:
    unequal = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new)))
