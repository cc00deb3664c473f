"""A check's files as they are today, and as they were accepted."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property

from featledger.git.code_files import code_filter
from featledger.git.commits import find_commit
from featledger.git.objects import Blobs
from featledger.git.trees import Tree, committed_tree
from featledger.model.config import Config
from featledger.model.errors import GitError, LedgerError
from featledger.model.items import Item
from featledger.model.runs import Verdict
from featledger.model.snapshot import Head
from featledger.project import Project
from featledger.store.accepted_tests import (
    Sighting,
    Version,
    add_version,
    check_id,
    first_sightings,
    keep_files,
    kept_files,
    versions_of,
)
from featledger.store.database import Connection
from featledger.testsuites import doctests
from featledger.testsuites.check_files import LARGEST_FILE, Files, Read, check_files, files_digest, read_file
from featledger.testsuites.folder import NoSuchFolder, check_folder
from featledger.testsuites.shared_files import is_shared, part_of

_LFS_POINTER = b"version https://git-lfs"


class AcceptedFiles:
    """Reads the working tree and each commit once, for any number of items."""

    def __init__(self, project: Project, config: Config, head: Head) -> None:
        self._project, self._config, self._head = project, config, head
        self._branch, self._folder = project.branch_name(head), project.store.accepted_tests
        self.read: Callable[[str], bytes | None] = cache(lambda name: read_file(project.root, name))
        self._kept = cache(lambda name: kept_files(self._folder, name))
        self._today, self._tree, self._fork = (
            cache(self._find_today),
            cache(self._read_tree),
            cache(self._fork_of),
        )
        self._blobs, self._blob = Blobs(project.root), cache(self._read_blob)
        self._is_code = cache(code_filter(project.is_record, config.ignore))
        self._sightings: dict[str, Sighting] | None = None
        self._persons: dict[str, str] = {}  # by check, the person's version that the current one rests on

    def close(self) -> None:
        self._blobs.close()

    @cached_property
    def names(self) -> dict[str, object]:
        return dict(self._project.code_files(self._config))

    @cached_property
    def _uncommitted(self) -> set[str]:
        repository, is_code = (
            self._project.repository,
            code_filter(self._project.is_record, self._config.ignore),
        )
        return set(filter(is_code, repository.uncommitted() if repository else self.names))

    def today(self, command: str, cwd: str) -> Files:
        return self._today(command, cwd)

    def with_dropped(self, today: Files, accepted: Files) -> Files:
        """Today's files, with the accepted ones that still exist though the check no longer reaches them."""
        files = dict(today)
        for name in accepted.keys() - today.keys():
            if (data := self.read(name)) is not None:
                if doctests.is_part(accepted[name]):
                    data = doctests.part_of(data)
                files[name] = part_of(name, data) if is_shared(name) else data
        return files

    def _find_today(self, command: str, cwd: str) -> Files:
        return check_files(command, self._runs_in(command, cwd), self.names, self.read)

    def _runs_in(self, command: str, cwd: str) -> str:
        root = self._project.root
        with suppress(NoSuchFolder):
            return "/".join(check_folder(root, self._project.home, command, cwd).relative_to(root).parts)
        return ""

    def accepted(self, db: Connection, key: str, item: Item) -> tuple[Files, bool]:
        """The accepted files of an item's check, and whether they are on record as its newest version."""
        command = item.command or ""
        check, today = check_id(key, command, item.cwd), self.today(command, item.cwd)
        versions, same = versions_of(db, self._project.name, check), files_digest(today)
        for version in versions:
            if version.files == same or self._applies(version):
                files = today if version.files == same else self._kept(version.files)
                if files is not None:
                    self._persons[check] = version.id if version.by_person else version.rests_on
                    return files, version is versions[0] and version.branch == self._branch
        return self._when_first_seen(db, check, key, item), False

    def is_a_persons(self, key: str, item: Item) -> bool:
        """Whether a person accepted the files that `accepted` gave, or those that they grew from."""
        return bool(self._persons.get(check_id(key, item.command or "", item.cwd)))

    def in_commit(self, commit: str, command: str, cwd: str) -> Files:
        tree = self._tree(commit)
        return check_files(command, self._runs_in(command, cwd), *tree) if tree else {}

    def _applies(self, version: Version) -> bool:
        """False for what was accepted in work that has since been discarded, or lies on another branch."""
        if version.branch == self._branch:
            is_back = version.commit == self._head.commit and not self._uncommitted
            return version.committed or version.by_person or not is_back
        if not version.commit or self._fork(version.commit) != version.commit:
            return False
        # Uncommitted files went into a later commit of their branch, or else came along to this one.
        tip = find_commit(self._project.root, f"refs/heads/{version.branch}")
        return version.committed or tip in (None, version.commit) or self._fork(tip) != version.commit

    def _fork_of(self, commit: str) -> str | None:
        repository, head = self._project.repository, self._head.commit
        return repository.merge_base(commit, head) if repository and head else None

    def _when_first_seen(self, db: Connection, check: str, key: str, item: Item) -> Files:
        command, project = item.command or "", self._project
        if self._sightings is None:
            self._sightings = first_sightings(db, project.name)
        untracked: Files = {}
        if seen := self._sightings.get(check):
            commit = (
                seen.commit if seen.branch == self._branch or not seen.commit else self._fork(seen.commit)
            )
            if seen.untracked and commit == seen.commit:
                untracked = self._kept(seen.untracked) or {}
        else:  # the store is older than accepted tests
            passes = (run for run in project.runs(db).of(key) if run.verdict is Verdict.PASS)
            commit = next((run.commit.rstrip("*") for run in passes if run.command == command), None)
        tree = self._tree(commit) if commit is not None else None
        names, read = tree or self._tree(self._head.commit or "") or ({}, self.read)

        def read_then(name: str) -> bytes | None:
            return untracked[name] if name in untracked else read(name)

        return check_files(command, self._runs_in(command, item.cwd), {*names, *untracked}, read_then)

    def in_tree(self, tree: Tree, command: str, cwd: str) -> Files:
        return check_files(command, self._runs_in(command, cwd), *self._code_in(tree))

    def _read_tree(self, commit: str) -> tuple[set[str], Read] | None:
        with suppress(GitError):
            return self._code_in(committed_tree(self._project.root, self._blobs, commit))
        return None

    def _code_in(self, tree: Tree) -> tuple[set[str], Read]:
        def read(name: str) -> bytes | None:
            real = tree.real_name(name)
            data = self._blob(tree.files[real][1]) if real else None
            return self.read(name) if data and data.startswith(_LFS_POINTER) else data

        return set(filter(self._is_code, tree.files)), read

    def _read_blob(self, blob: str) -> bytes | None:
        with suppress(LedgerError, GitError):
            data = self._blobs.read(blob, blob)
            return data if len(data) <= LARGEST_FILE else None
        return None

    def keep(self, files: Files) -> str:
        """Keeps a copy of the files, and returns its name."""
        keep_files(self._folder, name := files_digest(files), files)
        return name

    def kept(self, name: str) -> Files | None:
        return self._kept(name)

    def accept(self, db: Connection, key: str, item: Item, files: Files, *, by_person: bool = False) -> None:
        check = check_id(key, item.command or "", item.cwd)
        # Files that are not today's come from an earlier commit or record.
        is_earlier = files != self.today(item.command or "", item.cwd)
        version = Version(
            self.keep(files),
            self._branch,
            self._head.commit or "",
            committed=is_earlier or self._uncommitted.isdisjoint(files),
            by_person=by_person,
            rests_on="" if by_person else self._persons.get(check, ""),
        )
        add_version(db, self._project.name, check, version)
