"""The git worktree and the branch that a job works in."""

from itertools import count
from pathlib import Path

from featledger.git import worktrees
from featledger.git.commits import find_commit
from featledger.git.repository import find_repository
from featledger.model.errors import Refused
from featledger.model.items import digest
from featledger.model.jobs import Job
from featledger.project import Project


def add_worktree(project: Project, number: int) -> tuple[Path, str]:
    """Checks HEAD out, and gives the folder and its branch."""
    from platformdirs import user_state_path

    # Not under .git, where agents may not write and test runners find no tests.
    parent = user_state_path("featledger").resolve() / "worktrees" / digest(str(project.root))
    parent.mkdir(parents=True, exist_ok=True)
    if parent.is_relative_to(project.root):
        (parent / ".gitignore").write_text("*\n")
    # Numbers start again with a new store, while branches stay.
    names = (f"job-{number}" + f"-{again}" * (again > 1) for again in count(1))
    unused = (name for name in names if not find_commit(project.root, f"refs/heads/featledger/{name}"))
    name = next(name for name in unused if not (parent / name).exists())
    folder, branch = parent / name / project.root.name, f"featledger/{name}"
    worktrees.add_worktree(project.root, folder, branch)
    return folder, branch


def working_project(project: Project, job: Job) -> Project:
    """The job's own ledger, in the tree that it works in."""
    root = Path(job.root)
    ledger = root / (job.ledger or project.name)
    if root == project.root and ledger.resolve() == project.ledger.resolve():
        return project
    if not root.is_dir():
        raise Refused(f"The worktree of job {job.number}, {root}, is gone. End it: `featledger job stop`.")
    # An agent may have deleted the ledger just before a kill, so it is not read here.
    return Project(root, (ledger,), find_repository(root), project.read_only)
