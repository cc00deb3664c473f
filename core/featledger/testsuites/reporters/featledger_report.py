"""Writes one runner's report."""

from __future__ import annotations

import os
import time
from json import dumps
from os import write

FOLDER = os.path.dirname(os.path.abspath(__file__))
_QUIET = "FEATLEDGER_NO_REPORT"
_MESSAGE_CHARACTERS = 4000


def is_wanted() -> bool:
    quiet = os.environ.get(_QUIET, "")
    return not quiet.startswith("1") and FOLDER not in quiet and not Report.under_way


class Report:
    under_way = False  # a test may clear the environment

    def __init__(self, runner: str, arguments: list[str]) -> None:
        # Opened now, since tests may replace the file system.
        name = f"{FOLDER}/{time.time():.6f}-{os.getpid()}.jsonl"
        self._file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._pid = os.getpid()
        self._quiet = os.environ.get(_QUIET, "")
        os.environ[_QUIET] = f"{self._quiet}:{FOLDER}"
        Report.under_way = True
        self._write(runner=runner, arguments=arguments, cwd=os.getcwd())

    def add(self, id: str, file: str, status: str, message: str = "", labels: str = "") -> None:
        self._write(id=id, file=file, status=status, message=message[:_MESSAGE_CHARACTERS], labels=labels)

    def close(self, complete: bool = True) -> None:
        if complete:
            self._write()
        os.environ[_QUIET] = self._quiet
        Report.under_way = False

    def _write(self, **fields: object) -> None:
        if os.getpid() == self._pid:
            write(self._file, (dumps(fields) + "\n").encode())
