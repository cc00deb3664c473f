"""What an agent is told to run in place of an edit."""

import shlex
from collections.abc import Sequence

from featledger.model.items import Item, State
from featledger.model.text import one_line

ASK = 'Ask for it with `featledger backlog add "what should change, and why"`.'
ADD = 'To add an item, run `featledger add --description "..."`.'
_MOST_LINES = 5


def call(verb: str, item: Item, options: str = "") -> str:
    return f"`featledger {verb} {shlex.quote(one_line(item.id))}{options and ' '}{options}`"


def way_to_prove(item: Item) -> str:
    """What an item with no command needs."""
    bind = call("bind", item, '--command "its test"')
    return f"Write a test that fails without it, then run {bind} and {call('verify', item)}."


def way_to(state: State, item: Item) -> str:
    """The verb that takes the item from where it is to this state."""
    block = call("block", item, '--reason "why"')
    if state is State.PASSING and not item.command:
        return way_to_prove(item)
    if state is State.PASSING:
        return f"Run {call('verify', item)}, which marks it when its check passes."
    if state is State.ACTIVE:
        return f"Run {call('start', item)}."
    if state is State.BLOCKED:
        return f"Run {block}."
    if state is State.DEPRECATED:
        return f"Only a person may give an item up. Run {block}."
    if item.state is State.DEPRECATED:
        return f"A person gave it up. {ASK}"
    if item.state is State.BLOCKED:
        return f"Run {call('unblock', item)}."
    if item.state is State.PASSING and item.command:
        return f"Run {call('verify', item)}, which takes it back if its check fails."
    return f"Run {call('verify', item)} to prove it, or {block} to set it aside."


def listed(lead: str, lines: Sequence[str], close: str = "") -> str | None:
    """The lines as a list, or None without any. It is cut short, since the agent pays for every word."""
    if not lines:
        return None
    more = [f"And {len(lines) - _MOST_LINES} more."] * (len(lines) > _MOST_LINES)
    return "\n".join([lead, *(f"- {line}" for line in [*lines[:_MOST_LINES], *more]), close]).strip()
