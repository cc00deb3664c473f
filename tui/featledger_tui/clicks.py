"""Text that answers a click. The app finds these marks under the pointer, in any widget or border."""

from dataclasses import dataclass
from functools import cache

from textual.content import Content
from textual.message import Message
from textual.style import Style

_ARROWS = {"↑": "up", "↓": "down", "←": "left", "→": "right"}
_KEYS = {"Esc": "escape", "/": "slash", "+": "plus", "|": "vertical_line", **_ARROWS}


@dataclass
class Pressed(Message, bubble=False):
    """For the screen, which knows what its actions mean."""

    action: str


def clickable(text: Content, action: str) -> Content:
    return text.stylize(_mark("action", action))


def pressing(text: Content, shown: str) -> Content:
    """A click on it is a press of the key that is shown so; of the first, if it shows several."""
    key = shown.split()[0]
    return text.stylize(_mark("key", _KEYS.get(key, key if len(key) == 1 else key.lower())))


@cache
def _mark(kind: str, name: str) -> Style:
    return Style.from_meta({kind: name})
