"""A check's tests as they were when its item was committed as passing, or as a person last approved them."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from featledger.controls.other_code import Check
from featledger.git.commits import list_commits
from featledger.history.queries import items_at
from featledger.history.replay import replay
from featledger.model.approvals import change_hash, parse_approvals
from featledger.model.config import APPROVALS_NAME
from featledger.model.errors import GitError, LedgerError
from featledger.model.events import NEW_LIST, REWORDINGS, EventKind
from featledger.model.findings import FindingKind
from featledger.model.items import Item
from featledger.model.runs import Cause, Verdict
from featledger.project import Project
from featledger.testsuites.check_files import Files, files_digest
from featledger.testsuites.reasons import only_misses_names
from featledger.testsuites.results import CheckResult

MOST_COMMITS = 50  # of the last commits that touch tests, this many are read


class Version(NamedTuple):
    commit: str
    files: Files


class TestsAtPass:
    """Looks at the history up to `head`. `files_in` gives a check's files in a commit."""

    def __init__(self, project: Project, head: str, files_in: Callable[[str, Check], Files]) -> None:
        self._project, self._head, self._files_in = project, head, cache(files_in)

    def of(self, item: Item, check: Check) -> Version | None:
        """None unless the item passed with this command, and its tests have changed since."""
        with suppress(GitError, LedgerError):
            commit = self._commits.get((item.own_id, item.spec_hash))
            if commit is None or commit == self._head:
                return None
            then, now = self._files_in(commit, check), self._files_in(self._head, check)
            if then != now:
                return self._last_approved(item, check, commit, [*then, *now]) or Version(commit, then)
        return None

    def _last_approved(self, item: Item, check: Check, since: str, names: list[str]) -> Version | None:
        if self._approved:
            later = list_commits(self._project.root, f"{since}..{self._head}", paths=[*names, APPROVALS_NAME])
            for commit in later[:MOST_COMMITS]:
                files = self._files_in(commit, check)
                if change_hash(FindingKind.TEST_CHANGED, item, files_digest(files)) in self._approved:
                    return Version(commit, files)
        return None

    @cached_property
    def _approved(self) -> set[str]:
        repository = self._project.repository
        approvals = parse_approvals(repository.committed(self._head, APPROVALS_NAME) if repository else None)
        return {each.change_hash for each in approvals if each.kind == FindingKind.TEST_CHANGED}

    @cached_property
    def _commits(self) -> dict[tuple[str | None, str], str]:
        """By id and wording, the last commit that passed an item, or reworded it once it had passed."""
        project, repository = self._project, self._project.repository
        if not (repository and self._head):
            return {}
        history = replay(repository, project.name, project.store.cache_folder, head=self._head)
        last: dict[str | None, str] = {}
        for revision, event in history.events():
            if event.kind in NEW_LIST:
                last |= dict.fromkeys(event.lineages, revision.commit)
            elif event.kind in (EventKind.PASSED, EventKind.BORN_PASSING) or (
                event.kind in REWORDINGS and event.lineage in last
            ):
                last[event.lineage] = revision.commit
        if history.latest is None:
            return {}
        pairs = zip(history.latest.lineages, items_at(repository, history.latest), strict=False)
        return {(item.own_id, item.spec_hash): last[lineage] for lineage, item in pairs if lineage in last}


def refutes(result: CheckResult | None) -> bool:
    """Whether tests from long ago fail at an assertion. A name that they miss may only have been changed."""
    if result is None or result.judgement.verdict is not Verdict.FAIL:
        return False
    return result.judgement.cause is Cause.ASSERTION and not only_misses_names(result.judgement)
