"""Long lists and long texts, cut down to the part that tells."""

from collections.abc import Sequence

from featledger.model.text import shorten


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
