"""Kill a job's workers and its coordinator at random moments, while a person works in the same tree."""

import os
import random
import shlex
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from office import is_alive, item, office_of
from support import LEDGER, sized

SEED = int(os.environ.get("FEATLEDGER_SEED", 1))
KILLS = sized(8, 100)
ITEMS = sized(4, 8)
MOST_CALLS = 80  # of git, between two kills
MINE = "F0"  # the blocked item that the person keeps rewording

# Each turn leaves a line that must survive, and a process that must not. Some items collide in shared.txt.
AGENT = """
sleep 600 &
line="turn $ID $TRY $$"
echo "$line" >> "$ID.notes" && echo "$line" >> "$DESK/written"
case $ID in *[27])
  perl -ni -e 'print unless /^[<=>|]{7}/' shared.txt
  grep -qx $ID shared.txt || echo $ID >> shared.txt;;
esac
git status > /dev/null
build
"""


class Clock:
    """Counts the job's calls of git, so that the kills spread over its work however busy the machine is."""

    def __init__(self, desk):
        self._calls, git = desk / "calls", desk / "bin/git"
        self._calls.touch()
        self._dice = random.Random(SEED)
        git.parent.mkdir()
        real, calls = shlex.quote(shutil.which("git")), shlex.quote(str(self._calls))
        mark = 'case "$*" in *update-ref*refs/heads/main*) printf D;; *) printf .;; esac'
        git.write_text(f'#!/bin/sh\n{mark} >> {calls}\nexec {real} "$@"\n')
        git.chmod(0o755)
        self.variables = {"PATH": f"{git.parent}{os.pathsep}{os.environ['PATH']}"}

    def set_alarm(self):
        """Gives whether the next moment is a delivery, which chance would miss, and whether it has come."""
        start, calls = self._calls.stat().st_size, self._dice.randint(1, MOST_CALLS)
        if self._dice.random() < 0.1:
            return True, lambda: b"D" in self._calls.read_bytes()[start:]
        return False, lambda: self._calls.stat().st_size >= start + calls


class Person:
    """Edits, commits and curates, and remembers what must be there in the end."""

    def __init__(self, office):
        self.office, self.repo, self.dice = office, office.repo, random.Random(SEED)
        self.files = {"README.md": "# Shop\n", "draft.md": "", ".env": "", "mine.txt": ""}
        self.ids = [each["id"] for each in self.repo.items() if each["id"] != MINE]
        self.wording = self.repo.item(MINE)["description"]
        self.ideas, self.commits, self.turns = [], [], 0

    def work(self):
        self.turns += 1
        for name in ("README.md", "draft.md", ".env"):
            self._append(name)
        acts = {self._reword: 2, self.add_item: 1, self._note_idea: 5, self._commit: 1}
        self.dice.choices(list(acts), acts.values())[0]()

    def add_item(self):
        id = f"F{len(self.ids) + 1}"
        wording, command = f"A user can do thing {id}", f"grep built {id}.txt"
        assert self.office.ask("add", "--description", wording, "--command", command, "--yes")["id"] == id
        self.ids.append(id)

    def _append(self, name):
        path = self.repo.root / name
        assert (path.read_text() if path.exists() else "") == self.files[name]
        self.files[name] += f"LINE_{self.turns}=mine\n"
        path.write_text(self.files[name])

    def _reword(self):
        assert self.repo.item(MINE)["description"] == self.wording
        self.wording = f"A user can do my thing {self.turns}"
        self.office.ask("edit", MINE, "--description", self.wording, "--yes")

    def _note_idea(self):
        self.ideas.append(f"- [ ] My idea {self.turns}")
        with open(self.repo.root / "BACKLOG.md", "a") as backlog:
            backlog.write(self.ideas[-1] + "\n")

    def _commit(self):
        """Git refuses while the job holds its index or moves the branch, and a person then tries again."""
        self._append("mine.txt")
        self.commits.append(f"Mine {self.turns}")
        command = ["git", "commit", "-qm", self.commits[-1], "mine.txt"]
        self.office.wait_for(lambda: subprocess.call(command, cwd=self.repo.root) == 0, pause=0.2)


def workers_of(coordinator):
    """Its children that run the package, as its commands' supervisors and git do not."""
    found = []
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(coordinator.pid).children():
            with suppress(psutil.NoSuchProcess):
                if any(word.startswith("featledger.jobs") for word in child.cmdline()):
                    found.append(child)
    return found


