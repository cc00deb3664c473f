"""What agents and the loop do, newest first."""

import time
from collections.abc import Hashable, Iterable, Iterator, Sequence

from textual.content import Content

from featledger.model.activity import Activity
from featledger.model.runs import Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import spaced
from featledger.views.activity import label_activity, substance
from featledger.views.jobs import is_elsewhere
from featledger.views.labels import HELD_BACK, clock, roughly_ago
from featledger.views.lanes import speaker
from featledger_tui.jobs.merge import merged
from featledger_tui.jobs.view import View
from featledger_tui.panes.item_text import describe_entry
from featledger_tui.styles import (
    BAD,
    BLANK,
    DIM,
    KEY,
    WARN,
    hint,
    labelled,
    line,
    prose,
    verdict_label,
)
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_TEXT_STYLES = {"job": "bold", "thought": f"italic {DIM}", "read": DIM, "used": DIM}
_TROUBLE = {"bad": BAD, "warn": WARN}  # these tones colour the text too
_ROOM_FOR_SOURCE = 72


class FeedView(View[Activity]):
    name = "Feed"

    def __init__(self) -> None:
        self._feed: Sequence[Activity] = ()
        self._hooks: Sequence[Activity] = ()
        self._rows: list[Activity] = []
        self._several = False

    def rows(self, snapshot: Snapshot) -> Sequence[Activity]:
        self._several = bool(snapshot.job and snapshot.job.setup.workers > 1)
        if snapshot.feed is not self._feed or snapshot.activity is not self._hooks:
            self._feed, self._hooks = snapshot.feed, snapshot.activity
            self._rows = merged(snapshot.feed, snapshot.activity)
        return self._rows

    def key_of(self, row: Activity) -> Hashable:
        return row

    def when_empty(self) -> Content:
        start = hint(
            "new_job", "starts a job: your agent takes item after item, and the gate verifies each.\n"
        )
        return Content.assemble(
            "No agent activity yet. An agent's edits and commands show here live, with what was denied.\n\n",
            start,
            ("featledger init", KEY),
            (" installs the hooks, for an agent that you run yourself.\n", DIM),
            hint("doctor", "tells whether they are in force."),
        )

    def draw(self, row: Activity, width: int) -> Content:
        return feed_line(row, width, several=self._several)

    def entry(self, row: Activity, snapshot: Snapshot) -> Entry | None:
        """The row's item; None if its id is shared or another ledger's, for keys must not guess."""
        if not row.id or (snapshot.job and is_elsewhere(snapshot.job, snapshot) and row in snapshot.feed):
            return None
        found = [entry for entry in snapshot.entries if entry.id == row.id]
        return found[0] if len(found) == 1 else None

    def describe(self, row: Activity, snapshot: Snapshot) -> tuple[str, Iterable[Paragraph]]:
        kind = spaced(row.kind)
        return f"{row.id}: {kind}" if row.id else kind.capitalize(), self._explain(row, snapshot)

    def _explain(self, row: Activity, snapshot: Snapshot) -> Iterator[Paragraph]:
        label, meaning = label_activity(row)
        yield prose(row.text, f"bold {_TROUBLE.get(label.tone, '')}".strip())
        source = "the job" if row.source == "job" else row.source
        source = f"worker {row.worker} ({source})" if row.worker else source
        origin = f"From {source}, {clock(row.time)} ({roughly_ago(row.time)})."
        yield line(f"{meaning} {origin}".strip(), DIM)
        if entry := self.entry(row, snapshot):
            yield hint("open", "go to the item")
            yield BLANK
            yield from describe_entry(entry, snapshot)


def feed_line(row: Activity, width: int, *, several: bool = False) -> Content:
    """One row. With `several` workers, it says whose it is."""
    label, text = _label_and_text(row)
    # The loop's own lines have no source to name, and not all of them name their item.
    source = (row.id or "") if row.source == "job" else row.source
    if several:
        source = speaker(row.worker) if row.worker or row.source == "job" else row.source
    is_named = several or width >= _ROOM_FOR_SOURCE
    return Content.assemble(
        (f"{_when(row.time)} ", DIM),
        label.truncate(12, pad=True),
        line(source, DIM).truncate(6, ellipsis=True, pad=True) + " " if is_named else "",
        text,
    )


def feed_paragraph(row: Activity) -> Hanging:
    """One row in full, wrapped."""
    label, text = _label_and_text(row)
    return Hanging(Content.assemble((f"{_when(row.time)} ", DIM), label.truncate(12, pad=True)), text)


def action(row: Activity) -> Content:
    """One row in the least room: its symbol and its text."""
    label, text = _label_and_text(row)
    return label[:2] + text


def _label_and_text(row: Activity) -> tuple[Content, Content]:
    kind, _ = label_activity(row)
    label, text = labelled(kind, bold=kind.tone in _TROUBLE and row.kind != "error"), substance(row)
    verdict, _, summary = text.partition(": ")
    if row.kind == "job" and verdict in (Verdict.PASS, Verdict.FAIL):
        label, text = verdict_label(Verdict(verdict)), summary
    elif row.kind == "job" and verdict == HELD_BACK.word:
        label, text = labelled(HELD_BACK, bold=True), summary
    return label, line(text, _TROUBLE.get(kind.tone) or _TEXT_STYLES.get(row.kind, ""))


def _when(moment: float) -> str:
    then = time.localtime(moment)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%b %d  ", then)
