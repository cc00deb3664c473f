"""Where a job's feed is: Activity lines, for `add_activity` and `read_activity`."""

from featledger.project import Project
from featledger.store.jobs import feed_file


def feed_path(project: Project, number: int) -> str:
    return feed_file(project.store, number)
