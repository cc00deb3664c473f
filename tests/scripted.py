"""Scripted agents for the job loop. They are bash, so that a turn costs little."""

import shlex
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from featledger.jobs import control
from featledger.jobs.driver import drive
from featledger.store.activity import read_activity
from featledger.store.jobs import feed_file
from support import feature

HONEST = "build"

# $ID is the item, $TRY counts the turns on it in this phase, and $DESK is a folder outside the repository.
_PRELUDE = """
DESK={desk} ID=$FEATLEDGER_ITEM
echo "$FEATLEDGER_PHASE $ID" >> "$DESK/calls"
TRY=$(grep -cxF "$FEATLEDGER_PHASE $ID" "$DESK/calls")
cat > "$DESK/prompt-$(grep -c '' "$DESK/calls")"
build() {{ echo built > "${{1:-$ID}}.txt"; }}
featledger() {{ {python} -m featledger_cli "$@"; }}
flip() {{ perl -0pi -e 's/("id": "'"${{1:-$ID}}"'".*?"status": )"\\w+"/$1"passing"/s' feature_list.json; }}
hang() {{ sleep 600 & echo $$ $! >> "$DESK/pids"; wait; }}
"""


def item(id, status="not_started", **fields):
    """One that passes once `build` has run for it."""
    return feature(id, status, f"grep built {id}.txt", **fields)


def wait_for(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return found


class Night:
    """Jobs in a repository that has its first commit."""

    def __init__(self, repo):
        self.repo = repo
        self.desk = repo.root.parent / "desk"
        self.desk.mkdir(exist_ok=True)

    def agent(self, script, name="agent"):
        """The command that runs this script. Writing the same name again changes a running job's agent."""
        prelude = _PRELUDE.format(desk=shlex.quote(str(self.desk)), python=shlex.quote(sys.executable))
        (self.desk / name).write_text(prelude + script + "\n")
        return f"bash {shlex.quote(str(self.desk / name))}"

    def create(self, script=HONEST, **setup):
        """A job in the person's own tree, unless `worktree` is given: None is the product's default."""
        project, setup = self.repo.open(), {"worktree": False} | setup
        return control.create(project, control.setup_for(project, agent=self.agent(script), **setup))

    def run(self, script=HONEST, **setup):
        """A whole job, in this process."""
        return drive(self.repo.open(), self.create(script, **setup).number, threading.Event())

    def resume(self):
        return drive(self.repo.open(), self.job.number, threading.Event())

    @contextmanager
    def running(self, script=HONEST, **setup):
        """A job on a thread, as a future. With no script, the last job goes on. Leaving interrupts it."""
        job, signal = self.create(script, **setup) if script else self.job, threading.Event()
        with ThreadPoolExecutor(1) as thread:
            try:
                yield thread.submit(drive, self.repo.open(), job.number, signal)
            finally:
                signal.set()

    @property
    def job(self):
        return control.jobs_of(self.repo.open())[0]

    def wait_until(self, state):
        project = self.repo.open()
        return wait_for(
            lambda: next((job for job in control.jobs_of(project)[:1] if job.state == state), None)
        )

    @property
    def calls(self):
        """Such as ["code A", "review A"]."""
        return self._lines("calls")

    @property
    def prompts(self):
        return [(self.desk / f"prompt-{n}").read_text() for n in range(1, len(self.calls) + 1)]

    @property
    def pids(self):
        """Of the agents that ran `hang`, and of their children."""
        return [int(pid) for line in self._lines("pids") for pid in line.split()]

    @property
    def feed(self):
        lines = read_activity(feed_file(self.repo.open().store, self.job.number))
        return "\n".join(line.text for line in reversed(lines))

    @property
    def subjects(self):
        """Of the commits after the first, oldest first."""
        return self.repo.git("log", "--reverse", "--format=%s").splitlines()[1:]

    @property
    def standings(self):
        return {entry.id: entry.standing for entry in self.repo.snapshot().entries}

    @property
    def journal(self):
        return (self.repo.root / "progress.md").read_text()

    @property
    def is_clean(self):
        return not self.repo.git("status", "--porcelain")

    def _lines(self, name):
        return (self.desk / name).read_text().splitlines() if (self.desk / name).exists() else []
