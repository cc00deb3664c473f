"""The workers' processes, as the coordinator sees them.

A line on a worker's stdin tells it to carry out its order, and it answers with DONE when it has. It leaves
when its stdin closes, which the system sees to however the coordinator ends.
"""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

from featledger.jobs.context import Interrupted, JobContext
from featledger.process.environment import own_environment
from featledger.store.folders import open_private
from featledger.store.locks import try_to_take

DONE = b"\0"
_READ_BYTES = 4096
_LEAVING_SECONDS = 30  # for a worker to end its agent, and to clean up after the turn


class Processes:
    def __init__(self, context: JobContext) -> None:
        self._context = context
        self._locks: dict[int, int] = {}
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self.busy: set[int] = set()

    def claim(self, worker: int) -> None:
        """Waits until no process that an earlier coordinator started for this worker is left."""
        while worker not in self._locks:
            if (lock := try_to_take(self._context.file(f"w{worker}.lock"))) is not None:
                self._locks[worker] = lock
            elif self._context.signal.wait(0.05):
                raise Interrupted

    def set_to_work(self, worker: int) -> None:
        child = self._children.get(worker) or self._start(worker)
        assert child.stdin
        self.busy.add(worker)
        with suppress(BrokenPipeError):  # `wait` finds it dead
            child.stdin.write(b"\n")

    def wait(self, seconds: float) -> tuple[list[int], list[int]]:
        """Gives the workers that have answered and those that have died at work, as soon as there are any."""
        pipes = {child.stdout: worker for worker, child in self._children.items() if child.stdout}
        done, dead = [], []
        for pipe in select.select(list(pipes), [], [], seconds)[0]:
            worker = pipes[pipe]
            if (said := pipe.read(_READ_BYTES)) and DONE not in said:
                continue  # some library has printed
            if said:
                done.append(worker)
            else:
                self._end(worker)
                dead += [worker] * (worker in self.busy)
            self.busy.discard(worker)
        return done, dead

    def last_words(self, worker: int) -> str:
        said = self._context.file(f"w{worker}.log").read_text(errors="replace")
        return "".join(said.strip().splitlines()[-1:])

    def close(self) -> None:
        """Interrupts the workers, and waits until they have gone."""
        for child in self._children.values():
            assert child.stdin
            child.stdin.close()
        end = time.monotonic() + _LEAVING_SECONDS
        for worker in list(self._children):
            self._end(worker, end - time.monotonic())
        while self._locks:
            os.close(self._locks.popitem()[1])
        self.busy.clear()

    def _start(self, worker: int) -> subprocess.Popen[bytes]:
        self.claim(worker)
        home, job = self._context.home, self._context.job
        arguments = (home.root, home.ledger, str(job.number), str(worker), str(self._locks[worker]))
        with open(self._context.file(f"w{worker}.log"), "wb", opener=open_private) as log:
            # -P, or a module of the project's could stand in for one of ours. In a session of its own,
            # a Ctrl+C reaches it only through us.
            child = self._children[worker] = subprocess.Popen(
                [sys.executable, "-P", "-m", "featledger.jobs.crew", *arguments],
                bufsize=0,
                cwd=home.root,
                env=own_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                pass_fds=[self._locks[worker]],
                start_new_session=True,
            )
        return child

    def _end(self, worker: int, patience: float = _LEAVING_SECONDS) -> None:
        with self._children.pop(worker) as child:
            try:
                child.wait(max(0, patience))
            except subprocess.TimeoutExpired:
                child.kill()
