"""What a job asks of GitHub, through `gh`. Every call names its repository or pull request by address."""

import json
import re
import subprocess
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, urlsplit

from pydantic import AliasPath, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.dataclasses import dataclass

from featledger.git.gh import is_logged_out, outdated, run_gh
from featledger.git.remotes import RemoteError
from featledger.model.text import shorten

_SECONDS = 120
_REPOSITORY_FIELDS = "url,defaultBranchRef,mergeCommitAllowed,rebaseMergeAllowed,squashMergeAllowed"
_FIELDS = (
    "state,isDraft,headRefOid,mergeable,mergeStateStatus,reviewDecision,reviews,comments,mergedBy,baseRefName"
)
_CHECK_ROW = re.compile(r"^([^\t\n]*)\t(\w+)\t", re.MULTILINE)  # its name and verdict, then other columns
_METHOD_REFUSED = re.compile(r"GraphQL: .*(merge commit|merge method|linear|rebase|squash)", re.I | re.S)


class NotLoggedIn(RemoteError):
    def __init__(self) -> None:
        super().__init__("`gh` is not logged in. Run `gh auth login`.")


Shape = TypeVar("Shape")
Text = Annotated[str, BeforeValidator(lambda text: text or "")]
# A deleted account is null.
Login = Annotated[Text, BeforeValidator(lambda user: user.get("login") if isinstance(user, dict) else user)]
_JSON = ConfigDict(alias_generator=to_camel, validate_by_name=True)


@dataclass(frozen=True, config=_JSON)
class Remark:
    """A review, a comment, or an inline comment, which comes from the REST API and has its names."""

    id: Annotated[str, Field(validation_alias="node_id")]
    author: Annotated[Login, Field(validation_alias="user")]
    text: Annotated[Text, Field(validation_alias="body")]
    verdict: Annotated[str, Field(validation_alias="state")] = ""  # of a review, such as APPROVED
    commit: Annotated[Text, Field(validation_alias=AliasPath("commit", "oid"))] = ""  # that it reviewed
    is_minimized: bool = False
    path: str = ""  # of an inline comment
    line: int | None = None
    original_line: int | None = None

    @property
    def place(self) -> str:
        line = self.line or self.original_line
        return f"{self.path}:{line}" if line else self.path


@dataclass(frozen=True)
class Checks:
    """The names of the checks that have not passed."""

    failing: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()
    readable: bool = True  # False if the token may not see them, as with a fine-grained one


_UNREAD = Checks(readable=False)


@dataclass(frozen=True, config=_JSON)
class PullRequest:
    state: str  # OPEN, CLOSED or MERGED
    head: Annotated[str, Field(validation_alias="headRefOid")]
    base: Annotated[str, Field(validation_alias="baseRefName")]
    draft: Annotated[bool, Field(validation_alias="isDraft")]
    mergeable: str  # MERGEABLE, CONFLICTING or UNKNOWN
    merge_state: Annotated[str, Field(validation_alias="mergeStateStatus")]  # such as BEHIND or BLOCKED
    decision: Annotated[Text, Field(validation_alias="reviewDecision")]  # empty if the base has no rules
    merged_by: Login
    reviews: list[Remark]
    comments: list[Remark]
    # `GitHub.view` works these out.
    remarks: tuple[Remark, ...] = ()
    checks: Checks = _UNREAD


@dataclass(config=_JSON)
class _Listed:
    url: str
    state: str
    head_ref_oid: str
    is_cross_repository: bool


