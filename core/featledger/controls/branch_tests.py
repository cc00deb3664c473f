"""The versions of a check's tests on a branch, from git alone, and which of them a person approved."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property

from featledger.controls.accepted_files import AcceptedFiles
from featledger.controls.other_code import Check
from featledger.controls.tests_at_pass import MOST_COMMITS, TestsAtPass, Version
from featledger.git.commits import list_commits, read_commits
from featledger.git.diffs import diff_each
from featledger.git.objects import Blobs, read_tree
from featledger.git.trees import Tree
from featledger.model.approvals import Approval, change_hash
from featledger.model.config import Config
from featledger.model.errors import LedgerError
from featledger.model.findings import FindingKind
from featledger.model.grounds import OBJECTIONS
from featledger.model.items import Item
from featledger.project import Project
from featledger.testsuites.check_changes import baseline, grown
from featledger.testsuites.check_files import Files, files_digest
from featledger.testsuites.file_kinds import is_test_file
from featledger.testsuites.shared_files import is_shared


class BranchTests:
    def __init__(self, project: Project, config: Config, base: str, approvals: Iterable[Approval]) -> None:
        """`approvals` are those that the branch added."""
        self._project, self.base = project, base
        self._approvals = {each.change_hash: each for each in approvals if each.kind in OBJECTIONS}
        self.honoured: list[Approval] = []  # those that an answer rested on
        self._files, self._blobs = AcceptedFiles(project, config, project.head()), Blobs(project.root)
        self.read, self.names = self._files.read, frozenset(self._files.names)
        self._tree, self._merged = cache(self._read_tree), cache(self._merged_with_base)
        self._commands = cache(self._read_commands)
        self._at_pass = TestsAtPass(project, base, lambda commit, check: self._in(self._tree(commit), check))

    def close(self) -> None:
        self._blobs.close()
        self._files.close()

    def today(self, check: Check) -> Files:
        return self._files.today(check.command, check.cwd or "")

    def at_base(self, check: Check) -> Files:
        return self._in(self._tree(self.base), check)

    def earlier(self, item: Item, check: Check) -> list[Version]:
        """The other versions that today's code must pass, oldest first.

        They are the base's, and those that were committed while the item had this command.
        A version that a person approved takes the place of all before it.
        """
        today = self.today(check)
        if self._is_approved(FindingKind.TEST_CHANGED, item, today):
            return []
        versions = [Version(self.base, self.at_base(check))]
        for commit in self._touching({*today, *versions[0].files}):
            own = self._in(self._tree(commit), check) if self._approvals else {}
            if self._is_approved(FindingKind.TEST_CHANGED, item, own):
                versions = []
            elif check.command not in self._commands(commit):
                continue
            versions.append(Version(commit, self._in(self._merged(commit), check)))
        distinct: dict[str, Version] = {}
        for index, (commit, files) in enumerate(versions):
            later = versions[index + 1].files if index + 1 < len(versions) else today
            if index and grown(files, later) == later:  # the next one asks all that this one does
                continue
            if (files := baseline(check.command, files, today, self.names)) != today:
                distinct.setdefault(files_digest(files), Version(commit, files))
        return list(distinct.values())

    def before_base(self, item: Item, check: Check) -> Version | None:
        """The version that the item passed with, if the base has changed it and nobody approved that."""
        version, today = self._at_pass.of(item, check), self.today(check)
        if version is None or grown(version.files, self.at_base(check)) == self.at_base(check):
            return None
        own = self._touching(set(today)) if self._approvals else []
        for files in (today, *(self._in(self._tree(commit), check) for commit in own)):
            if self._is_approved(FindingKind.TEST_CHANGED, item, files):
                return None
        files = baseline(check.command, version.files, today, self.names)
        return None if grown(files, today) == today else Version(version.commit, files)

    def may_be_hollow(self, item: Item, check: Check) -> bool:
        """Whether a person approved these tests as hollow, before other tests were added to them."""
        today = self.today(check)
        if not self._approvals or self._is_approved(FindingKind.HOLLOW, item, today):
            return bool(self._approvals)
        committed = (self._in(self._tree(commit), check) for commit in self._touching(set(today)))
        return any(
            grown(files, today) == today and self._is_approved(FindingKind.HOLLOW, item, files)
            for files in (self.at_base(check), *committed)
        )

    def _is_approved(self, kind: FindingKind, item: Item, files: Files) -> bool:
        if approval := self._approvals.get(change_hash(kind, item, files_digest(files))):
            self.honoured.append(approval)
        return approval is not None

    def _touching(self, names: set[str]) -> list[str]:
        return [commit for commit, changed in self._commits.items() if not names.isdisjoint(changed)]

    @cached_property
    def _commits(self) -> dict[str, set[str]]:
        """The tests and harness that each of the branch's own commits changed, oldest first."""
        root = self._project.root
        own = set(list_commits(root, f"{self.base}..HEAD"))
        commits = [each for each in read_commits(root, "HEAD") if each.hash in own] if own else []
        changed: dict[str, set[str]] = {}
        for change in diff_each(root, [each for each in commits if len(each.parents) == 1]):
            if is_test_file(change.path) or is_shared(change.path):
                changed.setdefault(change.commit, set()).add(change.path)
        return dict(list(changed.items())[-MOST_COMMITS:])

    def _read_tree(self, commit: str) -> Tree:
        return Tree(self._blobs, read_tree(self._project.root, commit))

    def _merged_with_base(self, commit: str) -> Tree:
        """The commit's tree with what the base gained since they parted: that is not the branch's doing."""
        repository = self._project.repository
        fork = repository and repository.merge_base(commit, self.base)
        if not fork or fork == self.base:
            return self._tree(commit)
        own, common, base = (self._tree(each).files for each in (commit, fork, self.base))
        files = {name: each for name, each in base.items() if own.get(name) == common.get(name)}
        return Tree(
            self._blobs, files | {name: each for name, each in own.items() if each != common.get(name)}
        )

    def _read_commands(self, commit: str) -> set[str | None]:
        with suppress(LedgerError):
            return {item.command for item in self._tree(commit).ledger(self._project.name).items}
        return set()

    def _in(self, tree: Tree, check: Check) -> Files:
        return self._files.in_tree(tree, check.command, check.cwd or "")
