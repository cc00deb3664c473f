"""A worker's process, given the job's home and ledger, the job's number, its own number and its lock."""

import gc
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread


def main(root: str, ledger: str, number: str, worker: str, lock: str) -> None:
    os.set_inheritable(int(lock), False)
    gc.disable()  # what the imports build lives for ever, and searching it slows both the start and the exit
    from featledger.git.repository import find_repository
    from featledger.jobs.context import Interrupted
    from featledger.jobs.crew.context import load_crew
    from featledger.jobs.crew.processes import DONE
    from featledger.jobs.crew.worker import carry_out
    from featledger.model.errors import FeatledgerError
    from featledger.project import Project

    gc.freeze()
    gc.enable()
    leave, calls = Event(), SimpleQueue[bool]()

    def listen() -> None:
        while os.read(sys.stdin.fileno(), 1):
            calls.put(True)
        dismiss()

    def dismiss(*_: object) -> None:
        leave.set()
        calls.put(False)

    def serve() -> None:
        home = Project(Path(root), (Path(ledger),), find_repository(Path(root)), read_only=False)
        with suppress(Interrupted, BrokenPipeError):
            while calls.get() and not leave.is_set():
                carry_out(load_crew(home, int(number), leave, [int(worker)])[int(worker)])
                os.write(sys.stdout.fileno(), DONE)

    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, dismiss)
    Thread(target=listen, daemon=True).start()
    try:
        # Handlers run on this thread, and would deadlock if it held the event's lock at that moment.
        with ThreadPoolExecutor(max_workers=1) as thread:
            thread.submit(serve).result()
    except FeatledgerError as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main(*sys.argv[1:])
