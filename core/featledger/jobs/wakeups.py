"""What a parked job waits for, asked again only when a file that bears on it has been written."""

from collections.abc import Callable

from featledger.model.errors import ConfigError, LedgerError
from featledger.notes.find import find_backlog
from featledger.project import Project
from featledger.watch.file_probe import signature_at


def after_each_write(project: Project, is_settled: Callable[[], bool]) -> Callable[[], bool]:
    """For `JobContext.park`, which would otherwise take a snapshot every second for hours."""
    seen: list[str | None] | None = None

    def ready() -> bool:
        nonlocal seen
        # A `passes` ledger is unblocked in the store alone.
        paths = (project.ledger, find_backlog(project.root, project.ledger), project.store.stamp)
        last, seen = seen, [signature_at(path) for path in paths if path]
        try:
            return last != seen and is_settled()
        except (LedgerError, ConfigError):  # a person is in the middle of an edit
            seen = None
            return False

    return ready
