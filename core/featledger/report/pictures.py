"""Choosing the pictures of a report, and making them small enough to embed."""

import base64
import io
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from featledger.model.pictures import Shot
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.report.content import Section
from featledger.snapshot.evidence import galleries, last_shots
from featledger.store.images import NoImage, read_image

BYTES_EMBEDDED = 4_000_000
_MOST_EMBEDDED = 60
_SIZE = (960, 1440)


def shots_by_id(
    project: Project, snapshot: Snapshot, sections: Iterable[Section]
) -> dict[str, tuple[Shot, ...]]:
    """Where each item of these sections ended: its failing picture and the last good one, or just one."""
    wanted = {row.id for section in sections for row in section.rows}
    uses = Counter(entry.id for entry in snapshot.entries)  # a row names only an id
    entries = [each for each in snapshot.entries if each.id in wanted and uses[each.id] == 1]
    if not (entries := [each for each in entries if each.last_run or each.screenshots]):
        return {}
    with project.store.reading() as db:
        runs = project.runs(db)
        return {entry.id: last_shots(galleries(entry, runs.of(entry.key))) for entry in entries}


class Embedder:
    """Encodes pictures anew, so that none of a file's own bytes gets into the page, until that is full."""

    def __init__(self) -> None:
        self._bytes, self._count = BYTES_EMBEDDED, _MOST_EMBEDDED

    def address(self, path: Path) -> str:
        if self._bytes > 0 and self._count > 0:
            read_image(path, _SIZE).save(encoded := io.BytesIO(), "JPEG", quality=75)
            data = base64.b64encode(encoded.getvalue()).decode()
            self._bytes, self._count = self._bytes - len(data), self._count - 1
            if self._bytes >= 0:
                return f"data:image/jpeg;base64,{data}"
        raise NoImage("Left out, to keep this page small. The workbench shows it.")
