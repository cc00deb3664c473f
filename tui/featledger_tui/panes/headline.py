"""The top lines: how much is proven and what needs the person, the bar, the counts and the gate."""

import time
from collections import Counter

from textual.content import Content

from featledger.model import rules
from featledger.model.findings import needing_a_person
from featledger.model.items import State
from featledger.model.proving import Outcome
from featledger.model.snapshot import Snapshot
from featledger.model.text import duration, plural, shorten, spaced
from featledger.views.activity import substance
from featledger.views.figure import bar_cells, figure, legend_label, tally
from featledger.views.labels import DASHED, LABELS, SOLID, STANDINGS, SYMBOLS, THIN, ago, relative
from featledger.views.proving import ProvingState
from featledger_tui.links import clickable
from featledger_tui.panes.run import open_job
from featledger_tui.proving.choices import EFFECTS
from featledger_tui.styles import (
    ACCENT,
    BAD,
    BLANK,
    BUSY,
    DIM,
    FAINT,
    GOOD,
    STYLES,
    WARN,
    hint,
    hints,
    joined,
    line,
)
from featledger_tui.widgets.bar import fitting, spread

_FILLS = {"good": "$success", "cool": "$secondary", "warn": "$warning", "bad": "$error"}
_FILLS |= {"busy": "$primary", "accent": "$accent"}
_TEXTURES = {SOLID: "█", DASHED: "▒", THIN: "░"}  # for a terminal without colour
_LEAST_ACT, _MOST_ACT = 24, 44  # cells


