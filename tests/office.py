"""Jobs as real processes beside a person, seen only through the command line and git."""

import ctypes
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import pytest

from support import LEDGER, feature

PATIENCE_SECONDS = 4 * float(os.environ.get("FEATLEDGER_PATIENCE", 60))
_PR_SET_CHILD_SUBREAPER = 36

# $ID is the item, $TRY counts the turns on it, and $DESK is a folder outside the repository.
_PRELUDE = """
DESK={desk} ID=$FEATLEDGER_ITEM
echo "$ID" >> "$DESK/turns"
TRY=$(grep -cxF "$ID" "$DESK/turns")
cat > "$DESK/prompt-$ID-$TRY"
build() {{ echo built > "$ID.txt"; }}
await() {{ until [ -e "$DESK/$1" ]; do sleep 0.05; done; }}
meet() {{ for id; do await "prompt-$id-1"; done; }}
"""


def item(id, also="", **fields):
    """One that passes once `build` has run for it, if the command `also` passes too."""
    return feature(id, command=f"grep built {id}.txt" + f" && {also}" * bool(also), **fields)


@contextmanager
def office_of(repo):
    """Orphans become this process's children meanwhile, so that none can hide. Leaving ends them all."""
    if sys.platform != "linux":
        pytest.skip("only Linux lets a test adopt the processes that a job leaves")
    office, prctl = Office(repo), ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield office
    finally:
        office.end_processes()
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Office:
    def __init__(self, repo):
        self.repo = repo
        self.desk = repo.root.parent / "desk"
        self.desk.mkdir()
        self._strangers = set(psutil.Process().children(recursive=True))
        self._started = []

    def agent(self, script):
        """The flags for an agent that runs this script."""
        (self.desk / "agent").write_text(_PRELUDE.format(desk=shlex.quote(str(self.desk))) + script + "\n")
        return "--agent-command", f"bash {shlex.quote(str(self.desk / 'agent'))}"

    def start(self, *flags, cwd=None, env=None):
        """Starts `featledger run`."""
        with open(self.desk / "output", "ab") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "featledger_cli", "run", *flags],
                cwd=cwd or self.repo.root,
                env=os.environ | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._started.append(process)
        return process

    def finish(self, process, code=0):
        self.wait_for(lambda: process.poll() is not None)
        assert process.returncode == code, self.output

    def wait_for(self, condition, pause=0.02):
        end = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < end, f"It never happened.\n{self.output}"
            time.sleep(pause)
        return found

    def wait_for_turns(self, count):
        self.wait_for(lambda: len(self.turns) >= count or self._started[-1].poll() is not None)
        assert len(self.turns) >= count, self.output

    def release(self, *names):
        """Lets the agents go on that `await` these names."""
        for name in names:
            (self.desk / name).touch()

    def ask(self, *args, **options):
        done = self.repo.cli(*args, "--json", **options)
        assert done.returncode == 0, done
        return json.loads(done.stdout)

    def lines(self, name):
        return (self.desk / name).read_text().splitlines() if (self.desk / name).exists() else []

    @property
    def turns(self):
        return self.lines("turns")

    def prompt(self, id, attempt=1):
        return (self.desk / f"prompt-{id}-{attempt}").read_text()

    @property
    def output(self):
        """The end of what the jobs printed."""
        return "\n".join(self.lines("output")[-60:])

    def items_at(self, revision):
        return json.loads(self.repo.git("show", f"{revision}:{LEDGER}"))["features"]

    def passing_at(self, revision):
        return sorted(each["id"] for each in self.items_at(revision) if each["status"] == "passing")

    def landings(self, *branches):
        """How many commits each item has."""
        subjects = self.repo.git("log", "--format=%s", *branches or ["main"])
        return Counter(re.findall(r"^([A-Z]\d*): ", subjects, re.MULTILINE))

    def red_commits(self, branch="main"):
        """Checks out each commit, and names the items that it marks passing but that fail there."""
        clone, red = self.desk / f"clone-{branch.replace('/', '-')}", []
        self.repo.git("clone", "-q", "--branch", branch, ".", str(clone))
        for commit in self.repo.git("rev-list", branch).split():
            self.repo.git("-C", str(clone), "checkout", "-q", commit)
            for each in self.items_at(commit):
                check = ["bash", "-c", each["verification"]]
                if each["status"] == "passing" and subprocess.call(
                    check, cwd=clone, stdout=subprocess.DEVNULL
                ):
                    red.append(f"{each['id']} at {self.repo.git('log', '-1', '--oneline', commit)}")
        return red

    @property
    def asides(self):
        return self.repo.git("branch", "--list", "--format=%(refname:short)", "featledger/aside/*").split()

    @property
    def worktrees(self):
        """Besides the person's."""
        return self.repo.git("worktree", "list").splitlines()[1:]

    @property
    def changes(self):
        """As `git status --short` has them, with a dot for no change: {"README.md": ".M"}."""
        lines = self.repo.git("status", "--porcelain", "--branch").splitlines()[1:]
        return {line[3:]: line[:2].replace(" ", ".") for line in lines}

    @property
    def processes(self):
        """The living ones that the test started, however indirectly."""
        return [each for each in self._descendants() if is_alive(each)]

    def end_processes(self):
        while living := self.processes:
            for process in living:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        for process in self._started:
            process.wait()
        psutil.wait_procs(self._descendants(), timeout=0)

    def _descendants(self):
        return set(psutil.Process().children(recursive=True)) - self._strangers
