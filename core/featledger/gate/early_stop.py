"""Stopping a sweep where every check fails to start for one reason, such as a server that is down."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from pathlib import Path

from featledger.gate.settle import Tried
from featledger.gate.tasks import Alone, Task
from featledger.model.runs import Cause, Verdict
from featledger.model.snapshot import Entry
from featledger.shell.script import commands, parse

_IN_ORDER = 3  # failures, after which the last and the middle check are tried: neighbours tend to be alike
_ENOUGH = _IN_ORDER + 2
_SERVER = re.compile(r"\w+://[^/]*|\$\{?\w+")


class EarlyStop:
    """Judges each family of checks apart: those with the same programs, top-level folders and servers."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._faults: dict[Hashable, set[str | None]] = defaultdict(set)  # None for a check that started
        self._counts: dict[Hashable, int] = defaultdict(int)
        self._families: dict[str, Hashable] = {}  # by key
        self._started: list[Entry] = []  # not yet sorted into families, which most sweeps never need

    def after(self, task: Task, tried: Iterable[Tried], waiting: deque[Task]) -> dict[Alone, str]:
        """Takes from `waiting` what is not worth a try, and returns it with the reason."""
        for entry, attempt in tried:
            if attempt.verdict is Verdict.ERROR and attempt.cause in (Cause.MACHINE, Cause.LOADING):
                self._faults[self._family(entry)].add(attempt.line)
            else:
                self._started.append(entry)
        if not (isinstance(task, Alone) and self._faults):
            return {}
        while self._started:
            self._faults[self._family(self._started.pop())].add(None)
        family = self._family(task.entries[0])
        faults = self._faults[family]
        if len(faults) != 1 or None in faults:
            return {}
        [fault] = faults
        self._counts[family] += 1
        rest = [
            each for each in waiting if isinstance(each, Alone) and self._family(each.entries[0]) == family
        ]
        if self._counts[family] < _IN_ORDER or not rest:
            return {}
        if any(each.merged and each.merged.line != fault for each in rest):
            faults.add(None)
        elif self._counts[family] < _ENOUGH:
            sample = rest[-1] if self._counts[family] == _IN_ORDER else rest[len(rest) // 2]
            waiting.remove(sample)
            waiting.appendleft(sample)
        else:
            for each in rest:
                waiting.remove(each)
            return dict.fromkeys(rest, f"{_ENOUGH} checks like it could not start ({fault})")
        return {}

    def _family(self, entry: Entry) -> Hashable:
        text = entry.item.command or ""
        if entry.key not in self._families:
            parts = [command for command in commands(parse(text)) if command.words]
            words = [word.rpartition("=")[2] for command in parts for word in command.words]
            tops = {os.path.normpath(word).partition("/")[0] for word in words}
            self._families[entry.key] = (
                entry.item.cwd,
                frozenset(
                    (command.folder, os.path.dirname(command.words[0]) or command.words[0])
                    for command in parts
                ),
                frozenset(top for top in tops if os.path.isdir(self._root / top)),
                frozenset(_SERVER.findall(text)),
            )
        return self._families[entry.key]
