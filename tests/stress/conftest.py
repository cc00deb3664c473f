"""Real processes that cost no start-up: each is a fork of this one, which has the imports done."""

import importlib
import io
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import pytest

from featledger_cli.main import main
from featledger_cli.verbs import VERBS
from support import Done

PATIENCE_SECONDS = 120
FORK = multiprocessing.get_context("fork")

for verb in VERBS:
    importlib.import_module(f"featledger_cli.verbs.{verb}")


@pytest.fixture
def tmp_path():
    """Not on the RAM disk: a sync must take its time, for kills and rivals to arrive in."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder).resolve()


class Child:
    """Runs `work` in a process of its own."""

    def __init__(self, work):
        self._answers, answer = FORK.Pipe(duplex=False)
        self.process = FORK.Process(target=lambda: answer.send(work()))
        self.process.start()
        answer.close()

    def result(self):
        assert self._answers.poll(PATIENCE_SECONDS), "the child hangs"
        return self._answers.recv()

    def end(self):
        self.process.kill()
        self.process.join()
        self._answers.close()
        return self.process.exitcode


@pytest.fixture
def fork():
    children = []

    def start(work):
        children.append(Child(work))
        return children[-1]

    yield start
    for child in children:
        child.end()


@pytest.fixture
def launch(fork, repo):
    """Start the command line in a child, which first calls `prepare`. Call the result to wait for it."""

    def start(*args, cwd=None, prepare=lambda: None):
        def work():
            os.chdir(cwd or repo.root)
            # Not files, which a limit on file size would stop too.
            sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
            prepare()
            return main(args), sys.stdout.getvalue(), sys.stderr.getvalue()

        child = fork(work)
        return lambda: Done(*child.result())

    return start


@pytest.fixture
def cli(launch):
    return lambda *args, **options: launch(*args, **options)()


class Pause:
    """A check that waits in the middle, for as long as the test is inside `with`."""

    def __init__(self, fifo):
        os.mkfifo(fifo)
        self._fifo = fifo
        self.command = f"grep -q go '{fifo}'"

    def __enter__(self):
        # Opening blocks until the check opens its end. A child does that, so that we cannot hang.
        self._release = FORK.Event()
        reached = FORK.Event()

        def hold():
            with open(self._fifo, "w") as pipe:
                reached.set()
                self._release.wait(PATIENCE_SECONDS)
                pipe.write("go\n")

        self._holder = FORK.Process(target=hold, daemon=True)
        self._holder.start()
        assert reached.wait(PATIENCE_SECONDS), "the check never started"

    def __exit__(self, *_):
        self._release.set()
        self._holder.join()


@pytest.fixture
def pause(tmp_path):
    return lambda name="pause": Pause(tmp_path / name)
