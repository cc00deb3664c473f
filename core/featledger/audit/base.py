"""Which commit a branch is compared with."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from featledger.audit.findings import warning
from featledger.git.commits import find_commit, resolve, symbolic_target
from featledger.git.repository import Repository
from featledger.model.errors import UsageError
from featledger.model.findings import Finding, FindingKind

_USUAL = ("main", "master", "trunk", "develop", "dev")
_REMOTE = "refs/remotes/origin/"
_DEEPEN = (
    "Fetch every branch in full: `fetch-depth: 0` for actions/checkout, "
    "or `git remote set-branches origin '*' && git fetch --unshallow`."
)


class Base(NamedTuple):
    commit: str | None
    name: str = ""
    findings: Sequence[Finding] = ()


def choose_base(repository: Repository, named: str | None, tips: Sequence[str]) -> Base:
    """Where the branch left its base. `tips` is HEAD, with the other side of an unfinished merge."""
    root = repository.root
    if named == "":
        raise UsageError("--base is empty. Name a branch or a commit.")
    name = named or _default_branch(repository)
    target = resolve(root, name) if name else None
    name = (name or "").removeprefix("refs/remotes/").removeprefix("refs/heads/")
    if not tips:
        return Base(None)
    fork = target and repository.merge_base(target, *tips)
    shallow = bool(repository.shallow_commits())
    if fork:
        message = f"This clone is shallow, so a finding may name the wrong commit or none. {_DEEPEN}"
        return Base(fork, name, [warning(FindingKind.SHALLOW, message)] if shallow else [])
    cause = f"HEAD shares no commit with {name}" if target else "No default branch was found"
    effect = "the two are compared as they stand" if named else "no change to the ledger was audited"
    advice = f"This clone is shallow. {_DEEPEN}" if shallow else "Name the base with --base REF."
    finding = warning(
        FindingKind.SHALLOW if shallow else FindingKind.NO_BASE, f"{cause}, so {effect}. {advice}"
    )
    return Base(target if named else None, name, [finding])


def _default_branch(repository: Repository) -> str | None:
    if wanted := os.environ.get("GITHUB_BASE_REF"):
        names = [wanted]
    else:
        remote = (symbolic_target(repository.root, f"{_REMOTE}HEAD") or "").removeprefix(_REMOTE)
        # The clone of a working copy takes whatever branch was checked out there for the default.
        doubtful = remote not in _USUAL and remote == repository.head().branch
        names = [*_USUAL[:2], remote] if doubtful else [remote, *_USUAL]
    refs = [f"{place}{name}" for name in names if name for place in (_REMOTE, "refs/heads/")]
    return next((ref for ref in refs if find_commit(repository.root, ref)), None)
