"""The top lines: where we are, claimed against verified, and the gate."""

import time
from collections import Counter

from textual.content import Content

from featledger.model.items import State
from featledger.model.text import duration, plural, shorten
from featledger.model.view import Snapshot
from featledger_tui.looks import BAD, BUSY, DIM, FAINT, STANDINGS, WARN, ago, hint, joined, line, relative
from featledger_tui.widgets.bar import clickable, flow, spread

_PASSING = ("verified", "attested", "stale", "unreviewed", "flaky", "claimed")
_TROUBLE = ("regressed", "failing", "blocked")


class Headline:
    """Counts a snapshot once; `lines` is then cheap enough to call as the clock moves."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.standings = Counter(entry.standing for entry in snapshot.entries)
        self.total = len(snapshot.entries) - snapshot.counts[State.DEPRECATED]
        self.holder = next((entry for entry in snapshot.entries if entry.key == snapshot.gate.key), None)
        self.checkable = any(e.item.command for e in snapshot.entries if e.state is State.PASSING)
        self.has_commands = any(entry.item.command for entry in snapshot.entries)

    def lines(self, width: int) -> list[Content]:
        tally, trouble = self._tally(), self._counts(_TROUBLE)
        cells = max(10, min(width // 3, width - tally.cell_length - trouble.cell_length - 5))
        counts = flow([self._bar(cells) + "  " + tally, trouble], width)
        return [self._place(width), *counts, *flow(self._gate(), width)]

    def _place(self, width: int) -> Content:
        snapshot, head = self.snapshot, self.snapshot.head
        ledger = relative(snapshot.ledger, snapshot.root)
        others = f" (+{plural(len(snapshot.other_ledgers), 'other')})" if snapshot.other_ledgers else ""
        commit = (head.commit or "")[:7]
        branch = shorten(head.branch or ("detached" if commit else "no git"), width // 5)
        right = Content.assemble(branch, (f" {commit}".rstrip(), DIM))
        if snapshot.last_activity is not None:
            words = "last activity" if width >= 100 else "activity"
            right += Content.styled(f"  {words} {ago(snapshot.last_activity)}", DIM)
        name = line(shorten(snapshot.root.name, width // 4), f"bold {BUSY}")
        room = max(8, width - right.cell_length - name.cell_length - len(others) - 4)
        ledger = ledger if len(ledger) <= room else "…" + ledger[1 - room :]
        return spread(Content.assemble(name, "  ", line(ledger), (others, WARN)), right, width)

    def _bar(self, cells: int) -> Content:
        """Every standing that is present gets a cell, however rare."""
        present = [word for word in (*_PASSING, *_TROUBLE, "active") if self.standings[word]]
        shares = [(STANDINGS[word].fill, STANDINGS[word].style, self.standings[word]) for word in present]
        rest = self.total - sum(count for _, _, count in shares)
        if rest > 0 or not shares:
            shares.append(("░", FAINT, max(1, rest)))
        spare, whole = max(0, cells - len(shares)), sum(count for _, _, count in shares)
        parts, counted = [], 0
        for fill, style, count in shares:
            size = 1 + spare * (counted + count) // whole - spare * counted // whole
            parts.append((fill * size, style))
            counted += count
        return Content.assemble(*parts)

    def _tally(self) -> Content:
        passing = self.snapshot.counts[State.PASSING]
        lead = Content.assemble((f"{passing} of {self.total}", "bold"), " passing")
        if not self.snapshot.checked and passing == self.standings["claimed"]:
            proofs = Content.styled(f"{passing} claimed, none checked", WARN)
        else:
            proofs = self._counts(_PASSING)
        return lead + ": " + proofs if proofs else lead

    def _counts(self, words: tuple[str, ...]) -> Content:
        counts = {word: self.standings[word] for word in words if self.standings[word]}
        return joined((line(f"{n} {word}", STANDINGS[word].style) for word, n in counts.items()), "  ")

    def _gate(self) -> list[Content]:
        snapshot = self.snapshot
        parts = [Content.assemble(("VCR ", DIM), (str(snapshot.vcr), "bold"))]
        if snapshot.gate.open:
            parts.append(Content.assemble(("gate ", DIM), "open"))
        else:
            holder = self.holder
            since = holder.since if holder and holder.state is State.ACTIVE else None
            age = f" ({duration(time.time() - since)})" if since and time.time() - since >= 60 else ""
            reason = line(snapshot.gate.reason or "")
            parts.append(Content.assemble(("gate closed: ", WARN), reason, (age, DIM)))
        if snapshot.next:
            upcoming = Content.assemble(("next: ", DIM), shorten(snapshot.next.id, 24))
            parts.append(clickable(upcoming, "next"))
        if not snapshot.checked and snapshot.entries:
            parts.append(self._first_step())
        return parts

    def _first_step(self) -> Content:
        if self.checkable:
            return clickable(hint("verify_all", "checks the claims"), "verify_all")
        if self.has_commands and not self.standings["claimed"]:
            return clickable(hint("verify", "checks an item"), "verify")
        return clickable(hint("bind", "binds a command to check with"), "bind")


def notice(problem: str, has_list: bool) -> Content:
    sequel = "Showing the last good list until it is mended." if has_list else "Waiting for it to be mended."
    return Content.assemble(("! ", f"bold {BAD}"), shorten(problem, 400), "  ", (sequel, "bold"))
