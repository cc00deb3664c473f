"""Fast-forwarding the person's branch to the job's, around whatever they have not committed."""

import shlex
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NamedTuple

from featledger.git import submodules
from featledger.git.commits import is_ancestor, last_moved_to
from featledger.git.fast_forward import (
    InTheWay,
    Overtaken,
    fast_forward,
    finish_interrupted,
    move_ref,
    tree_on,
)
from featledger.jobs.landing import records
from featledger.jobs.landing.stacking import tree_at
from featledger.model.errors import GitError, LedgerError
from featledger.model.jobs import Job
from featledger.model.text import shorten
from featledger.project import Project

_TRIES = 8  # an editor's `git status` is enough to spoil one


class Delivery(Enum):
    DONE = auto()
    BEHIND = auto()  # the branch has moved on


class Waits(NamedTuple):
    reason: str


def target_of(home: Project, job: Job) -> str | None:
    """The commit that the person's branch is at. None if it is gone."""
    assert home.repository
    if job.from_branch:
        return home.repository.tip(job.from_branch)
    head = home.head()
    is_same_line = job.from_commit and head.commit and is_ancestor(home.root, job.from_commit, head.commit)
    return head.commit if head.branch is None and is_same_line else None


def tree_of_target(home: Project, job: Job) -> Project | None:
    """The tree that is on the person's branch, which they may have switched or taken elsewhere."""
    assert home.repository
    if job.from_branch is None:
        return home if target_of(home, job) else None
    tree = tree_on(home.repository, job.from_branch)
    if tree is None:
        return None
    return home if tree.root == home.root else tree_at(home, tree.root)


def finish_delivery(home: Project, job: Job) -> None:
    """Undoes or finishes a delivery that was killed."""
    for tree in {home, tree_of_target(home, job)}:
        if tree and tree.repository:
            finish_interrupted(tree.repository)


def last_delivered(home: Project, job: Job) -> str | None:
    """The commit that the job last moved the person's branch to, wherever that has gone since."""
    return last_moved_to(home.root, _ref(job), _message(job))


def _ref(job: Job) -> str:
    return f"refs/heads/{job.from_branch}" if job.from_branch else "HEAD"


def _message(job: Job) -> str:
    return f"featledger: job {job.number}"


def about_submodules(home: Project, job: Job, since: str | None) -> list[str]:
    """Says how the person's submodules catch up with what was delivered. As `git merge`, we move none."""
    tree = tree_of_target(home, job) if since and job.setup.delivers else None
    names = submodules.left_behind(tree.root, since) if tree and since else []
    command = f"git submodule update --init -- {shlex.join(names)}"
    return [f"A submodule has moved: run `{command}` before you commit."] * bool(names)


def deliver(home: Project, job: Job, old: str, tip: str) -> Delivery | Waits:
    """Moves the person's branch from `old` to `tip`, with the files of the tree that is on it."""
    ref, message, problem = _ref(job), _message(job), ""
    for _ in range(_TRIES):
        if (now := target_of(home, job)) != old:
            return Delivery.DONE if now == tip else Delivery.BEHIND
        try:
            if (tree := tree_of_target(home, job)) and tree.repository:
                blocked = records.unwritten_blocks(tree)
                merge, edited = (
                    partial(records.merge_record, tree, blocked=blocked),
                    [tree.name] * bool(blocked),
                )
                fast_forward(tree.repository, ref, old, tip, message, tree.is_record, merge, edited)
                return Delivery.DONE
            if job.from_branch and move_ref(home.root, ref, tip, old, message):
                return Delivery.DONE
        except InTheWay as obstacle:
            return Waits(str(obstacle))
        except Overtaken as error:
            if (problem := str(error)).endswith("index.lock"):
                break
        except LedgerError as error:
            return Waits(f"Your {Path(home.name).name} cannot be merged as it is: {error.message}")
        except (GitError, OSError) as error:
            problem = str(error)
    return Waits(f"Your branch could not be moved: {shorten(problem, 200).rstrip('.')}.")
