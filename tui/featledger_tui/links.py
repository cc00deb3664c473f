"""Links: text that answers a click. The app finds them under the pointer, in any widget or border."""

from dataclasses import dataclass
from functools import cache

from textual.content import Content
from textual.message import Message
from textual.style import Style

from featledger_tui.keymap import ARROWS

_KEYS = {"Esc": "escape", "/": "slash", "+": "plus", "|": "vertical_line"}
_KEYS |= {arrow: key for key, arrow in ARROWS.items()}


@dataclass
class Pressed(Message, bubble=False):
    """A link was clicked. This goes to the screen, which knows what its actions mean."""

    action: str


def clickable(text: Content, action: str) -> Content:
    return text.stylize(_link("action", action))


def pressing(text: Content, shown: str) -> Content:
    """Make a click on the text a press of the key that is shown so; of the first, if several."""
    key = shown.split()[0]
    return text.stylize(_link("key", _KEYS.get(key, key if len(key) == 1 else key.lower())))


@cache
def _link(kind: str, name: str) -> Style:
    return Style.from_meta({kind: name})
