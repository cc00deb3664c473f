"""What has been typed in the form and not saved. It outlives the form, reloads and refusals."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from featledger.model.findings import Change
from featledger.model.snapshot import Entry
from featledger.model.wording import Wording


def as_text(wording: Wording, name: str) -> str:
    value = getattr(wording, name)
    return value if isinstance(value, str) else ("\n" if name == "steps" else ", ").join(value)


def differences(old: Wording, new: Wording) -> list[Change]:
    return [Change(name, as_text(old, name), as_text(new, name)) for name in old.differences(new)]


@dataclass
class Draft:
    subject: Hashable  # the same key on the same items finds the draft again
    heading: str
    start: tuple[Wording, ...]  # what the form held before any typing
    save: "Callable[[Draft], object]"  # runs off the UI thread
    entry: Entry | None = None  # the item that is reworded or split
    splits: bool = False
    note: str = ""  # what saving will do, where that is not plain
    parts: list[Wording] = field(default_factory=list)
    clashing: tuple[str, ...] = ()
    unparsed: str | None = None  # what came back from $EDITOR, if it could not be read

    def __post_init__(self) -> None:
        self.parts = self.parts or list(self.start)

    @property
    def touched(self) -> bool:
        return self.parts != list(self.start) or self.unparsed is not None

    @property
    def filled(self) -> list[Wording]:
        """The parts that have words in them."""
        return [part for part in self.parts if part.title or part.description or part.steps]

    def rebase(self, current: Wording, clashing: tuple[str, ...]) -> None:
        """Lay what was typed over the ledger's new wording, so that the next save replaces it knowingly."""
        mine = self.parts[0]
        self.parts = [current.taking(mine, self.start[0].differences(mine))]
        self.start, self.clashing = (current,), clashing

    def take_theirs(self) -> None:
        self.parts, self.clashing = [self.parts[0].taking(self.start[0], self.clashing)], ()

    def start_over(self) -> None:
        self.parts, self.clashing, self.unparsed = list(self.start), (), None
