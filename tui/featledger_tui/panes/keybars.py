"""The tab bar and the footer: the keys that are on show."""

from collections.abc import Sequence
from functools import lru_cache

from textual.content import Content

from featledger_tui.actions import ACTIONS, Action
from featledger_tui.looks import BLANK, DIM, KEY, hint, joined
from featledger_tui.widgets.bar import clickable, spread

_GAP = "  "


def tab_label(name: str, badge: Content, current: bool) -> Content:
    action = ACTIONS[name]
    text = Content.assemble(" ", (action.key, KEY), " ", (action.label, "bold" if current else DIM), " ")
    text += badge + " " if badge else BLANK
    return clickable(text.stylize_before("on $primary 25%") if current else text, name)


def tab_bar(tabs: Sequence[Content], others: Sequence[Content], width: int) -> Content:
    """Short of room, the gaps go first, then half of the padding, and then the others from the last."""
    choices = [(" ", None, len(others)), ("", None, len(others))]
    for gap, end, count in (*choices, *(("", -1, count) for count in range(len(others), -1, -1))):
        left, right = (joined((label[:end] for label in labels), gap) for labels in (tabs, others[:count]))
        if (spare := width - left.cell_length - right.cell_length) >= 0:
            return left + " " * spare + right
    return left.truncate(width, ellipsis=True)


@lru_cache(32)
def footer(usable: tuple[Action, ...], width: int) -> Content:
    """As many of the keys as fit; help and quit always do."""
    always = joined((_key(ACTIONS[name]) for name in ("help", "quit")), _GAP)
    shown, room = [], width - always.cell_length
    for key in map(_key, usable):
        room -= key.cell_length + len(_GAP)
        if room < 0:
            break
        shown.append(key)
    return spread(joined(shown, _GAP), always, width)


def _key(action: Action) -> Content:
    return clickable(hint(action.name, action.label), action.name)
