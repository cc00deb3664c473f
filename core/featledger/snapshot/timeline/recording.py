"""Writing down an outside edit that no commit holds. Git itself tells of the others."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from featledger.model.items import Item, State
from featledger.model.view import Head
from featledger.snapshot.project import Project
from featledger.snapshot.timeline.sightings import differences, outside_sightings
from featledger.store.database import Connection
from featledger.store.events import Counts
from featledger.store.memory import Memory


def record_outside_edits(
    project: Project,
    db: Connection,
    head: Head,
    memory: Memory,
    last_seen: Mapping[str, Item],
    moved: tuple[Sequence[Item] | None, Sequence[Item]] | None,
) -> None:
    """`memory` is already up to date. Where HEAD has `moved`, the old HEAD's items and the new one's."""
    # Until a merge is committed, the other side's work is in the file and looks like an edit.
    if project.repository and (project.repository.git_dir / "MERGE_HEAD").exists():
        return
    old, new = list(last_seen.values()), project.parse(memory.data).items
    pairs = (*last_seen.items(), *zip(memory.keys, new, strict=True))
    keys = {(item.id, item.title): key for key, item in pairs}
    held = memory.held | {key for key, mark in memory.marks.items() if mark.regressed}
    recorded = [each for _, each in differences(moved[0], old)] if moved and moved[0] is not None else []
    found = list(outside_sightings(moved[1] if moved else old, new, keys, held, recorded))
    if found:
        events, when = project.events(db, head), _edited_at(project)
        events.add([replace(each, time=when, head=head.commit) for each in found])
        events.add_counts(Counts(when, len(new), sum(item.state is State.PASSING for item in new), None))


def _edited_at(project: Project) -> float:
    """An edit at night is first seen in the morning. A file's clock is too coarse for a recent one."""
    now = time.time()
    with suppress(OSError):
        if (changed := project.ledger.stat().st_ctime) < now - 1:
            return changed
    return now
