"""Which commit a branch is compared with."""

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from featledger.git.commits import find_commit, resolve, symbolic_target
from featledger.git.repository import Repository, branches_without_head, remote_names, setting
from featledger.model.errors import UsageError
from featledger.model.findings import Finding, FindingKind, Severity, warning

_USUAL = ("main", "master", "trunk", "develop", "dev")
_IN_ACTIONS = "For actions/checkout, set `fetch-depth: 0`."


class Base(NamedTuple):
    commit: str | None
    name: str = ""
    findings: Sequence[Finding] = ()
    is_own_branch: bool = False  # whether each new commit moves the base with it


def choose_base(repository: Repository, named: str | None, tips: Sequence[str]) -> Base:
    """Where the branch left its base. `tips` is HEAD, with the other side of an unfinished merge."""
    root, branch = repository.root, repository.head().branch
    if named == "":
        raise UsageError("--base is empty. Name a branch or a commit.")
    shallow = bool(repository.shallow_commits())
    if named and named != "HEAD" and not find_commit(root, named):
        mend = _how_to_fetch(repository, shallow, False)
        raise UsageError(f"{named} names no commit of this repository. {mend}".strip())
    ref = named or _default_branch(repository, branch)
    target = resolve(root, ref) if ref else None
    name = (ref or "").removeprefix("refs/remotes/").removeprefix("refs/heads/")
    if not tips:
        return Base(None)
    if fork := target and repository.merge_base(target, *tips):
        findings = []
        if shallow:
            message = "This clone is shallow, so a finding may name the wrong commit or none."
            findings = [warning(FindingKind.SHALLOW, f"{message} {_how_to_fetch(repository, True, False)}")]
        return Base(fork, name, findings, ref == f"refs/heads/{branch}")
    if not (target or shallow) and _stands_alone(repository, branch):
        message = "There is no other branch to compare with. To look back, use --base REF."
        return Base(None, findings=[warning(FindingKind.NO_BASE, message)], is_own_branch=True)
    cause = f"HEAD shares no commit with {name}" if target else "The base branch was not found"
    effect = "the two are compared as they stand" if named else "no change to the ledger was audited"
    advice = [
        "This clone is shallow." * shallow,
        _how_to_fetch(repository, shallow, not target) if shallow or not target else "",
        "" if named else "To name the base, use --base REF.",
    ]
    finding = Finding(
        FindingKind.SHALLOW if shallow else FindingKind.NO_BASE,
        Severity.WARNING if named else Severity.ERROR,
        " ".join(filter(None, [f"{cause}, so {effect}.", *advice])),
    )
    return Base(target if named else None, name, [finding])


def _stands_alone(repository: Repository, branch: str | None) -> bool:
    """Whether there is truly nothing to compare with: a first commit, or the main line with no remote."""
    root = repository.root
    if not find_commit(root, "HEAD^"):
        return True
    if not branch or os.environ.get("GITHUB_BASE_REF") or remote_names(root):
        return False
    return branch == setting(root, "init.defaultBranch") or not branches_without_head(root)


def _how_to_fetch(repository: Repository, shallow: bool, find_default: bool) -> str:
    remotes = remote_names(repository.root)
    if not remotes:
        return ""
    remote = shlex.quote("origin" if "origin" in remotes else remotes[0])
    steps = [f"git remote set-branches {remote} '*'", f"git fetch {'--unshallow ' * shallow}{remote}"]
    if find_default and not os.environ.get("GITHUB_BASE_REF"):
        steps.append(f"git remote set-head {remote} --auto")
    return f"Run `{' && '.join(steps)}`. {_IN_ACTIONS}"


def _default_branch(repository: Repository, branch: str | None) -> str | None:
    root, remotes = repository.root, remote_names(repository.root)
    remote = "origin" if "origin" in remotes or not remotes else remotes[0]
    place = f"refs/remotes/{remote}/"
    if wanted := os.environ.get("GITHUB_BASE_REF"):
        names = [wanted]
    else:
        default = (symbolic_target(root, f"{place}HEAD") or "").removeprefix(place)
        names = [default, *_USUAL]
        # The clone of a working copy takes whatever branch was checked out there for the default.
        is_head = default == branch if branch else find_commit(root, place + default) == resolve(root, "HEAD")
        if default and default not in _USUAL and is_head:
            has_all = "*" in setting(root, f"remote.{remote}.fetch")
            names = [*_USUAL[:2], default * has_all]
    refs = [f"{prefix}{name}" for name in names if name for prefix in (place, "refs/heads/")]
    return next((ref for ref in refs if find_commit(root, ref)), None)