class Headline:
    """Counts a snapshot once; `lines` is then cheap enough to call as the clock moves."""

    def __init__(self, snapshot: Snapshot, read_only: bool) -> None:
        self.stalled = False
        checks = snapshot.auto_check and not snapshot.job_at_work
        self.mode = "read-only" if read_only else "auto-verify on" if checks else ""
        self.snapshot = snapshot
        self.standings = tally(snapshot)
        self.needs = needing_a_person(snapshot.findings)
        self.questions = sum(bool(each.question) and not each.done for each in snapshot.backlog.entries)
        self.holder = next((entry for entry in snapshot.entries if entry.key == snapshot.gate.key), None)
        self.checkable = any(e.item.command for e in snapshot.entries if e.state is State.PASSING)
        self.unproven = sum(map(rules.lacks_proof, snapshot.entries))
        self.has_commands = any(entry.item.command for entry in snapshot.entries)

    def lines(
        self, width: int, colour: bool, with_keys: bool = True, proving: ProvingState | None = None
    ) -> list[Content]:
        """Always three lines, so that nothing jumps."""
        proving = proving or ProvingState()
        step = (_waiting(proving) or self._first_step(proving)) if with_keys else BLANK
        lead = hints(self.figure(), self._needs(), self._questions())
        top = spread(lead, self._place(width - lead.cell_length - 2), width)
        return [top, self.block_bar(width, colour), self.under_bar(width, step)]

    def figure(self) -> Content:
        proven, rest, caveat = figure(self.snapshot)
        return Content.assemble(
            (str(proven), f"bold {GOOD if proven else ''}"), (f" {rest}", "bold"), (caveat, WARN)
        )

    def _needs(self) -> Content:
        if not self.needs:
            return BLANK
        count, worst = len(self.needs), LABELS[self.needs[0].severity]
        words = f"{worst.symbol} {count} {'needs' if count == 1 else 'need'} you"
        style = f"bold {STYLES[self.needs[0].severity]}"
        return clickable(Content.styled(words, style), "findings")

    def _questions(self) -> Content:
        words = f"? {plural(self.questions, 'question')}"
        text = Content.styled(words, f"bold {ACCENT}")
        return clickable(text, "backlog") if self.questions else BLANK

    def _place(self, room: int) -> Content:
        """The project, its branch and its latest activity. Short of room, what never changes goes first."""
        snapshot, head = self.snapshot, self.snapshot.head
        name = line(shorten(snapshot.root.name, max(8, room // 3)), f"bold {BUSY}")
        is_absent = not (snapshot.entries or snapshot.problem or snapshot.ledger.exists())
        path = "no ledger yet" if is_absent else relative(snapshot.ledger, snapshot.root)
        others = f" (+{plural(len(snapshot.other_ledgers), 'other')})" if snapshot.other_ledgers else ""
        ledger = line(path if len(path) <= 32 else "…" + path[-31:], DIM) + Content.styled(others, WARN)
        branch = line(
            shorten(head.branch or ("detached" if head.commit else "no git"), max(8, room // 4)), DIM
        )
        mode = Content.styled(f" {self.mode} ", "on $primary 22%") if self.mode else BLANK
        activity = self._activity()
        choices = (
            (mode, name, ledger, branch, activity),
            (mode, name, ledger if others or is_absent else branch, activity),
            (mode, name, activity),
            (activity if self.stalled else mode or name,),
        )
        place = fitting((joined(filter(None, parts), "  ") for parts in choices), room)
        return place + self._last_act(min(room - place.cell_length - 2, _MOST_ACT))

    def _activity(self) -> Content:
        last = self.snapshot.last_activity
        if self.stalled:
            quiet = f" {duration(time.time() - last)}" if last else ""
            return Content.styled(f"{SYMBOLS['warning']} stalled{quiet}", f"bold {BAD}")
        return BLANK if last is None else Content.styled(f"activity {ago(last)}", DIM)

    def _last_act(self, room: int) -> Content:
        """What an agent just did, unless something else has happened since."""
        snapshot = self.snapshot
        act = snapshot.activity[0] if snapshot.activity else None
        if act is None or self.stalled or room < _LEAST_ACT or act.time < (snapshot.last_activity or 0):
            return BLANK
        said = line(
            f": {spaced(act.kind)} {substance(act)}", BAD if act.kind in ("denied", "caught") else DIM
        )
        return clickable(said.truncate(room, ellipsis=True), "run")

    def bar(self, cells: int) -> Content:
        """The bar as a line, for a row of a table."""
        shares = bar_cells(self.standings or {"not_started": 1}, cells)
        return Content.assemble(
            *(
                (STANDINGS[word].stroke * n, FAINT if STYLES[word] == DIM else STYLES[word])
                for word, n in shares
            )
        )

    def block_bar(self, cells: int, colour: bool) -> Content:
        """The bar a whole line thick."""
        shares = bar_cells(self.standings or {"not_started": 1}, cells)
        return Content.assemble(*(_block(word, n, colour) for word, n in shares))

    def under_bar(self, width: int, step: Content = BLANK) -> Content:
        """The counts, and what fits beside them of the gate, the next item, and the job or a first step."""
        if job := open_job(self.snapshot):
            from featledger_tui.jobs.strip import job_badge

            step = clickable(job_badge(job), "run")
        gate, wordy, brief = self._gate(), self._counts(brief=False), self._counts(brief=True)
        for counts, sides in (
            (wordy, (gate, self._next(), step)),
            (wordy, (gate, step)),
            (brief, (gate, step)),
        ):
            if counts.cell_length + 2 + hints(*sides).cell_length <= width:
                return spread(counts, hints(*sides), width)
        if not gate:
            return spread(brief, step, width)
        return spread(hints(brief, gate), step if job else BLANK, width)

    def _counts(self, brief: bool) -> Content:
        # Without their words, standings that look alike are counted as one.
        counts: Counter[tuple[str, str, str]] = Counter()
        for word, count in self.standings.items():
            if STYLES[word] != DIM:
                counts[SYMBOLS[word], "" if brief else f" {legend_label(word).word}", STYLES[word]] += count
        parts = (line(f"{symbol} {count}{words}", style) for (symbol, words, style), count in counts.items())
        return joined(parts, "  " if brief else "   ")

    def _gate(self) -> Content:
        """Why the gate is closed. An open one is no news."""
        gate, holder = self.snapshot.gate, self.holder
        if gate.open:
            return BLANK
        since = holder.since if holder and holder.state is State.ACTIVE else None
        age = f" ({duration(time.time() - since)})" if since and time.time() - since >= 60 else ""
        return Content.assemble(("gate closed: ", DIM), line(gate.reason or ""), (age, DIM))

    def _next(self) -> Content:
        upcoming = self.snapshot.next
        if upcoming is None or upcoming.key == self.snapshot.gate.key:
            return BLANK
        return clickable(Content.assemble(("next: ", DIM), line(shorten(upcoming.id, 24))), "next")

    def _first_step(self, proving: ProvingState) -> Content:
        checked = self.snapshot.checked
        if self.checkable and not checked:
            return hint("verify_all", "verifies the claims")
        if self.unproven > len(proving.items):
            return hint("prove", f"tries to prove {plural(self.unproven, 'claim')}")
        return hint("verify", "verifies an item") if self.has_commands and not checked else Content()


def _block(word: str, cells: int, colour: bool) -> Content:
    """One standing's part of the bar. Proof is solid, a claim is hatched, and what is unfinished is pale."""
    standing = STANDINGS[word]
    if not colour:
        return Content(_TEXTURES[standing.stroke] * cells)
    if (fill := _FILLS.get(standing.tone)) is None:
        return Content.styled(" " * cells, "on $panel")
    if standing.stroke == DASHED:
        return Content.styled("╱" * cells, f"{fill} on {fill} 45%")
    return Content.styled(" " * cells, f"on {fill}" if standing.stroke == SOLID else f"on {fill} 28%")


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
