"""The colour of each tone, by name, so that the user's own light or dark palette applies."""

from featledger.views.labels import LABELS, Label

_COLOURS = {"good": "green", "bad": "red", "warn": "yellow", "busy": "blue", "cool": "cyan"}
_COLOURS |= {"accent": "magenta", "dim": "dim", "plain": ""}


def style_of(label: Label) -> str:
    return "bold red" if label == LABELS["regressed"] else _COLOURS[label.tone]
