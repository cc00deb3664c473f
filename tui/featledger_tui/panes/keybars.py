"""The tab bar and the footer: the keys that are on show."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import starmap

from textual.content import Content

from featledger_tui.keymap import ACTIONS
from featledger_tui.links import clickable
from featledger_tui.styles import hint, joined, tab
from featledger_tui.widgets.bar import spread

_GAP = "  "
_MOST_KEYS = 6


def tab_label(name: str, badge: Content, current: bool) -> Content:
    action = ACTIONS[name]
    return clickable(tab(action.key, action.label, badge, current), name)


def tab_bar(tabs: Sequence[Content], others: Sequence[Content], kept: Content, width: int) -> Content:
    """Lay out the tabs. Short of room, it drops the gaps, all others but `kept`, then padding."""
    choices: Sequence[tuple[str, int | None, Sequence[Content]]] = (
        (" ", None, others),
        ("", None, others),
        ("", None, [kept]),
        ("", -1, [kept]),
        ("", -1, []),
    )
    for gap, end, shown in choices:
        left, right = (joined((label[:end] for label in labels), gap) for labels in (tabs, shown))
        if (spare := width - left.cell_length - right.cell_length) >= 0:
            return left + " " * spare + right
    return left.truncate(width, ellipsis=True)


@lru_cache(32)
def footer(usable: tuple[tuple[str, str], ...], width: int) -> Content:
    """The first few of the actions, by name and label, that fit. The palette, help and quit always do."""
    always = joined((hint(name, ACTIONS[name].label) for name in ("palette", "help", "quit")), _GAP)
    shown, room = [], width - always.cell_length
    for key in starmap(hint, usable[:_MOST_KEYS]):
        room -= key.cell_length + len(_GAP)
        if room < 0:
            break
        shown.append(key)
    return spread(joined(shown, _GAP), always, width)
