"""What is audited: the ledger and the config, as the branch has them and as its base does."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from featledger.comparison.base import choose_base
from featledger.comparison.branch import Branch
from featledger.config.loader import parse_config
from featledger.git.commits import resolve
from featledger.git.objects import Blobs
from featledger.git.repository import Repository
from featledger.git.trees import Tree, committed_tree, staged_tree
from featledger.history.queries import items_at, lineages_of
from featledger.history.replay import replay
from featledger.model.approvals import Approval, added_approvals
from featledger.model.config import APPROVALS_NAME, CONFIG_NAME, Config
from featledger.model.errors import ConfigError, LedgerError, UsageError
from featledger.model.findings import Change, Finding, FindingKind, warning
from featledger.model.history import History
from featledger.model.items import Item, digest
from featledger.model.reviews import CONFIG_KEY
from featledger.model.text import name_some


class Subject:
    def __init__(
        self,
        repository: Repository,
        blobs: Blobs,
        start: Path,
        ledger: Path | None,
        base: str | None,
        staged: bool = False,
        cache: Path | None = None,
    ) -> None:
        root = repository.root
        self.repository, self.staged = repository, staged
        self._blobs, self._cache = blobs, cache
        self._added: dict[tuple[str | None, bytes | None], dict[tuple[str, str], Approval]] = {}
        self.head = resolve(root, "HEAD")
        merging = staged and (repository.git_dir / "MERGE_HEAD").exists()
        tips = [self.head, resolve(root, "MERGE_HEAD") if merging else None]
        self.base = choose_base(repository, base, list(filter(None, tips)))
        self.committed = committed_tree(root, blobs, self.head)
        self.tree = staged_tree(root, blobs) if staged else self.committed
        # With no base, what is staged can still be compared with the last commit.
        self.compare_with(self.base.commit or (self.head if staged else None))
        self._named = ledger and _inside(root, ledger)
        self._start = PurePosixPath(start.relative_to(root) if start.is_relative_to(root) else "")
        self.name = self.tree.real_name(self._named) if self._named else self.tree.find_ledger(self._start)

    def compare_with(self, commit: str | None) -> None:
        """Sets the base. Call it before anything is asked about the branch."""
        self.since = commit
        same = commit == self.head
        self.base_tree = self.committed if same else committed_tree(self.repository.root, self._blobs, commit)

    @cached_property
    def base_name(self) -> str | None:
        """The ledger that the base would open, so that a new file cannot take its place unseen."""
        if self._named and (same := self.base_tree.real_name(self._named)):
            return same
        usual = self.base_tree.find_ledger(self._start)
        if usual and not self._named:
            return usual
        former = [revision.former_path for revision in self.history.revisions]
        gone = [usual] if usual and self.name and not self.tree.real_name(usual) else []
        return next(filter(None, map(self.base_tree.real_name, [*former, *gone])), None)

    @cached_property
    def history(self) -> History:
        """The replay of the branch's own commits."""
        if not self.name:
            return History()
        return replay(self.repository, self.name, self._cache, base=self.since or "HEAD")

    @cached_property
    def _at_base(self) -> tuple[tuple[Item, ...], dict[int, str]]:
        if not (self.since and self.base_name):
            return (), {}
        history = replay(self.repository, self.base_name, self._cache, head=self.since)
        # Where the base's own version is unreadable, this is the last that was not.
        items = items_at(self.repository, history.latest) if history.latest else ()
        return items, dict(enumerate(history.latest.lineages, 1)) if history.latest else {}

    def branch(self, items: tuple[Item, ...]) -> Branch:
        old, of_old = self._at_base
        return Branch(old, items, self.history, of_old, lineages_of(self.repository, self.history, items))

    def approval_of(self, finding: Finding, branch: Branch, approvals: bytes | None) -> Approval | None:
        """The line of `approvals` that lets the finding through. Only a line that the branch added counts."""
        if not (finding.change_hash and approvals):
            return None
        since = self.since
        if finding.kind in (FindingKind.REGRESSION, FindingKind.DEPRECATED):
            # An item that passed again has used its approval up.
            since = branch.last_pass(finding.position) or since
        return self.added_approvals(since, approvals).get((finding.kind, finding.change_hash))

    def added_approvals(self, since: str | None, approvals: bytes | None) -> dict[tuple[str, str], Approval]:
        """The lines of `approvals` that the commit lacks, by kind and change hash."""
        if (since, approvals) not in self._added:
            old = self.repository.committed(since, APPROVALS_NAME) if since else None
            added = added_approvals(old, approvals)
            self._added[since, approvals] = {(each.kind, each.change_hash): each for each in added}
        return self._added[since, approvals]

    @cached_property
    def base_config(self) -> Config:
        with suppress(ConfigError):
            return config_in(self.base_tree)
        return Config()

    def config_change(self, own: Config) -> Finding | None:
        """The warning, which a person can approve, that `check`, `env` or a server is not the base's."""
        base = self.base_config
        changes: tuple[Change, ...] = (
            () if base.check in (None, own.check) else (Change("check", base.check or "", own.check or ""),)
        )
        names = sorted(name for name in {*base.env, *own.env} if base.env.get(name) != own.env.get(name))
        servers = [config.reviewed_texts["server"] for config in (base, own)]
        other_servers = bool(base.server) and base.server != own.server
        if not (changes or names or other_servers):
            return None
        sentences = [
            f"The project check in {CONFIG_NAME} changed." if changes else "",
            f"`env` in {CONFIG_NAME} changed: {name_some(names)}." if names else "",
            f"The servers in {CONFIG_NAME} changed." if other_servers else "",
        ]
        changes += (Change("server", *servers),) if other_servers else ()
        found = warning(FindingKind.CHECK_CHANGED, " ".join(filter(None, sentences)), changes=changes)
        details = [f"{name}={own.env.get(name)!r}" for name in names] + servers[1:] * other_servers
        hash = digest(found.kind, own.check or "", *details)
        return replace(found, key=CONFIG_KEY, change_hash=hash)

    def committed_errors(self) -> set[tuple[FindingKind, str | None]]:
        """The kind and id of each error that HEAD has already."""
        with suppress(LedgerError):
            if self.name:
                findings = self.branch(self.committed.ledger(self.name).items).findings()
                return {(finding.kind, finding.id) for finding in findings if finding.is_error}
        return set()


def config_in(tree: Tree) -> Config:
    return parse_config(tree.read(CONFIG_NAME)) if tree.real_name(CONFIG_NAME) else Config()


def _inside(root: Path, ledger: Path) -> str:
    name = os.path.relpath(ledger.parent.resolve() / ledger.name, root)
    if name.startswith("../"):
        raise UsageError(f"{ledger} is outside the repository {root}.")
    return name
