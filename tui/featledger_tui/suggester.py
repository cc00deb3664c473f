"""Suggesting commands for items, on a thread of its own: reading tests must not hold up a key or a write."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from featledger.model.errors import FeatledgerError
from featledger.model.records import field, record
from featledger.model.snapshot import Entry, Snapshot
from featledger.store.crash_log import explain

if TYPE_CHECKING:
    from featledger.curate.binding.binder import Binder, Suggestion
    from featledger.project import Project

SHOWN = 3


@record
class Offers:
    by_key: dict[str, list["Suggestion"]] = field(default_factory=dict)
    tests: int = 0  # in the whole project
    problem: str = ""


class Suggester:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._thread = ThreadPoolExecutor(1, "binder")
        self._binder: Binder | None = None
        self._built_from: object = None

    def suggest(self, snapshot: Snapshot, entries: Sequence[Entry]) -> "asyncio.Future[Offers]":
        return asyncio.wrap_future(self._thread.submit(self._suggest, snapshot, entries))

    async def count(self, command: str) -> int | None:
        """How many tests a command selects, as of the last suggestions. None if that cannot be told."""
        return await asyncio.wrap_future(
            self._thread.submit(lambda: self._binder.count_tests(command) if self._binder else None)
        )

    def _suggest(self, snapshot: Snapshot, entries: Sequence[Entry]) -> Offers:
        try:
            binder = self._current(snapshot)
            return Offers({entry.key: binder.suggest(entry)[:SHOWN] for entry in entries}, binder.test_count)
        except FeatledgerError as error:
            return Offers(problem=error.message)
        except Exception as error:  # A command can still be typed.
            return Offers(problem=explain(error))

    def _current(self, snapshot: Snapshot) -> "Binder":
        from featledger.curate.binding.binder import Binder

        code = self._project.code(snapshot.config).fingerprint
        source = (code, snapshot.head, [entry.key for entry in snapshot.entries])
        if self._binder is None or source != self._built_from:
            self._binder, self._built_from = Binder(self._project, snapshot), source
        return self._binder

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