@dataclass(frozen=True, config=_JSON)
class GitHub:
    address: Annotated[str, Field(validation_alias="url")]  # of the repository
    default_branch: Annotated[str, Field(validation_alias=AliasPath("defaultBranchRef", "name"))]
    merge_commit_allowed: bool
    rebase_merge_allowed: bool
    squash_merge_allowed: bool
    folder: Path = Path()  # where `gh` runs

    @classmethod
    def find(cls, folder: Path, remote_address: str | None) -> "GitHub":
        """Finds the repository at this address. With none, gh goes by the folder's remotes."""
        if problem := outdated(folder):
            raise RemoteError(problem)
        named = [remote_address] if remote_address else []
        return replace(_ask(cls, folder, "repo", "view", *named, "--json", _REPOSITORY_FIELDS), folder=folder)

    def pull_request_for(self, branch: str, head: str) -> str | None:
        """Finds this work's pull request. A fork, or another clone, may have used the branch's name."""
        listing = ["pr", "list", "--repo", self.address, "--head", branch, "--state", "all", "--json"]
        for found in _ask(list[_Listed], self.folder, *listing, "url,state,headRefOid,isCrossRepository"):
            if not found.is_cross_repository and (found.state == "OPEN" or found.head_ref_oid == head):
                return found.url
        return None

    def create(self, branch: str, base: str, title: str, body: str, reviewers: Iterable[str]) -> str:
        words = ["pr", "create", "--repo", self.address, "--head", branch, "--base", base, "--title", title]
        asking = [f"--reviewer={name}" for name in reviewers]
        return _run(self.folder, *words, "--body-file", "-", *asking, text=body).split()[-1]

    def view(self, url: str) -> PullRequest:
        pull = _ask(PullRequest, self.folder, "pr", "view", url, "--json", _FIELDS)
        # Asked second, so that no approval is seen without the inline comments that came with it.
        path = f"{self._path}/pulls/{url.rpartition('/')[2]}/comments?per_page=100"
        remarks = (*pull.reviews, *self._api(list[Remark], path, "--paginate"), *pull.comments)
        return replace(
            pull,
            remarks=tuple(each for each in remarks if each.verdict != "PENDING" and not each.is_minimized),
            checks=self._checks(url) if pull.state == "OPEN" else pull.checks,
        )

    def merge(self, url: str, head: str) -> None:
        """Merges by the first method that GitHub takes. The base's rules may forbid an allowed one."""
        allowed = {
            "--merge": self.merge_commit_allowed,
            "--rebase": self.rebase_merge_allowed,
            "--squash": self.squash_merge_allowed,
        }
        for method in [method for method in allowed if allowed[method]] or ["--merge"]:
            done = _call(self.folder, "pr", "merge", url, method, "--match-head-commit", head)
            if not done.returncode:
                return
            if not _METHOD_REFUSED.search(done.stderr):
                break
        raise _failure(done)

    def may_write(self, login: str) -> bool:
        """Whether this user has write access. A comment's `authorAssociation` also counts readers."""
        found = self._about(f"{self._path}/collaborators/{quote(login)}/permission")
        return found.get("permission") in ("admin", "write")

    def in_team(self, login: str, team: str) -> bool:
        owner, _, slug = team.partition("/")
        found = self._about(f"orgs/{quote(owner)}/teams/{quote(slug)}/memberships/{quote(login)}")
        return found.get("state") == "active"

    def _checks(self, url: str) -> Checks:
        """Asks `pr checks`, since `pr view` cannot tell a push's run from a pull request's of the same name.

        It reads the table: `--json` came with gh 2.50, which is newer than some systems' own.
        """
        done = _call(self.folder, "pr", "checks", url)
        rows = dict.fromkeys(_CHECK_ROW.findall(done.stdout))
        failing = tuple(name for name, verdict in rows if verdict == "fail")
        pending = tuple(name for name, verdict in rows if verdict not in ("fail", "pass", "skipping"))
        if failing or pending or (rows and not done.returncode) or "no checks reported" in done.stderr:
            return Checks(failing, pending)
        if "Resource not accessible" in done.stderr:
            return _UNREAD
        raise _failure(done)

    @property
    def _path(self) -> str:
        return f"repos{urlsplit(self.address).path}"

    def _api(self, shape: type[Shape], path: str, *flags: str) -> Shape:
        return _ask(shape, self.folder, "api", path, "--hostname", urlsplit(self.address).netloc, *flags)

    def _about(self, path: str) -> dict[str, Any]:
        try:
            return self._api(dict[str, Any], path)
        except RemoteError as error:
            if "HTTP 404" in error.message:
                return {}
            raise


def _ask(shape: type[Shape], folder: Path, *arguments: str) -> Shape:
    try:
        return TypeAdapter(shape).validate_python(json.loads(_run(folder, *arguments)))
    except (json.JSONDecodeError, ValidationError) as error:
        raise RemoteError(f"`gh {arguments[0]}` did not answer in JSON that featledger knows.") from error


def _run(folder: Path, *arguments: str, text: str = "") -> str:
    done = _call(folder, *arguments, text=text)
    if done.returncode:
        raise _failure(done)
    return done.stdout


def _call(folder: Path, *arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    try:
        done = run_gh(folder, arguments, _SECONDS, text)
    except FileNotFoundError as error:
        raise RemoteError("`gh`, the GitHub CLI, is not on PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise RemoteError("`gh` timed out.") from error
    if is_logged_out(done):
        raise NotLoggedIn
    return done


def _failure(done: subprocess.CompletedProcess[str]) -> RemoteError:
    said = shorten(done.stderr, 300).rstrip(".") or "featledger cannot read its answer"
    return RemoteError(f"`gh` failed: {said}.")
