"""A scratch repository that reads the user's objects and writes nothing of theirs.

`git worktree add` would not do: it registers itself in their repository, and a kill would leave that behind.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event

from featledger.git.command import git, git_unless_cancelled
from featledger.git.commits import find_commit
from featledger.git.objects import SUBMODULE, SYMLINK, read_index
from featledger.git.repository import Repository, find_repository, list_files
from featledger.model.errors import GitError


class Checkout:
    def __init__(self, source: Repository, root: Path, cancel: Event) -> None:
        self._cancel = cancel
        self.source = source
        self.root = root
        self.submodules: list[Checkout] = []
        self._cargo_targets: list[str] = []
        root.mkdir(parents=True, exist_ok=True)
        hashing = git(source.root, "rev-parse", "--show-object-format").strip()
        git(root, "init", "--quiet", "--template=", f"--object-format={hashing}")
        git(root, "config", "core.hooksPath", os.devnull)
        (root / ".git/objects/info/alternates").write_bytes(bytes(source.common_dir / "objects") + b"\n")
        if (shallow := source.common_dir / "shallow").exists():
            shutil.copy(shallow, root / ".git")

    def switch(self, commit: str) -> None:
        """Leaves that commit's files and nothing of the last run, but for cargo's own incremental build.

        An empty `commit` stands for the time before the first.
        """
        for submodule in self.submodules:
            shutil.rmtree(submodule.root, ignore_errors=True)
        self.submodules = []
        git(self.root, "clean", "-ffdxq", *(f"--exclude=/{name}/" for name in self._cargo_targets))
        if commit:
            options = ("--quiet", "--force", "--no-recurse-submodules", "--detach")
            git_unless_cancelled(self.root, self._cancel, "checkout", *options, commit)
        else:
            git(self.root, "read-tree", "--reset", "-u", git(self.root, "mktree").strip())
        # Some versions of git exit 0 when a partial clone lacks a file's content.
        if absent := list_files(self.root, "deleted"):
            raise GitError(f"this clone does not hold {absent[0]} as it was then")
        self._cargo_targets = []
        for name, mode, content, _ in read_index(self.root):
            if mode == SUBMODULE:
                self._add_submodule(name, content)
            elif mode == SYMLINK:
                self.relocate_link(self.root / name)
            elif name.rpartition("/")[2] == "Cargo.toml":
                self._cargo_targets.append(name.removesuffix("Cargo.toml") + "target")

    def copy_in(self, names: Sequence[str]) -> None:
        """Makes these paths what they are in the user's tree now."""
        for name in names:
            if self._cancel.is_set():
                raise InterruptedError("it was cancelled")
            theirs, ours = self.source.root / name, self.root / name
            if inner := next((each for each in self.submodules if each.root == ours), None):
                inner.switch(inner.source.head().commit or "HEAD")
                inner.copy_in(inner.source.uncommitted())
            elif self.holds(ours) and (ours.is_symlink() or not ours.is_dir()):
                ours.unlink(missing_ok=True)
                if theirs.is_symlink() or theirs.is_file():
                    ours.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(theirs, ours, follow_symlinks=False)
                    self.relocate_link(ours)

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """Writes these files, and deletes those given as None. A program stays a program."""
        for name, content in files.items():
            ours = self.root / name
            if not self.holds(ours):
                raise OSError(f"{name} lies outside the checkout")
            executable = any(
                os.path.isfile(p) and os.access(p, os.X_OK) for p in (ours, self.source.root / name)
            )
            if ours.is_dir() and not ours.is_symlink():
                shutil.rmtree(ours)
            ours.unlink(missing_ok=True)
            if content is not None:
                ours.parent.mkdir(parents=True, exist_ok=True)
                ours.write_bytes(content)
                ours.chmod(0o755 if executable or content.startswith(b"#!") else 0o644)

    def holds(self, path: Path) -> bool:
        """Whether a write to this path stays in the checkout. A link on the way could carry it out."""
        return path.parent.resolve().is_relative_to(self.root)

    def _add_submodule(self, name: str, commit: str) -> None:
        source = find_repository(self.source.root / name)
        # One that the user has not checked out stays empty here too.
        if source and source.root == self.source.root / name:
            if not find_commit(source.root, commit):
                raise GitError(f"the submodule {name} does not hold {commit[:7]}")
            self.submodules.append(Checkout(source, self.root / name, self._cancel))
            self.submodules[-1].switch(commit)

    def relocate_link(self, link: Path) -> None:
        if link.is_symlink() and (target := link.resolve()).is_relative_to(self.source.root):
            link.unlink()
            link.symlink_to(self.root / target.relative_to(self.source.root))
