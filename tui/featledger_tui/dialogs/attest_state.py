"""A walk-through in progress. It outlives its dialog, so that nothing typed is lost."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from featledger.model.errors import UsageError
from featledger.model.snapshot import Entry
from featledger.model.steps import unnumbered
from featledger.model.text import shorten


@dataclass
class Walk:
    entry: Entry  # as the person was shown it
    note: str = ""
    pictures: str = ""
    ticked: set[int] = field(default_factory=set)
    failed: int | None = None

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(map(unnumbered, self.entry.item.steps)) or (self.entry.item.description,)

    @property
    def open_steps(self) -> list[int]:
        return [index for index in range(len(self.steps)) if index not in self.ticked]

    @property
    def decided(self) -> bool:
        return self.failed is not None or not self.open_steps

    def resumed(self, entry: Entry) -> "Walk":
        """A copy for the item as it is now. Ticks hold only for the wording that they were given to."""
        if entry.item.spec_hash == self.entry.item.spec_hash:
            return Walk(entry, self.note, self.pictures, set(self.ticked), self.failed)
        return Walk(entry, self.note, self.pictures)

    def report(self) -> str:
        if self.failed is None or not self.entry.item.steps:
            return self.note
        return f"Step {self.failed + 1} ({shorten(self.steps[self.failed], 48)}) failed: {self.note}"

    def screenshots(self, root: Path) -> list[Path]:
        """The paths that were typed. Files dropped on a terminal come quoted; a typed one may not."""

        def place(name: str) -> Path:
            return root / os.path.expanduser(name)

        if os.path.isfile(place(self.pictures)):
            return [place(self.pictures)]
        try:
            names = shlex.split(self.pictures)
        except ValueError:
            raise UsageError("The screenshots' paths have a quote that is never closed.") from None
        if missing := [name for name in names if not os.path.isfile(place(name))]:
            raise UsageError(f"The screenshot {shorten(missing[0], 80)} does not exist.")
        return [place(name) for name in names]
