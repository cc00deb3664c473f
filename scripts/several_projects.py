"""Small repositories in different states, for the overview's screenshot."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from featledger.gate.transitions import start
from featledger.gate.verification import verify, verify_all
from featledger.model.jobs import Job, Phase, Setup, Work
from featledger.project import Project, open_project
from featledger.snapshot.build import take_snapshot
from featledger.store.job_locks import holding
from featledger.store.jobs import save_job

_DOINGS = ("creates", "edits", "archives", "searches for", "shares", "exports", "restores", "deletes")
# By folder: what it is about, and how many items are verified and how many only claimed.
_PROJECTS = {
    "shop": ("an order", 5, 0),
    "notes": ("a note", 4, 1),
    "billing/api": ("an invoice", 2, 3),
    "search/api": ("an index", 3, 0),
    "blog": ("a post", 8, 0),
}


@contextmanager
def several_projects() -> Iterator[list[Path]]:
    """Makes them in the current folder."""
    projects = {}
    for name, (thing, verified, claimed) in _PROJECTS.items():
        _commit_ledger(Path(name), thing, verified + claimed)
        projects[name] = open_project(Path(name))
    for name, project in projects.items():
        for number in range(_PROJECTS[name][1]):
            verify(project, f"F{number + 1}")
    start(projects["shop"], "F6")
    start(projects["search/api"], "F4")
    Path("search/api/BACKLOG.md").write_text("- [ ] Question: should a search match archived entries?\n")
    Path("notes/F3").unlink()
    verify_all(projects["notes"])
    with (
        _job(projects["shop"], Phase.CODE, "F6"),
        _job(projects["search/api"], Phase.REVIEW, "F4"),
    ):
        yield [Path(name) for name in _PROJECTS]


@contextmanager
def _job(project: Project, phase: Phase, id: str) -> Iterator[None]:
    """A job that stands still for the picture: its record, and its driver's lock."""
    entry, root, now = take_snapshot(project).find(id), str(project.root), time.time()
    work = (Work(entry.key, entry.id, entry.item.description),)
    job = Job(1, Setup("claude"), root, root, now, phase=phase, since=now, key=entry.key, work=work)
    with holding(project.store, job.number):
        with project.store.writing() as db:
            save_job(db, job)
        yield


def _commit_ledger(root: Path, thing: str, passing: int) -> None:
    root.mkdir(parents=True)
    items = [
        {
            "id": f"F{number}",
            "description": f"A user {doing} {thing}",
            "verification": f"test -f F{number}",
            "status": "passing" if number <= passing else "not_started",
        }
        for number, doing in enumerate(_DOINGS, 1)
    ]
    for item in items[:passing]:
        (root / item["id"]).touch()
    (root / "feature_list.json").write_text(json.dumps(items, indent=2))
    identity = ["-c", "user.name=Sam", "-c", "user.email=sam@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q", "-b", "main"], ["add", "-A"], [*identity, "commit", "-q", "-m", "Plan"]):
        subprocess.run(["git", *words], cwd=root, check=True)