def kill_at_random(office, person, start, clock):
    """Gives the coordinator that runs at the end, and the count of each kind of victim."""
    dice, kills, coordinator = random.Random(SEED), Counter(), start()

    def has_ended():
        return coordinator.poll() is not None

    with ThreadPoolExecutor(1) as hands:
        working = hands.submit(person.work)
        while kills.total() < KILLS:
            if working.done():
                working.result()
                working = hands.submit(person.work)
            in_delivery, has_come = clock.set_alarm()
            office.wait_for(lambda has_come=has_come: has_come() or has_ended(), pause=0.005)
            workers = workers_of(coordinator)
            for_worker = not in_delivery and kills["worker"] < 1.5 * kills["coordinator"] + dice.random()
            if has_ended():
                office.finish(coordinator)
                working.result()
                for _ in range(3):
                    person.add_item()
                coordinator = start()
            elif for_worker and not workers and dice.random() < 0.6:
                continue  # or most coordinators would die before they had started one
            elif for_worker and workers:
                with suppress(psutil.NoSuchProcess):
                    dice.choice(workers).kill()
                    kills["worker"] += 1
            else:
                family = psutil.Process(coordinator.pid).children(recursive=True)
                coordinator.kill()
                coordinator.wait()
                kills["coordinator"] += 1
                # Otherwise the next one starts while these are still dying.
                if dice.random() < 0.5:
                    office.wait_for(lambda dying=family: not any(map(is_alive, dying)))
                coordinator = start()
        working.result()
    return coordinator, kills


@pytest.mark.slow
@pytest.mark.sized
def test_kills_lose_no_work_land_nothing_twice_and_leave_no_process(repo):
    for name, text in {"README.md": "# Shop\n", "BACKLOG.md": "# Backlog\n\n", "mine.txt": ""}.items():
        repo.write(name, text)
    repo.write("shared.txt", "Built:\n")
    repo.write_ledger(item(MINE, status="blocked"), *(item(f"F{n + 1}") for n in range(ITEMS)))
    repo.commit("Plan")
    with office_of(repo) as office:
        person, clock = Person(office), Clock(office.desk)

        def start():
            return office.start(*flags, env=clock.variables)

        flags = "--workers", "3", "--tries", "20", *office.agent(AGENT)
        coordinator, kills = kill_at_random(office, person, start, clock)
        office.finish(coordinator)
        if office.passing_at("main") != sorted(person.ids):  # the last one may have come as the job ended
            assert set(person.ids) - set(office.passing_at("main")) == {person.ids[-1]}, office.output
            office.finish(start())
        jobs = office.ask("job", "list")
        print(f"{dict(kills)}; {len(jobs)} jobs, {len(person.ids)} items, {len(office.asides)} set aside")

        assert kills["worker"] and kills["coordinator"]
        assert {job["state"] for job in jobs} == {"finished"}
        office.wait_for(lambda: not office.processes)
        assert office.worktrees == []
        assert_the_agents_work_landed_once(office, person.ids)
        assert_the_persons_work_is_theirs(office, person)


def assert_the_agents_work_landed_once(office, ids):
    repo = office.repo
    assert office.landings() == dict.fromkeys(ids, 1)
    assert office.passing_at("main") == sorted(ids)
    assert sorted(each["id"] for each in repo.items() if each["status"] == "passing") == sorted(ids)
    assert office.red_commits() == []
    # The work of a worker that keeps dying is set aside.
    kept = repo.git("grep", "-h", "^turn ", "main", *office.asides, "--", "*.notes").splitlines()
    assert set(office.lines("written")) - set(kept) == set()
    shared = repo.git("show", "main:shared.txt").splitlines()[1:]
    assert sorted(shared) == sorted(id for id in ids if id[-1] in "27")
    journal = (repo.root / "progress.md").read_text()
    assert {id: journal.count(f": {id} passed") for id in ids} == dict.fromkeys(ids, 1)


def assert_the_persons_work_is_theirs(office, person):
    repo = office.repo
    assert {name: (repo.root / name).read_text() for name in person.files} == person.files
    assert repo.item(MINE)["description"] == person.wording
    assert (repo.root / "BACKLOG.md").read_text().splitlines()[2:] == person.ideas
    assert repo.git("log", "--reverse", "--format=%s", "--grep=^Mine").splitlines() == person.commits
    private = "README.md", "draft.md", ".env", "BACKLOG.md"
    assert repo.git("log", "--all", "--format=%s", "--", *private) == "Plan"
    assert "my thing" not in repo.git("log", "--patch", "main")
    changes = office.changes
    assert {changes.pop(name, ".M") for name in (LEDGER, "BACKLOG.md")} == {".M"}
    assert changes == {"README.md": ".M", "draft.md": "??", ".env": "??"}
    assert office.ask("review") == []
