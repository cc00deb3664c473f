"""The record of runs, and their logs."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from featledger.model.errors import StoreError
from featledger.model.grounds import NO_GROUNDS, Grounds
from featledger.model.records import replace
from featledger.model.runs import WALK_THROUGH, Run, Verdict, code_part
from featledger.store.accepted import is_waived
from featledger.store.artifacts import artifacts_of, prune_artifacts
from featledger.store.codec import grounds_text, to_grounds
from featledger.store.database import Connection, decoding
from featledger.store.folders import make_folder

RUNS_KEPT_PER_ITEM = 20
LOG_BYTES_KEPT = 100_000_000
_PRUNE_LOGS_EVERY = 10  # runs
_LOG_NUMBERS = count()  # some clocks are too coarse to tell two logs apart

_COLUMNS = """number, key, id, exam, command, code, code_after, settings, commit_hint, started, seconds,
    verdict, summary, reason, control, grounds, log, pid"""


_VERDICTS = {None: None} | {verdict.value: verdict for verdict in Verdict}


class RunVerdict(NamedTuple):
    """The part of a run that decides a proof."""

    verdict: str
    settings: str
    grounds: Grounds


@lru_cache(maxsize=256)  # thousands of runs show one of a few
def _run_verdict(verdict: str, settings: str, grounds: str) -> RunVerdict:
    return RunVerdict(verdict, settings, to_grounds(grounds))


class Runs:
    def __init__(self, db: Connection, ledger: str, logs: Path) -> None:
        self._db = db
        self._ledger = ledger
        self._logs = logs

    def begin(
        self,
        key: str,
        id: str,
        spec_hash: str,
        command: str,
        code: str,
        settings: str,
        commit: str,
        log: Path,
    ) -> int:
        row = (
            self._ledger,
            key,
            id,
            spec_hash,
            command,
            code,
            code,
            settings,
            commit,
            time.time(),
            log.name,
            os.getpid(),
        )
        cursor = self._db.execute(
            """INSERT INTO runs (ledger, key, id, exam, command, code, code_after, settings, commit_hint,
            started, log, pid, seconds, summary) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, '')""",
            row,
        )
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def finish(
        self,
        number: int,
        verdict: Verdict,
        summary: str,
        seconds: float,
        code_after: str,
        reason: str = "",
        control: str = "",
        grounds: Grounds = NO_GROUNDS,
    ) -> None:
        # In a store that was created again, the number may be another process's run.
        cursor = self._db.execute(
            """UPDATE runs SET verdict = ?, summary = ?, reason = ?, control = ?, grounds = ?, seconds = ?,
            code_after = ? WHERE number = ? AND pid = ?""",
            (
                verdict,
                summary,
                reason,
                control,
                grounds_text(grounds),
                seconds,
                code_after,
                number,
                os.getpid(),
            ),
        )
        if not cursor.rowcount:
            raise StoreError("The store was deleted during the run, so its result is lost. Verify again.")

    def carry_over(self, code: str, to: str) -> None:
        """Makes the runs on one fingerprint count for another, which differs only by a report of ours."""
        self._db.executemany(
            "UPDATE runs SET code_after = ? WHERE ? IN (code, code_after)",
            [(to, code), (code_part(to), code_part(code))],
        )

    def discard(self, number: int) -> None:
        """Forgets a run that a repeat of it stands for."""
        self._db.execute("DELETE FROM runs WHERE number = ? AND pid = ?", (number, os.getpid()))

    def prune(self, key: str, number: int) -> None:
        self.prune_each({key: number})

    def prune_each(self, latest: Mapping[str, int]) -> None:
        """Forgets these items' old runs, but never the last pass of a wording: its proof rests on that."""
        self._db.executemany(
            """DELETE FROM runs WHERE ledger = :ledger AND key = :key
            AND number NOT IN (
                SELECT number FROM runs WHERE ledger = :ledger AND key = :key
                ORDER BY number DESC LIMIT :kept)
            AND number NOT IN (
                SELECT max(number) FROM runs WHERE ledger = :ledger AND key = :key
                AND verdict IN ('pass', 'flaky') GROUP BY exam, verdict)""",
            [{"ledger": self._ledger, "key": key, "kept": RUNS_KEPT_PER_ITEM} for key in latest],
        )
        if any(number % _PRUNE_LOGS_EVERY == 0 for number in latest.values()):
            self._prune_logs()
        if self._left_artifacts(latest.values()):
            self.prune_artifacts()

    def _left_artifacts(self, numbers: Iterable[int]) -> bool:
        rows = (self._db.execute("SELECT log FROM runs WHERE number = ?", (number,)) for number in numbers)
        return any(os.path.exists(artifacts_of(self._logs / log)) for row in rows for (log,) in row)

    def prune_artifacts(self) -> None:
        """Holds the artifacts to their cap, but spares each item's last good and last failing pictures."""
        rows = self._db.execute(
            """SELECT log, ledger, key, command = ?, verdict IN ('pass', 'flaky'),
            verdict IN ('fail', 'timeout') FROM runs""",
            (WALK_THROUGH,),
        )
        prune_artifacts(artifacts_of(self._logs / "any").parent, [(row[0], tuple(row[1:])) for row in rows])

    def _prune_logs(self) -> None:
        wanted = {name for (name,) in self._db.execute("SELECT DISTINCT log FROM runs")}
        room = LOG_BYTES_KEPT
        with suppress(OSError):
            for log in sorted(self._logs.iterdir(), reverse=True):
                room -= log.stat().st_size if log.name in wanted else 0
                if room < 0 or log.name not in wanted:
                    log.unlink()

    def exist(self) -> bool:
        return self._db.execute("SELECT 1 FROM runs WHERE ledger = ?", (self._ledger,)).fetchone() is not None

    def of(self, key: str) -> list[Run]:
        query = f"SELECT {_COLUMNS} FROM runs WHERE ledger = ? AND key = ? ORDER BY number DESC"
        return self._runs(self._db.execute(query, (self._ledger, key)))

    def last_by_key(self) -> dict[str, Run]:
        query = f"""SELECT {_COLUMNS} FROM runs
            WHERE number IN (SELECT max(number) FROM runs WHERE ledger = ? GROUP BY key)"""
        return {run.key: run for run in self._runs(self._db.execute(query, (self._ledger,)))}

    def last_success(self) -> dict[str, RunVerdict]:
        """The last pass, clean or flaky, of each spec hash on any code."""
        return self._last("verdict IN ('pass', 'flaky')")

    def last_on(self, code: str) -> dict[str, RunVerdict]:
        """The last run of each spec hash on this code and environment, leaving out cancelled runs."""
        # A run that recorded no environment counts only until its check has run in a recorded one.
        unrecorded = self._last("verdict != 'cancelled' AND ? IN (code, code_after)", code_part(code))
        if unrecorded:
            recorded = self._last("verdict != 'cancelled' AND instr(code, ?) = 1", f"{code_part(code)}+")
            unrecorded = {spec: run for spec, run in unrecorded.items() if spec not in recorded}
        return unrecorded | self._last("verdict != 'cancelled' AND ? IN (code, code_after)", code)

    def verdicts_on(self, code: str, key: str, spec_hash: str) -> list[Verdict]:
        """What the finished runs of an item's check showed on this code and environment, newest first."""
        runs = (run for run in self.of(key) if run.spec_hash == spec_hash and run.ran_on(code))
        return [run.verdict for run in runs if run.verdict]

    def last_walks(self) -> dict[str, RunVerdict]:
        """The last walk-through of each `walk_hash`, on any code."""
        return self._last("command = ?", WALK_THROUGH)

    def _last(self, condition: str, *values: str) -> dict[str, RunVerdict]:
        # The plus keeps SQLite off the index, which is slower than reading the table.
        query = f"""SELECT exam, verdict, settings, grounds FROM runs
            WHERE number IN (SELECT max(number) FROM runs WHERE +ledger = ? AND {condition} GROUP BY exam)"""
        rows = self._db.execute(query, (self._ledger, *values))
        return {spec: _run_verdict(verdict, settings, grounds) for spec, verdict, settings, grounds in rows}

    @decoding()
    def _runs(self, rows: Iterable[Any]) -> list[Run]:
        runs = []
        for row in rows:
            verdict, summary, reason, control, grounds, log, pid = row[-7:]
            running = verdict is None and _is_alive(pid, started=row[9])
            rest = (
                _VERDICTS[verdict],
                summary,
                log,
                self._logs,
                running,
                reason,
                control,
                to_grounds(grounds),
            )
            run = Run(*row[:-7], *rest)  # type: ignore[call-arg]
            if grounds and (raised := run.grounds.objections(run.spec_hash)):
                standing = (kind for kind in raised if not is_waived(self._db, self._ledger, raised[kind]))
                run = replace(run, objections=tuple(standing))
            runs.append(run)
        return runs


def new_log(logs: Path) -> Path:
    """The path for a new log."""
    with suppress(OSError):
        make_folder(logs)
    return logs / log_name()


def log_name() -> str:
    """A name that no log has yet. Names sort by age."""
    return f"{time.time_ns()}-{os.getpid()}-{next(_LOG_NUMBERS)}.log"


def _is_alive(pid: int, started: float) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        # A process born after the run began has merely inherited the number.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= started + 2
    except psutil.Error:
        return False
