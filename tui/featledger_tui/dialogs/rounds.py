"""Where a round of binding stands: which item is up, and what became of the others."""

from collections.abc import Sequence

from featledger.model.view import Entry


class Round:
    def __init__(self, covered: Sequence[Entry], uncovered: Sequence[Entry]) -> None:
        self._queue, self._uncovered = list(covered), list(uncovered)
        self._covered = covered
        self.place = 0
        self.bound: dict[str, str] = {}  # commands, by key
        self.refused: dict[str, str] = {}  # the gate's reasons, by key
        self.walked: set[str] = set()

    def __len__(self) -> int:
        return len(self._queue)

    @property
    def entry(self) -> Entry | None:
        """None at the end."""
        return self._queue[self.place] if self.place < len(self) else None

    @property
    def entries(self) -> list[Entry]:
        return [*self._covered, *self._uncovered]

    @property
    def skipped(self) -> list[Entry]:
        return self._untouched(self._covered)

    @property
    def uncovered(self) -> list[Entry]:
        return self._untouched(self._uncovered)

    def _untouched(self, entries: Sequence[Entry]) -> list[Entry]:
        settled = {*self.bound, *self.refused, *self.walked}
        return [entry for entry in entries if entry.key not in settled]

    def step(self, by: int) -> None:
        self.place = max(0, min(self.place + by, len(self)))

    def turn_to_uncovered(self) -> None:
        self._queue, self.place = self.uncovered, 0
