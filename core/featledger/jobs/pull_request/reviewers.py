"""Whose word counts on a pull request, and what it comes to."""

from collections.abc import Collection, Sequence

from featledger.agents.token_budget import share
from featledger.jobs.pull_request.gh import GitHub, PullRequest, Remark
from featledger.model.text import printable

_APPROVED, _CHANGES, _DISMISSED = "APPROVED", "CHANGES_REQUESTED", "DISMISSED"
_LONGEST = 8000  # characters of one remark
ROUND_LENGTH = 60_000  # of all the remarks of a round


class Reviewers:
    """Whose words may become an agent's prompt: the named reviewers, or else all who may write."""

    def __init__(self, github: GitHub, names: Sequence[str]) -> None:
        self._github = github
        self.names = [name.removeprefix("@") for name in names]
        self._known = {"": False}

    def remarks(self, pull: PullRequest) -> list[Remark]:
        return [remark for remark in pull.remarks if self._counts(remark.author)]

    def _counts(self, login: str) -> bool:
        if login not in self._known:
            self._known[login] = self._look_up(login)
        return self._known[login]

    def _look_up(self, login: str) -> bool:
        if not self.names:
            return self._github.may_write(login)
        return login.lower() in map(str.lower, self.names) or any(
            self._github.in_team(login, name) for name in self.names if "/" in name
        )


def unanswered(remarks: Sequence[Remark], routed: Collection[str]) -> list[Remark]:
    """The remarks that still need a turn. A turn spent on an approval's text could make it stale."""
    return [
        remark
        for remark in remarks
        if remark.id not in routed and remark.text.strip() and remark.verdict not in (_APPROVED, _DISMISSED)
    ]


def as_comments(remarks: Sequence[Remark]) -> str:
    def block(remark: Remark, room: int) -> str:
        about = f" on {remark.place}" if remark.place else ""
        asks = " requests changes" if remark.verdict == _CHANGES else ""
        cut = "\n(cut short)" if len(remark.text) > room else ""
        return printable(f"{remark.author}{asks}{about}:\n{remark.text[:room].strip()}{cut}")

    rooms = share(ROUND_LENGTH, [min(len(remark.text), _LONGEST) for remark in remarks], [1] * len(remarks))
    return "\n\n".join(["From the pull request:", *map(block, remarks, rooms)])


def obstacle(pull: PullRequest, remarks: Sequence[Remark], names: Sequence[str]) -> str | None:
    """Why it may not be merged now."""
    # Reviews come oldest first, and one that only comments leaves its author's verdict standing.
    verdicts = {each.author: each for each in remarks if each.verdict in (_APPROVED, _CHANGES, _DISMISSED)}
    objectors = [author for author, review in verdicts.items() if review.verdict == _CHANGES]
    approved = [review.commit for review in verdicts.values() if review.verdict == _APPROVED]
    if pull.mergeable == "CONFLICTING":
        return f"it conflicts with {pull.base}. Resolve that on its branch"
    if pull.checks.failing:
        return f"CI is failing: {', '.join(pull.checks.failing)}"
    if not pull.checks.readable:
        return "`gh` may not read its CI results. Merge it yourself, or log in without a fine-grained token"
    if pull.draft:
        return "it is a draft"
    if objectors or pull.decision == _CHANGES:
        return f"{', '.join(objectors) or 'a reviewer'} asked for changes and has not approved since"
    if pull.head not in approved:
        what = "approval of its latest commit" if approved else "approval"
        return f"it needs {what} by {' or '.join(names) or 'someone with write access'}"
    if pull.checks.pending:
        return f"CI is running: {', '.join(pull.checks.pending)}"
    if pull.merge_state == "BEHIND":
        return f"it must be up to date with {pull.base}. Update its branch"
    if pull.merge_state == "BLOCKED" or pull.decision == "REVIEW_REQUIRED":
        return f"the rules of {pull.base} ask for more"
    if pull.merge_state == "UNSTABLE":
        return "GitHub says that CI has not passed"
    if pull.mergeable != "MERGEABLE" or pull.merge_state not in ("CLEAN", "HAS_HOOKS"):
        return "GitHub is still working out whether it merges"
    return None
