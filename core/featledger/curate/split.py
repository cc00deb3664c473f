"""Deals an item's steps out among the parts of its split."""

from collections.abc import Sequence
from dataclasses import replace

from featledger.model.wording import Wording
from featledger.model.words import words_of


def with_steps_dealt(whole: Wording, parts: Sequence[Wording]) -> list[Wording]:
    """The parts, where those without steps of their own share the whole's. Written steps are kept.

    A step goes to the part that it has most words in common with, else with the step before it. Opening
    steps that fit no part set the scene, so every part gets them.
    """
    takers = [n for n, part in enumerate(parts) if part.steps in ((), whole.steps)]
    if not takers or len(parts) < 2:
        return list(parts)
    written = {step for n, part in enumerate(parts) if n not in takers for step in part.steps}
    topics = _topics(whole, parts)
    hands: dict[int, list[str]] = {n: [] for n in takers}
    # No step of a part that still has them all may be lost to a part that takes none.
    keepers = [n for n in takers if parts[n].steps]
    owners = list(range(len(parts)))
    for step in whole.steps:
        shared = [len(words_of(step) & topic) for topic in topics]
        if max(shared):
            owners = [n for n, count in enumerate(shared) if count == max(shared)]
        if step not in written or len(owners) == len(parts):
            for n in [n for n in owners if n in hands] or keepers:
                hands[n].append(step)
    return [replace(part, steps=tuple(hands[n])) if n in hands else part for n, part in enumerate(parts)]


def _topics(whole: Wording, parts: Sequence[Wording]) -> list[set[str]]:
    """The words that tell each part from the rest. One still worded as the whole is about what is left."""
    said = [words_of(f"{part.title} {part.description}") for part in parts]
    is_whole = [part.description == whole.description for part in parts]
    taken = {word for words, same in zip(said, is_whole, strict=True) if not same for word in words}
    common = set() if any(is_whole) else set.intersection(*said)
    return [words - (taken if same else common) for words, same in zip(said, is_whole, strict=True)]
