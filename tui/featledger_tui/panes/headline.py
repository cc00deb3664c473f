"""The top lines: where we are, claimed against verified, and the gate."""

import time
from collections import Counter

from rich.cells import cell_len
from textual.content import Content

from featledger.model import rules
from featledger.model.items import State
from featledger.model.proving import Outcome
from featledger.model.snapshot import Snapshot
from featledger.model.text import duration, plural, shorten, spaced
from featledger.views.activity import substance
from featledger.views.labels import (
    PASSING,
    STANDINGS,
    SYMBOLS,
    THIN,
    ago,
    passing_count,
    relative,
    unchecked_claims,
)
from featledger.views.proving import ProvingState
from featledger_tui.links import clickable
from featledger_tui.panes.run import open_job
from featledger_tui.proving.choices import EFFECTS
from featledger_tui.styles import BAD, BUSY, DIM, FAINT, STYLES, WARN, hint, hints, joined, line
from featledger_tui.widgets.bar import fitting, spread

_TROUBLE = ("regressed", "false_claim", "never_built", "failing", "for_review", "blocked")


class Headline:
    """Counts a snapshot once; `lines` is then cheap enough to call as the clock moves."""

    def __init__(self, snapshot: Snapshot, read_only: bool) -> None:
        self.stalled = False
        checks = snapshot.auto_check and not snapshot.job_at_work
        self.mode = "read-only" if read_only else "auto-verify on" if checks else ""
        self.snapshot = snapshot
        self.standings = Counter(entry.standing for entry in snapshot.entries)
        self.total = len(snapshot.entries)
        self.holder = next((entry for entry in snapshot.entries if entry.key == snapshot.gate.key), None)
        self.checkable = any(e.item.command for e in snapshot.entries if e.state is State.PASSING)
        self.unproven = sum(map(rules.lacks_proof, snapshot.entries))
        self.has_commands = any(entry.item.command for entry in snapshot.entries)

    def lines(self, width: int, with_keys: bool = True, proving: ProvingState | None = None) -> list[Content]:
        """The headline: always three lines, with a bar of one size, so that nothing jumps."""
        cells = max(12, (width - 50) // 3)
        tallies = (self._tally("marked passing"), self._tally("passing"), self._tally("passing", brief=True))
        counts = self.bar(cells) + "  " + fitting(tallies, width - cells - 2)
        proving = proving or ProvingState()
        step = (_waiting(proving) or self._first_step(proving)) if with_keys else Content()
        return [self._place(width), counts, self._gate_and_job(width, step)]

    def _gate_and_job(self, width: int, step: Content) -> Content:
        job = open_job(self.snapshot)
        if job is None:
            return self._gate(width, step)
        from featledger_tui.jobs.strip import job_badge

        right = clickable(job_badge(job), "run")
        return spread(self._gate(width - right.cell_length - 2, Content()), right, width)

    def _place(self, width: int) -> Content:
        snapshot, head = self.snapshot, self.snapshot.head
        is_absent = not (snapshot.entries or snapshot.problem or snapshot.ledger.exists())
        ledger = "no ledger yet" if is_absent else relative(snapshot.ledger, snapshot.root)
        others = f" (+{plural(len(snapshot.other_ledgers), 'other')})" if snapshot.other_ledgers else ""
        commit = (head.commit or "")[:7]
        branch = shorten(head.branch or ("detached" if commit else "no git"), width // 5)
        right = Content.assemble(branch, (f" {commit}".rstrip(), DIM))
        if self.stalled:
            quiet = f" {duration(time.time() - snapshot.last_activity)}" if snapshot.last_activity else ""
            right += Content.styled(f"  {SYMBOLS['warning']} stalled{quiet}", f"bold {BAD}")
        elif snapshot.last_activity is not None:
            words = "last activity" if width >= 100 else "activity"
            right += Content.styled(f"  {words} {ago(snapshot.last_activity)}", DIM)
            right += self._last_act(
                width - right.cell_length - cell_len(snapshot.root.name + ledger + others)
            )
        if self.mode:
            right = Content.assemble((f" {self.mode} ", "bold on $primary 25%"), "  ", right)
        name = line(shorten(snapshot.root.name, width // 4), f"bold {BUSY}")
        room = max(8, width - right.cell_length - name.cell_length - len(others) - 4)
        ledger = ledger if len(ledger) <= room else "…" + ledger[1 - room :]
        return spread(Content.assemble(name, "  ", line(ledger), (others, WARN)), right, width)

    def _last_act(self, spare: int) -> Content:
        """What an agent just did, unless something else has happened since."""
        snapshot, room = self.snapshot, min(spare - len(self.mode) - 10, 44)
        act = snapshot.activity[0] if snapshot.activity else None
        if act is None or room < 24 or act.time < (snapshot.last_activity or 0):
            return Content()
        said = line(
            f": {spaced(act.kind)} {substance(act)}", BAD if act.kind in ("denied", "caught") else DIM
        )
        return clickable(said.truncate(room, ellipsis=True), "run")

    def bar(self, cells: int) -> Content:
        """The bar of standings. Each one that is present gets a cell, however rare."""
        present = [word for word in (*PASSING, *_TROUBLE, "active", "leased") if self.standings[word]]
        shares = [(STANDINGS[word].stroke, STYLES[word], self.standings[word]) for word in present]
        rest = self.total - sum(count for _, _, count in shares)
        if rest > 0 or not shares:
            shares.append((THIN, FAINT, max(1, rest)))
        spare, whole = max(0, cells - len(shares)), sum(count for _, _, count in shares)
        parts, counted = [], 0
        for fill, style, count in shares:
            size = 1 + spare * (counted + count) // whole - spare * counted // whole
            parts.append((fill * size, style))
            counted += count
        return Content.assemble(*parts)

    def _tally(self, words: str, brief: bool = False) -> Content:
        passing = self.snapshot.counts[State.PASSING]
        lead = Content.assemble((passing_count(self.snapshot), "bold"), f" {words}")
        if (claims := unchecked_claims(self.snapshot)) and passing == self.standings["claimed"]:
            proofs = Content.styled(claims, WARN)
        else:
            proofs = self._counts(PASSING, brief)
        return hints(lead + ": " + proofs if proofs else lead, self._counts(_TROUBLE, brief))

    def _counts(self, words: tuple[str, ...], brief: bool) -> Content:
        counts = {word: self.standings[word] for word in words if self.standings[word]}
        texts = {
            word: f"{SYMBOLS[word]} {n}" if brief else f"{n} {spaced(word)}" for word, n in counts.items()
        }
        return joined((line(text, STYLES[word]) for word, text in texts.items()), "  ")

    def _gate(self, width: int, step: Content) -> Content:
        snapshot = self.snapshot
        proven = " proven" if snapshot.vcr.activated else ""
        vcr = snapshot.vcr
        parts = [Content.assemble(("VCR ", DIM), (vcr.ratio, "bold"), (proven, DIM), (vcr.caveat, WARN))]
        if snapshot.gate.open:
            parts.append(Content.assemble(("gate ", DIM), "open"))
        else:
            holder = self.holder
            since = holder.since if holder and holder.state is State.ACTIVE else None
            age = f" ({duration(time.time() - since)})" if since and time.time() - since >= 60 else ""
            reason = line(snapshot.gate.reason or "")
            parts.append(Content.assemble(("gate closed: ", WARN), reason, (age, DIM)))
        upcoming = Content()
        if snapshot.next and snapshot.next.key != snapshot.gate.key:
            upcoming = clickable(Content.assemble(("next: ", DIM), shorten(snapshot.next.id, 24)), "next")
        return fitting((hints(*parts, upcoming, step), hints(*parts, step), hints(*parts)), width)

    def _first_step(self, proving: ProvingState) -> Content:
        checked = self.snapshot.checked
        if self.checkable and not checked:
            return hint("verify_all", "verifies the claims")
        if self.unproven > len(proving.items):
            return hint("prove", f"proves {plural(self.unproven, 'claim')}")
        return hint("verify", "verifies an item") if self.has_commands and not checked else Content()


def _waiting(proving: ProvingState) -> Content:
    """The key that shows a run of `prove`, or those of its results that can be taken."""
    if proving.running:
        return hint("prove", "shows prove at work")
    results = [each for each in proving.items if each.outcome in EFFECTS]
    proven = sum(each.outcome is Outcome.PROVEN for each in results)
    words = f"shows {plural(len(results), 'result')}" + (f", {proven} proven" if proven else "")
    return hint("prove", words).stylize(f"bold {BUSY}") if results else Content()


def notice(problem: str, has_list: bool) -> Content:
    sequel = "Showing the last good list until it is mended." if has_list else "Waiting for it to be mended."
    return Content.assemble(("! ", f"bold {BAD}"), shorten(problem, 400), "  ", (sequel, "bold"))
