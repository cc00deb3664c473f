"""Taking the timeline. It replays git, so it is too slow for every snapshot."""

from dataclasses import replace

from featledger.history.burnup import chart_points
from featledger.history.merge import merge_events
from featledger.history.queries import lineages_of
from featledger.history.replay import replay
from featledger.model.errors import GitError, StoreError
from featledger.model.history import History
from featledger.model.snapshot import Head, Snapshot
from featledger.model.timeline import Timeline
from featledger.project import Project
from featledger.store.choices import read_looked


def take_timeline(project: Project, snapshot: Snapshot | None, earlier: Timeline | None = None) -> Timeline:
    """Replay the ledger's commits, and merge in what the store saw.

    With no snapshot, as for an unreadable ledger, items have keys only where the store saw them.
    The `earlier` timeline saves the replay while HEAD stays where it was.
    """
    head = snapshot.head if snapshot else project.head()
    entries = snapshot.entries if snapshot else ()
    problem, keys = None, {}
    try:
        history = (
            earlier.history if earlier and earlier.history.head == head.commit else _replay(project, head)
        )
        if project.repository and entries:
            items = [entry.item for entry in entries]
            lineages = lineages_of(project.repository, history, items, project.parse)
            keys = {lineage: entries[position - 1].key for position, lineage in lineages.items()}
    except GitError as error:
        history, problem = History(), error.message
    try:
        with project.store.reading() as db:
            store = project.events(db, head)
            stored, counts, looked = store.read(), store.counts(), read_looked(db, project.name)
    except StoreError as error:
        stored, counts, looked, problem = [], [], None, error.message
    events = merge_events(project.root, history, keys, stored)
    timeline = Timeline(history, events, (), looked, problem)
    return replace(timeline, points=chart_points(timeline, counts, snapshot))


def _replay(project: Project, head: Head) -> History:
    if project.repository is None or head.commit is None:
        return History()
    return replay(project.repository, project.name, project.store.folder, head=head.commit)
