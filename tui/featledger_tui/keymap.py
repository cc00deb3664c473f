"""What an action is, and the look-up of actions by name. The table itself is in `actions.py`."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, Literal, TypeVar

# Set by the app, so that no hint in any pane can offer what a read-only workbench refuses.
READ_ONLY = ContextVar("read_only", default=False)

Move = Literal["down", "up", "page_down", "page_up", "top", "bottom"]
MOVE_KEYS: dict[Move, tuple[str, ...]] = {
    "down": ("j", "down"),
    "up": ("k", "up"),
    "page_down": ("pagedown", "ctrl+d"),
    "page_up": ("pageup", "ctrl+u"),
    "top": ("g", "home"),
    "bottom": ("G", "end"),
}
ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
_KEY_NAMES = {**ARROWS, "pageup": "PgUp", "pagedown": "PgDn", "escape": "Esc"}
UI = TypeVar("UI")


class Where(Enum):
    """What an action needs. The value is its heading in the help."""

    ITEM = "The selected item"
    PROJECT = "The whole list"
    REVIEW = "Outside edits"
    COMMIT = "The selected row's commit"
    FEATURES = "The feature list"
    BACKLOG = "The backlog, where these keys come first"
    RUN = "The Run tab, where these keys come first"
    SCREEN = "The screen"
    PANE = "Moving about"


class Effect(Enum):
    LOOKS = ""
    WRITES = "writes"
    RUNS = "runs commands"


@dataclass(frozen=True, slots=True)
class Action(Generic[UI]):
    name: str  # the gate's own name for a verb, as in `Finding.actions`
    keys: tuple[str, ...]
    label: str
    help: str
    where: Where
    effect: Effect
    handler: Callable[[UI], Awaitable[None] | None]
    guard: Callable[[UI], str | None] | None = None  # says why it cannot act now
    footer: tuple[str, ...] = ()  # the tabs whose footer offers it
    useful: Callable[[UI], object] | None = None  # whether it is worth its room in the footer now
    holds_key: Callable[[UI], object] | None = None  # whether the key is its own now; by default, on its tab
    needs_ledger: bool = True

    @property
    def shown_keys(self) -> list[str]:
        return [key if len(key) == 1 else _KEY_NAMES.get(key, key.title()) for key in self.keys]

    @property
    def key(self) -> str:
        return self.shown_keys[0]

    @property
    def withheld(self) -> bool:
        return self.effect is not Effect.LOOKS and READ_ONLY.get()


# `actions.py` fills this. Panes name keys in their hints, and cannot import the table that acts on them.
ACTIONS: dict[str, Action[Any]] = {}


def sections() -> dict[str, list[Action[Any]]]:
    """The actions that are on offer, under their headings."""
    offered = [action for action in ACTIONS.values() if not action.withheld]
    groups = {where.value: [action for action in offered if action.where is where] for where in Where}
    return {heading: actions for heading, actions in groups.items() if actions}


class WatchesKeys:
    """A screen that sees each key before it is routed."""

    def before_key(self, key: str, printable: bool) -> None:
        raise NotImplementedError


class AsksYes:
    """A screen on which Enter may stand for `y`."""

    def enter_agrees(self) -> bool:
        raise NotImplementedError


class OwnsQuit:
    """A screen that has its own way out, which Textual's Ctrl+Q must not get past."""
