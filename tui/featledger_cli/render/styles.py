"""The mark and the style of each word of the vocabulary."""

from featledger.views.symbols import MARKS

# Terminal colours by name, so that the user's own light or dark palette applies.
_STYLES = {
    "verified": "green",
    "attested": "green",
    "stale": "cyan",
    "claimed": "yellow",
    "unreviewed": "yellow",
    "flaky": "yellow",
    "regressed": "bold red",
    "failing": "red",
    "active": "blue",
    "blocked": "magenta",
    "not_started": "dim",
    "deprecated": "dim",
    "unknown": "dim",
    "pass": "green",
    "fail": "red",
    "check_failed": "red",
    "error": "red",
    "hint": "dim",
}


def look(word: str) -> tuple[str, str]:
    """The mark and the style of a standing, a verdict or a severity."""
    return (MARKS[word], _STYLES[word]) if word in _STYLES else (MARKS["warning"], "yellow")


def spoken(word: str) -> str:
    return word.replace("_", " ")
