"""The Run tab: what agents do in this worktree, as hooks and the MCP server report it."""

import time
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from textual.content import Content

from featledger.model.activity import Activity
from featledger.model.view import Entry, Snapshot
from featledger_tui.looks import (
    BAD,
    BLANK,
    BUSY,
    DIM,
    KEY,
    WARN,
    clock,
    hint,
    line,
    prose,
    roughly_ago,
    spaced,
)
from featledger_tui.panes.item_text import describe_entry
from featledger_tui.panes.tab import Tab
from featledger_tui.widgets.text_pane import Paragraph


class _Look(NamedTuple):
    mark: str
    style: str
    meaning: str


_LOOKS = {
    "briefed": _Look("▶", BUSY, "A session began, and the agent was told where the work stands."),
    "wrote": _Look("·", DIM, "The agent wrote a file."),
    "ran": _Look("·", DIM, "The agent ran a shell command."),
    "called": _Look("·", BUSY, "The agent called one of featledger's MCP tools."),
    "denied": _Look("✗", BAD, "It was refused before it happened."),
    "caught": _Look("✗", BAD, "It had already happened, and the agent was told so."),
    "lint": _Look("!", WARN, "The lint command's errors went back to the agent."),
    "sent_back": _Look("!", WARN, "The agent tried to stop early, and was sent back to work."),
    "stopped": _Look("■", DIM, "The agent stopped."),
    "fault": _Look("!", WARN, "featledger's own hook failed, and let the agent go on."),
}
_UNKNOWN = _Look("·", DIM, "")  # logged by a newer featledger


class RunFeed(Tab[Activity]):
    def __init__(self) -> None:
        super().__init__("run")
        self._snapshot: Snapshot | None = None
        self._activity: tuple[Activity, ...] | None = None
        self.label(Content("Run"))

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if snapshot.activity is self._activity:
            return
        self._activity, following = snapshot.activity, self.cursor == 0
        self.when_empty = Content.assemble(
            "No agent activity yet. An agent's edits and commands show here live, with what was denied.\n\n",
            ("featledger init", KEY),
            " installs the hooks for Claude Code, Codex or Pi.\n",
            hint("doctor", "checks that they are in force."),
        )
        self.set_rows(snapshot.activity)
        if following:
            self.rewind()
        refused = sum(each.kind in ("denied", "caught") for each in snapshot.activity)
        self.label(Content("Run"), line(f"{refused} denied or caught", BAD) if refused else None)

    def key_of(self, row: Activity) -> Hashable:
        return row

    def entry(self) -> Entry | None:
        return _entry(self.selected, self._snapshot) if self.selected and self._snapshot else None

    def draw(self, row: Activity) -> Content:
        look = _LOOKS.get(row.kind, _UNKNOWN)
        loud = look.style in (BAD, WARN)
        return Content.assemble(
            (f"{_when(row.time)} ", DIM),
            (f"{look.mark} ", look.style),
            line(spaced(row.kind), f"bold {look.style}" if loud else look.style).truncate(10, pad=True),
            line(row.source, DIM).truncate(7, pad=True),
            line(row.text, look.style if loud else ""),
        )

    def describe(self, row: Activity, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        return ": ".join(filter(None, (row.id, spaced(row.kind)))), _explain(row, snapshot)


def _when(moment: float) -> str:
    then = time.localtime(moment)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%b %d  ", then)


def _entry(row: Activity, snapshot: Snapshot) -> Entry | None:
    """None where the id is shared, since the keys would act on a guess."""
    found = [entry for entry in snapshot.entries if entry.id == row.id] if row.id else []
    return found[0] if len(found) == 1 else None


def _explain(row: Activity, snapshot: Snapshot) -> Iterator[Paragraph]:
    look = _LOOKS.get(row.kind, _UNKNOWN)
    yield prose(row.text, f"bold {look.style}" if look.style in (BAD, WARN) else "bold")
    yield line(f"{look.meaning} From {row.source}, {clock(row.time)} ({roughly_ago(row.time)}).", DIM)
    if entry := _entry(row, snapshot):
        yield hint("open", "go to the item")
        yield BLANK
        yield from describe_entry(entry, snapshot)
