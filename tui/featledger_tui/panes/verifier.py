"""The verifier panel: our own checks as they run, and those that another process runs."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content
from textual.message import Message
from textual.worker import get_current_worker

from featledger.model.runs import MERGED_RUN, Report, Result, Run
from featledger.model.snapshot import Snapshot
from featledger.model.text import duration, shorten
from featledger.views.labels import roughly_ago
from featledger.views.outcomes import beyond_verdict, sweep_totals
from featledger_tui.styles import BLANK, BUSY, DIM, hint, joined, labelled, line, meter, outcome_label, prose
from featledger_tui.widgets.output import OutputPane

if TYPE_CHECKING:
    from featledger.gate.queue import QueueState, Underway
    from featledger.process.tail import OutputTail

_LOG_BYTES = 128 * 1024
_EARLIER_SHOWN = 20
_REST_RATIO = 9  # new output may take a tenth of the interface's time


class Verifier(OutputPane):
    class LogRead(Message):
        def __init__(self, run: Run, lines: list[str]) -> None:
            super().__init__()
            self.run, self.lines = run, lines

    def __init__(self) -> None:
        super().__init__("verifier")
        self._queue: QueueState | None = None  # None while our queue is idle
        self._tail: OutputTail | None = None
        self._version = -1
        self._rest_until = 0.0
        self._job: Underway | None = None
        self._unjudged: str | None = None  # the id that was started last, until its result comes
        self._retrying = False
        self._ours: dict[str, float] = {}  # by id: runs begun up to this time were our own
        self._latest: Run | None = None
        self._logged: Run | None = None  # the run shown from its log
        self._command = ""
        self._lines: Sequence[str] = ()
        self._results: list[Result] = []
        self._swept = BLANK
        self._idle = line("Loading…", DIM)

    def on_mount(self) -> None:
        self._timer = self.set_interval(0.05, self._pace, pause=True)
        self._redraw()

    @property
    def busy(self) -> bool:
        return self._queue is not None

    @property
    def live(self) -> bool:
        return self.busy or bool(self._logged and self._logged.running)

    def show(self, snapshot: Snapshot) -> None:
        if not self._command:
            self._idle = _invitation(snapshot)
            self._redraw()
        run = snapshot.latest_run
        if run is None or self.busy or run == self._latest or run.started <= self._ours.get(run.id, 0):
            return
        self._latest = run
        if self._logged is None or self._logged.number != run.number:
            self._begin(run.command)
        self._logged, self._tail, self._results, self._swept = run, None, [], BLANK
        self.run_worker(partial(self._read_log, run), group="log", exclusive=True, thread=True)
        self._redraw()

    def show_queue(self, state: "QueueState", tail: "OutputTail") -> None:
        working = bool(state.running or state.waiting or state.total)
        if working and not self.busy:
            self._results, self._swept, self._logged = [], BLANK, None
            self.workers.cancel_group(self, "log")
        if self._queue and self._queue.running:
            self._ours[self._queue.running.id] = time.time()
        self._queue = state if working else None
        if state.running is None:
            self._unjudged = None
        elif state.running is not self._job:
            self._job, self._tail, self._version = state.running, tail, -1
            self._begin(state.running.command, retrying=state.running.id == self._unjudged)
            # Only an item's command is retried; a second merged run is another run.
            self._unjudged = None if state.running.id == MERGED_RUN else state.running.id
        self._drain()
        self._redraw()

    def show_result(self, result: Result) -> None:
        self._ours[result.id] = time.time()
        self._results.append(result)
        self._unjudged = None
        self._drain()
        self._redraw()

    def show_answer(self, answer: str) -> None:
        """Show blame's answer in place of the trials that led to it."""
        self._results, self._swept = [], prose(answer, "bold")
        self._redraw()

    def show_sweep(self, report: Report) -> None:
        self._swept, self._logged = sweep_summary(report), None
        self._redraw()

    def _begin(self, command: str, retrying: bool = False) -> None:
        self._command, self._retrying, self._lines = command, retrying, ()
        self.rewind()

    def _pace(self) -> None:
        """Look at the output less often during a flood, which leaves time for keys."""
        if (began := time.monotonic()) >= self._rest_until:
            self._drain()
            self._rest_until = time.monotonic() + min(0.5, _REST_RATIO * (time.monotonic() - began))

    def _drain(self) -> None:
        if self._tail is not None and self._tail.version != self._version:
            self._version = self._tail.version
            self._lines = self._tail.lines(masked=False)
            self._redraw()
        else:
            self.tick()

    def _read_log(self, run: Run) -> None:
        from featledger.process.ansi import screen_lines

        cancelled, seen = get_current_worker().cancelled_event, 0
        while True:
            try:
                with run.log.open("rb") as log:
                    size = log.seek(0, os.SEEK_END)
                    if size != seen:
                        seen = size
                        log.seek(max(0, size - _LOG_BYTES))
                        lines = screen_lines(log.read(_LOG_BYTES), masked=False)
                        if size > _LOG_BYTES:
                            lines[:1] = ["… earlier output is left out"]
                        self.post_message(self.LogRead(run, lines))
            except OSError:
                pass  # A new run's log may not exist yet, and old logs are pruned.
            if not run.running or cancelled.wait(0.1):
                return

    def on_verifier_log_read(self, message: LogRead) -> None:
        if message.run == self._logged:
            self._lines = message.lines
            self._redraw()

    def _redraw(self) -> None:
        prompt = "retrying $ " if self._retrying else "$ "
        command = Content.assemble((prompt, DIM), prose(self._command[:2000], BUSY))
        head = command if self._command else self._idle
        self.set_text(head, self._lines, self._verdicts())
        if self.live:
            self._timer.resume()
        else:
            self._timer.pause()
        self.tick()

    def _verdicts(self) -> Content:
        if run := self._logged:
            return BLANK if run.running else _verdict(run)
        if self.busy:
            return BLANK
        # Of a long batch, repeat only what did not pass: its output has scrolled away.
        earlier = [result for result in self._results[:-1] if not result.passed]
        shown = earlier[-_EARLIER_SHOWN:] + self._results[-1:]
        lines = [_verdict(result, result.effect) for result in shown]
        return Content("\n").join(filter(None, [*lines, self._swept]))

    def tick(self) -> None:
        """Bring the border up to the clock."""
        status, note, run = BLANK, BLANK, self._logged
        if queue := self._queue:
            job, doing = queue.running, "retrying" if self._retrying else "running"
            status = _running(job.id, job.started, doing) if job else line("starting")
            if queue.unattended:
                status = line("auto-verify", DIM) + Content.styled(", ", DIM) + status
            note = self._progress(queue)
        elif run and run.running:
            status, note = _running(run.id, run.started), line("run by another process")
        elif run:
            status, note = line(run.id) + " " + outcome_label(run), line(roughly_ago(run.started))
        elif self._results and not self._swept:
            status = line(self._results[-1].id) + " " + outcome_label(self._results[-1])
        self.label(Content("Verifier: ") + status if status else Content("Verifier"), note)

    def _progress(self, queue: "QueueState") -> Content:
        parts = []
        if queue.total > 1:
            parts.append(
                meter(queue.done / queue.total, 10) + line(f"{queue.done} of {queue.total}", BUSY).pad_left(1)
            )
            if queue.ends and (left := queue.ends - time.time()) >= 1:
                parts.append(line(f"about {duration(left)} left"))
        if self._results:
            parts.append(line(shorten(self._results[-1].id, 12)) + " " + outcome_label(self._results[-1]))
        if queue.waiting:
            parts.append(line(f"{len(queue.waiting)} waiting: {shorten(', '.join(queue.waiting), 18)}"))
        return joined([*parts, hint("cancel", "cancels")], "  ")


