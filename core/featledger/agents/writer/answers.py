"""What the agent of a test turn answered: the check that it bound, or a line of its last message."""

import re
from contextlib import suppress
from typing import Literal, NamedTuple

from featledger.model.errors import LedgerError
from featledger.model.items import Item
from featledger.model.secrets import mask
from featledger.model.text import one_line, shorten
from featledger.project import Project

_LONGEST = 300
# The prompt shows each line with a <placeholder>, and some agents echo their prompt.
_LINE = re.compile(
    r"(?im)^[ \t>*_`#-]*(needs an eye|(?:the )?(?:app|test) is wrong)[*_`]*"
    r"(?:[ \t]*:(?![*_` \t]*<)(.*)|\.?\s*$)"
)


class Said(NamedTuple):
    what: Literal["eye", "app", "test", ""]  # that the item needs an eye, or which of the two is wrong
    why: str = ""


def read_said(message: str) -> Said:
    """The last such line counts."""
    for words, rest in _LINE.findall(message)[-1:]:
        why, words = shorten(one_line(mask(rest.strip("*_` \t\r"))), _LONGEST), words.lower()
        if "eye" in words:
            return Said("eye", why or "The agent gave no reason.")
        return Said("app" if "app" in words else "test", why)
    return Said("")


def bound_command(project: Project, item: Item) -> str | None:
    """The command that the project's ledger now has for the item. Ask before the ledger is put back."""
    with suppress(LedgerError):
        items = project.read_ledger().items
        same = [each for each in items if (each.own_id or each.title) == (item.own_id or item.title)]
        for each in sorted(same, key=lambda each: each.position != item.position)[:1]:
            return each.command
    return None
