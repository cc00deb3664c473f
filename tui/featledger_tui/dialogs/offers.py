"""What the bind dialog shows: an item's wording, and the commands suggested for it."""

from collections.abc import Iterator

from textual.content import Content

from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger_tui.links import clickable
from featledger_tui.panes.item_text import numbered_steps
from featledger_tui.styles import BLANK, BUSY, CURSOR, DIM, KEY, WARN, line, prose
from featledger_tui.suggester import Offers
from featledger_tui.widgets.pane import wrap
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_COMMAND_LINES = 3
_LONG_COMMAND = 200


def wording(entry: Entry, command: str = "") -> Iterator[Paragraph]:
    """The item's wording, and the command if it is too long for the list to show it whole."""
    yield prose(entry.item.title, "bold")
    if entry.item.description != entry.item.title:
        yield prose(entry.item.description)
    yield from numbered_steps(entry.item.steps)
    if len(command) > _LONG_COMMAND:
        yield BLANK
        yield Hanging(Content.styled("$ ", DIM), prose(command, BUSY))


def offer_lines(offers: Offers | None, entry: Entry, highlighted: int | None, width: int) -> list[Content]:
    if offers is None:
        return [line("Reading the project's tests…", DIM)]
    if offers.problem:
        return [line(f"No suggestions: {offers.problem}", WARN)]
    if not offers.by_key[entry.key]:
        among = f"None of {plural(offers.tests, 'test')} fits." if offers.tests else "No tests were found."
        return [line("Found no test.", WARN) + " " + line(among, DIM)]
    lines = []
    for index, offer in enumerate(offers.by_key[entry.key]):
        here = index == highlighted
        bar = CURSOR if here else Content(" ")
        unfold = here and len(offer.command) <= _LONG_COMMAND  # a longer one is whole under the wording
        command = folded(line(offer.command, f"bold {BUSY}" if here else BUSY), width - 3, unfold)
        reason = line(plural(offer.tests, "test")) + line(f": {offer.why}" if offer.why else "", DIM)
        below = [*command[1:], reason.truncate(width - 3, ellipsis=True)]
        texts = [Content.assemble((f"{index + 1} ", KEY), command[0]), *(text.pad_left(2) for text in below)]
        lines += [clickable(bar + text, f"choose({index})") for text in texts]
    return lines


def folded(command: Content, width: int, highlighted: bool) -> list[Content]:
    """Wrap a command. One that is too long loses its middle, since commands differ at their ends."""
    parts = wrap(command, width)
    if len(parts) == 1 or (highlighted and len(parts) <= _COMMAND_LINES):
        return parts
    room = width * (_COMMAND_LINES if highlighted else 1)
    cut = command if len(command) <= room else command[: room // 4] + "…" + command[room // 4 + 1 - room :]
    return [cut[start : start + width] for start in range(0, len(cut), width)]