def _running(id: str, started: float, doing: str = "running") -> Content:
    return line(f"{id} {doing} {duration(time.time() - started)}", BUSY)


def _verdict(outcome: Run | Result, effect: str = "") -> Content:
    text = Content.assemble(outcome_label(outcome), " ", line(outcome.id, "bold"), "  ")
    if outcome.objections:
        return text + line(outcome.grounds.complaint(outcome.objections[0]))
    text += line(beyond_verdict(outcome.verdict, outcome.line))
    return text + "  " + line(f"→ {effect}", "bold") if effect else text


def sweep_summary(report: Report) -> Content:
    verdicts, ids, heading = sweep_totals(report)
    reasons = Counter({reason: len(ids[reason]) for reason in ids})
    parts = [labelled(label, bold=True) + f" {count}" for label, count in verdicts.items()]
    checked = joined([line(heading or f"Ran {verdicts.total()}", "bold"), *parts], "   ")
    skipped = "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common(3))
    return checked + "\n" + line(f"Skipped: {skipped}", DIM) if skipped else checked


def _invitation(snapshot: Snapshot) -> Content:
    if any(entry.item.command for entry in snapshot.entries):
        keys = [
            hint("verify", "verifies the selected item"),
            hint("verify_all", "verifies all that is passing"),
        ]
        return Content("\n").join([line("Nothing has run yet.", DIM), *keys])
    lines = [line("No item has a command, so nothing can be verified yet.", DIM)]
    keys = [hint("prove", "finds and runs the claims' tests"), hint("bind", "binds one to the selected item")]
    return Content("\n").join([*lines, *keys])
