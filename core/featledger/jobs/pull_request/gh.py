"""What a job asks of GitHub, through `gh`. Every call names its repository or pull request by address."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from featledger.git.gh import is_logged_out, run_gh
from featledger.git.remotes import RemoteError
from featledger.model.text import shorten

_SECONDS = 120
_METHODS = {
    "mergeCommitAllowed": "--merge",
    "rebaseMergeAllowed": "--rebase",
    "squashMergeAllowed": "--squash",
}
_FIELDS = (
    "state,isDraft,headRefOid,mergeable,mergeStateStatus,reviewDecision,reviews,comments,"
    "statusCheckRollup,mergedBy,baseRefName"
)
_PASSED = ("SUCCESS", "SKIPPED", "NEUTRAL")
_FAILED = ("ERROR", "FAILURE", "TIMED_OUT", "ACTION_REQUIRED", "CANCELLED", "STARTUP_FAILURE")


class NotLoggedIn(RemoteError):
    def __init__(self) -> None:
        super().__init__("`gh` is not logged in. Run `gh auth login`.")


@dataclass(frozen=True, slots=True)
class Remark:
    """A review, an inline comment or a comment."""

    id: str
    author: str
    text: str
    verdict: str = ""  # of a review: APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED
    commit: str = ""  # that a review was about
    place: str = ""  # of an inline comment


@dataclass(frozen=True, slots=True)
class PullRequest:
    state: str  # OPEN, CLOSED or MERGED
    head: str
    base: str
    draft: bool
    mergeable: str  # MERGEABLE, CONFLICTING or UNKNOWN
    merge_state: str  # such as CLEAN, BEHIND or BLOCKED
    decision: str  # by the base branch's rules; empty if it has none
    remarks: tuple[Remark, ...]
    failing: tuple[str, ...]
    pending: tuple[str, ...]
    merged_by: str


@dataclass(frozen=True, slots=True)
class GitHub:
    folder: Path
    address: str  # of the repository
    default_branch: str
    merge_flag: str

    @classmethod
    def find(cls, folder: Path, remote_address: str | None) -> "GitHub":
        """With no address, gh goes by the folder's remotes."""
        named = [remote_address] if remote_address else []
        found = _ask(
            folder, "repo", "view", *named, "--json", ",".join(["url", "defaultBranchRef", *_METHODS])
        )
        flag = next((flag for allowed, flag in _METHODS.items() if found[allowed]), "--merge")
        return cls(folder, found["url"], found["defaultBranchRef"]["name"], flag)

    def pull_request_for(self, branch: str, head: str) -> str | None:
        """A fork, or an earlier job in another clone, may have used the same name for its branch."""
        listing = ["pr", "list", "--repo", self.address, "--head", branch, "--state", "all"]
        for found in _ask(self.folder, *listing, "--json", "url,state,headRefOid,isCrossRepository"):
            if not found["isCrossRepository"] and (found["state"] == "OPEN" or found["headRefOid"] == head):
                return str(found["url"])
        return None

    def create(self, branch: str, base: str, title: str, body: str, reviewers: Iterable[str]) -> str:
        creating = [
            "pr",
            "create",
            "--repo",
            self.address,
            "--head",
            branch,
            "--base",
            base,
            "--title",
            title,
        ]
        asking = [f"--reviewer={name}" for name in reviewers]
        return _run(self.folder, *creating, "--body-file", "-", *asking, text=body).split()[-1]

    def view(self, url: str) -> PullRequest:
        found = _ask(self.folder, "pr", "view", url, "--json", _FIELDS)
        # Asked second, so that no approval is seen without the inline comments that came with it.
        inline = self._api(f"{self._path}/pulls/{url.rpartition('/')[2]}/comments?per_page=100", "--paginate")
        checks = _latest_checks(found["statusCheckRollup"] or ())
        return PullRequest(
            state=found["state"],
            head=found["headRefOid"],
            base=found["baseRefName"],
            draft=found["isDraft"],
            mergeable=found["mergeable"],
            merge_state=found["mergeStateStatus"],
            decision=found["reviewDecision"],
            remarks=(
                *(_review(each) for each in found["reviews"] if each["state"] != "PENDING"),
                *map(_inline_comment, inline),
                *(_comment(each) for each in found["comments"] if not each["isMinimized"]),
            ),
            failing=tuple(name for name, state in checks if state in _FAILED),
            pending=tuple(name for name, state in checks if state not in _FAILED + _PASSED),
            merged_by=_login(found["mergedBy"]),
        )

    def merge(self, url: str, head: str) -> None:
        _run(self.folder, "pr", "merge", url, self.merge_flag, "--match-head-commit", head)

    def may_write(self, login: str) -> bool:
        """A comment's `authorAssociation` cannot tell: a collaborator may only be able to read."""
        found = self._about(f"{self._path}/collaborators/{quote(login)}/permission")
        return found.get("permission") in ("admin", "write")

    def in_team(self, login: str, team: str) -> bool:
        owner, _, slug = team.partition("/")
        found = self._about(f"orgs/{quote(owner)}/teams/{quote(slug)}/memberships/{quote(login)}")
        return found.get("state") == "active"

    @property
    def _path(self) -> str:
        return f"repos{urlsplit(self.address).path}"

    def _api(self, path: str, *flags: str) -> Any:
        return _ask(self.folder, "api", path, "--hostname", urlsplit(self.address).netloc, *flags)

    def _about(self, path: str) -> dict[str, Any]:
        try:
            return dict(self._api(path))
        except RemoteError as error:
            if "HTTP 404" in error.message:
                return {}
            raise


def _login(user: dict[str, Any] | None) -> str:
    """Empty for a deleted account."""
    return str((user or {}).get("login", ""))


def _review(found: dict[str, Any]) -> Remark:
    return Remark(found["id"], _login(found["author"]), found["body"], found["state"], found["commit"]["oid"])


def _comment(found: dict[str, Any]) -> Remark:
    return Remark(found["id"], _login(found["author"]), found["body"])


def _inline_comment(found: dict[str, Any]) -> Remark:
    line = found.get("line") or found.get("original_line")
    place = f"{found['path']}:{line}" if line else found["path"]
    return Remark(found["node_id"], _login(found["user"]), found["body"], place=place)


def _latest_checks(checks: Iterable[dict[str, Any]]) -> list[tuple[str, str]]:
    """Names and states. A check that was run again is listed twice, and a queued one has no start yet."""
    latest = {
        (check.get("workflowName"), check.get("name") or check["context"]): check
        for check in sorted(checks, key=lambda check: (check["startedAt"] < "1", check["startedAt"]))
    }
    return [
        (name, check.get("state") or (check["conclusion"] if check["status"] == "COMPLETED" else "PENDING"))
        for (_, name), check in latest.items()
    ]


def _ask(folder: Path, *arguments: str) -> Any:
    try:
        return json.loads(_run(folder, *arguments))
    except json.JSONDecodeError as error:
        raise RemoteError(f"`gh {arguments[0]}` did not answer in JSON.") from error


def _run(folder: Path, *arguments: str, text: str = "") -> str:
    try:
        done = run_gh(folder, arguments, _SECONDS, text)
    except FileNotFoundError as error:
        raise RemoteError("`gh`, the GitHub CLI, is not on PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise RemoteError("`gh` timed out.") from error
    if is_logged_out(done):
        raise NotLoggedIn
    if done.returncode:
        raise RemoteError(f"`gh` failed: {shorten(done.stderr, 300).rstrip('.')}.")
    return done.stdout
