"""Which results a person has ticked. Nothing is written until all of them are taken together."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from featledger.model.proving import Judged, Outcome
from featledger.model.runs import Report
from featledger.views.labels import label_outcome
from featledger_tui.keymap import ACTIONS

# What taking a result does, for those that can be taken.
EFFECTS = {
    Outcome.PROVEN: "takes {} proven",
    Outcome.GUESS: "binds {} guessed",
    Outcome.FAILING: "records {} failing",
    Outcome.NOT_BUILT: "reopens {}",
}


def _subject(judged: Judged) -> Hashable:
    # A yes to a guess is no yes to the failure, or the other command or test, that takes its place.
    return judged.key, judged.outcome, judged.command, judged.written


class Choices:
    """Only what is proven starts out ticked."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, bool] = {}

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
    counts = Counter(Outcome.FAILING if judged.fails else judged.outcome for judged in chosen)
    return ", ".join(words.format(counts[outcome]) for outcome, words in EFFECTS.items() if counts[outcome])


def undone(chosen: Iterable[Judged]) -> str:
    """What an undo does, as the end of a sentence."""
    has_files = any(judged.written for judged in chosen)
    return "takes it back, but leaves the new tests." if has_files else "takes it all back."


def what_was_taken(chosen: Sequence[Judged], report: Report) -> str:
    """What came of the ticked results. A failure may not have held up, and an item may have changed since."""
    left_out = {each.id: each.reason for each in report.skipped}
    reopened = sum(each.outcome is Outcome.NOT_BUILT and each.id not in left_out for each in chosen)
    words = Counter(label_outcome(result).word for result in report.results) + Counter(reopened=reopened)
    sentences = [f"{id} was left out: {reason}." for id, reason in left_out.items()]
    if words:
        counts = ", ".join(f"{count} {word}" for word, count in words.items())
        sentences.insert(0, f"Recorded {counts}. {ACTIONS['undo'].key} {undone(chosen)}")
    return " ".join(sentences)
