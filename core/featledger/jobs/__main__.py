"""The detached driver that `control.launch` starts, given a ledger, a job's number and its lock."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from featledger.jobs.driver import drive
from featledger.model.errors import FeatledgerError
from featledger.project import open_project
from featledger.store.job_locks import inherit


def main(ledger: str, number: str, lock: str) -> None:
    cancel = Event()
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda *_: cancel.set())
    try:
        project = open_project(Path.cwd(), ledger=Path(ledger))
        inherit(project.store, int(number), int(lock))
        # Handlers run on this thread, and would deadlock if it held the event's lock at that moment.
        with ThreadPoolExecutor(max_workers=1) as worker:
            worker.submit(drive, project, int(number), cancel).result()
    except FeatledgerError as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main(*sys.argv[1:])
