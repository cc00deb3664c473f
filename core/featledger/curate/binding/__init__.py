"""Suggests, for an item, the commands that run its tests. It runs and writes nothing."""

from featledger.curate.binding.binder import MOST_SUGGESTIONS, Binder, Suggestion

__all__ = ["MOST_SUGGESTIONS", "Binder", "Suggestion"]
