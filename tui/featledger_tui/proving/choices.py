"""Which results a person has ticked. Nothing is written until all of them are taken together."""

from collections import Counter
from collections.abc import Iterable

from featledger.model.proving import Judged, Outcome

# What taking a result does, for those that can be taken.
EFFECTS = {
    Outcome.PROVEN: "takes {} proven",
    Outcome.GUESS: "binds {} guessed",
    Outcome.FAILING: "records {} failing",
    Outcome.NOT_BUILT: "reopens {}",
}


def _subject(judged: Judged) -> tuple[str, Outcome, str | None]:
    # A yes to a guess is no yes to the failure or the other command that takes its place.
    return judged.key, judged.outcome, judged.command


class Choices:
    """Only what is proven starts out ticked."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, Outcome, str | None], bool] = {}

    def has(self, judged: Judged) -> bool:
        return self._answers.get(_subject(judged), judged.outcome is Outcome.PROVEN)

    def answer(self, judged: Judged, take: bool) -> None:
        self._answers[_subject(judged)] = take and judged.outcome in EFFECTS

    def toggle(self, results: list[Judged]) -> None:
        """Tick all of these, or none if all are ticked."""
        take = not all(map(self.has, results))
        for judged in results:
            self.answer(judged, take)

    def clear(self) -> None:
        self._answers.clear()


def effects(chosen: Iterable[Judged]) -> str:
    counts = Counter(judged.outcome for judged in chosen)
    return ", ".join(words.format(counts[outcome]) for outcome, words in EFFECTS.items() if counts[outcome])
