"""Following a job's feed from now on, as `tail -F` would."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from featledger.model.activity import Activity
from featledger.store.folders import make_folder, open_private


class FeedTail:
    def __init__(self, path: str) -> None:
        self._path = Path(path)
        self._file = self._open()
        self._file.seek(0, os.SEEK_END)

    def read(self) -> Iterator[Activity]:
        """The lines added since the last call, oldest first."""
        # Asked first, since a file that has been put aside grows no more.
        try:
            put_aside = not os.path.samestat(self._path.stat(), os.fstat(self._file.fileno()))
        except FileNotFoundError:
            put_aside = True
        yield from self._whole_lines()
        if put_aside:
            self._file.close()
            self._file = self._open()
            yield from self._whole_lines()

    def close(self) -> None:
        self._file.close()

    def _open(self) -> BinaryIO:
        make_folder(self._path.parent)
        return open(open_private(self._path, os.O_RDONLY | os.O_CREAT), "rb")

    def _whole_lines(self) -> Iterator[Activity]:
        while (line := self._file.readline()).endswith(b"\n"):
            with suppress(TypeError, ValueError):
                yield Activity(**json.loads(line))
        self._file.seek(-len(line), os.SEEK_CUR)
