"""Printing what the loop does and decides, as it happens. The agent's own doings are left to the Run tab."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from featledger.model.activity import Activity
from featledger.model.jobs import Job
from featledger.model.text import one_line
from featledger.project import Project
from featledger.store.feed_tail import FeedTail
from featledger.store.jobs import feed_file
from featledger.views.lanes import speaker

_POLL_SECONDS = 0.25


@contextmanager
def printing_feed(project: Project, job: Job, *, on_stderr: bool) -> Iterator[None]:
    over = Event()

    def follow() -> None:
        last_round = False
        previous: dict[int, Activity] = {}  # by worker
        while not last_round:
            last_round = over.wait(_POLL_SECONDS)
            try:
                lines = list(tail.read())
            except OSError:  # the project was deleted, which the driver reports
                return
            for line in lines:
                # A reader who left must not end the job.
                with suppress(OSError):
                    for each in _to_print(previous.get(line.worker), line):
                        clock = time.strftime("%H:%M:%S", time.localtime(each.time))
                        who = [f"{speaker(each.worker):<3}"] if job.setup.workers > 1 else []
                        print(clock, *who, one_line(each.text), sep="  ", file=stream, flush=True)
                previous[line.worker] = line

    stream = sys.stderr if on_stderr else sys.stdout
    tail = FeedTail(feed_file(project.store, job.number))
    follower = Thread(target=follow, name="feed")
    follower.start()
    try:
        yield
    finally:
        over.set()
        follower.join()
        tail.close()


def _to_print(previous: Activity | None, line: Activity) -> list[Activity]:
    """The job's own line, after the agent's error that ended the turn, which it does not repeat."""
    if line.source != "job":
        return []
    if previous and previous.source != "job" and previous.kind == line.kind == "error":
        return [previous, line]
    return [line]
