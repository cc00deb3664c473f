"""A watcher's view of the jobs. At rest it costs two looks at a file and one at a lock."""

import os
from contextlib import suppress
from dataclasses import replace

from featledger.model.activity import Activity
from featledger.model.errors import StoreError
from featledger.model.jobs import Insight, Job
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.store.activity import read_activity
from featledger.store.job_locks import is_alive
from featledger.store.jobs import feed_file, read_insights, read_jobs
from featledger.watch.file_probe import signature_at


class JobNews:
    def __init__(self, project: Project) -> None:
        self._store, self._root = project.store, project.root
        self._seen_jobs: object = None
        self._seen_feed: object = None
        self._jobs: tuple[Job, ...] = ()
        self._feed: tuple[Activity, ...] = ()
        self._insights: tuple[Insight, ...] = ()

    @property
    def feed_path(self) -> str:
        return feed_file(self._store, self._jobs[0].number) if self._jobs else ""

    def reread(self) -> bool:
        """Whether anything changed."""
        before = self._jobs, self._feed, self._insights
        # A killed driver touches nothing: only its lock tells.
        alive = [is_alive(self._store, job.number) for job in self._jobs if not job.state.has_ended]
        if (seen := (signature_at(self._store.stamp), alive)) != self._seen_jobs:
            self._seen_jobs = seen
            self._read_store()
        if (seen_feed := (self.feed_path, signature_at(self.feed_path))) != self._seen_feed:
            self._seen_feed = seen_feed
            self._feed = read_activity(self.feed_path) if self._jobs else ()
        return before != (self._jobs, self._feed, self._insights)

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        latest = max(snapshot.last_activity or 0.0, self._feed[0].time if self._feed else 0.0)
        return replace(
            snapshot, jobs=self._jobs, feed=self._feed, insights=self._insights, last_activity=latest or None
        )

    def _read_store(self) -> None:
        if not os.path.exists(self._store.path):
            self._jobs, self._insights = (), ()
            return
        # The snapshot itself says what is wrong with the store.
        with suppress(StoreError):
            self._jobs = read_jobs(self._store, self._root)
            with self._store.reading() as db:
                self._insights = read_insights(db, "proposed")
