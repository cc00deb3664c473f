"""A repository, where its HEAD is, and what its working tree holds."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

from featledger.git.command import as_input, as_text, git, git_answer, literal, run_git, split_names, too_old
from featledger.git.commits import find_commit, list_commits, reflog
from featledger.model.errors import GitError
from featledger.model.records import field, record
from featledger.model.snapshot import Head

OLDEST_GIT = "2.31"  # for `diff-tree --diff-merges=first-parent`
# It came with the same version, and an older `rev-parse` prints it back: a check that starts no process.
_NEW_OPTION = "--path-format=absolute"

_SMALL_BYTES = 32 * 1024
_ON_BRANCH = "ref: refs/heads/"
_HASH = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")

_LISTINGS = {
    "tracked": (),
    "deleted": ("--deleted",),
    "untracked": ("--others", "--exclude-standard"),
    "unignored": ("--cached", "--others", "--exclude-standard"),
    "ignored": ("--others", "--ignored", "--exclude-standard", "--directory"),
}


@record
class Repository:
    root: Path  # of this worktree
    git_dir: Path
    common_dir: Path  # shared by all worktrees

    def head(self) -> Head:
        if head := self._plain_head():
            return head
        answer = git_answer(self.root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
        if answer is None:
            return Head(git_answer(self.root, "branch", "--show-current") or None)
        commit, name = answer.splitlines()[:2]
        return Head(name.removeprefix("refs/heads/") if name != "HEAD" else None, commit)

    def _plain_head(self) -> Head | None:
        """Reads HEAD without a process, if it and its branch are plain files, as after any commit."""
        with suppress(OSError, ValueError):
            if (path := self.git_dir / "HEAD").is_symlink():
                return None
            text, branch = os.fsdecode(path.read_bytes()).removesuffix("\n"), None
            if text.startswith(_ON_BRANCH):
                branch = text.removeprefix(_ON_BRANCH)
                text = (self.common_dir / "refs/heads" / branch).read_text().removesuffix("\n")
            return Head(branch, text) if _HASH.fullmatch(text) else None
        return None

    def tip(self, branch: str) -> str | None:
        """The branch's commit. It takes no process if the branch is a plain file."""
        with suppress(OSError, ValueError):
            if _HASH.fullmatch(text := (self.common_dir / "refs/heads" / branch).read_text().strip()):
                return text
        return find_commit(self.root, f"refs/heads/{branch}")

    def committed(self, commit: str, name: str) -> bytes | None:
        commit = (self.head().commit or commit) if commit == "HEAD" else commit
        asked = _Objects(self.common_dir, self.root), commit, name
        with suppress(GitError):
            if not _HASH.fullmatch(commit):
                return _blob.__wrapped__(*asked)
            return small[0] if (small := _small_blob(*asked)) else _blob(*asked)
        return None

    def continues(self, old: str, new: str) -> bool:
        """Whether `new` builds on or amends `old`, as opposed to a reset, a rebase or a jump."""
        counts = git_answer(self.root, "rev-list", "--count", "--left-right", f"{old}...{new}") or ""
        lost, _, gained = counts.partition("\t")
        if lost != "1":
            return lost == "0"
        # In the graph an amended commit looks like any sibling.
        return any(why.startswith("commit (amend)") for _, why in reflog(self.root, int(gained)))

    def edits(self, name: str, old: str, new: str) -> int:
        """How many commits since `old` changed this file."""
        with suppress(GitError):
            return len(list_commits(self.root, f"{old}..{new}", paths=[name]))
        return 0

    def merge_base(self, *commits: str) -> str | None:
        return git_answer(self.root, "merge-base", *commits)

    def forked_from(self, branch: str) -> str | None:
        """The branch that this worktree left for `branch` without changing commit, as `checkout -b` does."""
        for (commit, why), (earlier, _) in pairwise(reflog(self.root, 500)):
            if why.startswith("checkout: moving from ") and why.endswith(f" {branch}"):
                return why.split(" ")[3] if commit == earlier else None
        return None

    def shallow_commits(self) -> set[str]:
        """The commits whose parents a shallow clone lacks. Empty in a full clone."""
        listing = self.common_dir / "shallow"
        return set(listing.read_text().split()) if listing.exists() else set()

    def uncommitted(self) -> list[str]:
        return [name for _, name in status(self.root)]

    @property
    def busy(self) -> bool:
        """Whether git holds the index's lock. Half-way through a checkout, the files are ahead of HEAD."""
        return (self.git_dir / "index.lock").exists()


@record
class _Objects:
    """A repository's objects, which are the same from all its worktrees."""

    common_dir: Path
    root: Path = field(compare=False)


@lru_cache(maxsize=64)
def _small_blob(objects: _Objects, commit: str, name: str) -> tuple[bytes | None] | None:
    """What `_blob` gives, kept for longer. None if it is too large for that."""
    data = _blob(objects, commit, name)
    return None if data and len(data) > _SMALL_BYTES else (data,)


@lru_cache(maxsize=6)  # each may be a whole ledger
def _blob(objects: _Objects, commit: str, name: str) -> bytes | None:
    """None if the commit lacks the file. Raises GitError for a failure that may pass, so is not kept."""
    root = objects.root
    done = run_git(root, "cat-file", "blob", f"{commit}:{name}")
    if done.returncode == 0:
        return done.stdout
    if git(root, "ls-tree", commit, "--", *literal([name])):
        raise GitError(f"git cannot read {name} at {commit}")
    return None


def find_repository(folder: Path) -> Repository | None:
    """The repository around a folder, or None. Raises GitError where there is one that git cannot open."""
    asked = (_NEW_OPTION, "--show-toplevel", "--git-dir", "--git-common-dir")
    done = run_git(folder, "rev-parse", *asked, env={"LC_ALL": "C"})
    lines = os.fsdecode(done.stdout).splitlines()
    if done.returncode == 0 and len(lines) == 3 and _NEW_OPTION not in lines:
        return Repository(*((folder / line).resolve() for line in lines))
    if problem := _why_unopened(folder, os.fsdecode(done.stderr).strip()):
        raise GitError(problem)
    return None


def repository_at(root: Path) -> Repository | None:
    """`find_repository` for the root of a tree that is in use. A linked worktree takes no process."""
    with suppress(OSError, ValueError):
        git_dir = (root / (root / ".git").read_text().removeprefix("gitdir: ").removesuffix("\n")).resolve()
        common_dir = git_dir / (git_dir / "commondir").read_text().removesuffix("\n")
        return Repository(root.resolve(), git_dir, common_dir.resolve())
    return find_repository(root)


def init_repository(folder: Path) -> None:
    git(folder, "init", "--quiet", "--template=")


def _why_unopened(folder: Path, complaint: str) -> str | None:
    """Why git did not open the repository around a folder. None if the folder is in no working tree."""
    marks = (each / ".git" for each in (folder.resolve(), *folder.resolve().parents))
    mark = next((each for each in marks if os.path.isfile(each) or os.path.isdir(each / "objects")), None)
    if mark is None or not folder.is_dir() or "must be run in a work tree" in complaint:
        return None
    where = f"{mark.parent} is a git repository"
    asked = run_git(folder, "--version")
    if asked.returncode == 127:
        return f"{where}, but git cannot be started. Install git {OLDEST_GIT} or later, and put it on PATH."
    if problem := too_old("git", os.fsdecode(asked.stdout), OLDEST_GIT):
        return problem
    if "safe.directory" in complaint:
        return (
            f"{where} that another user owns, so git refuses it (safe.directory). If you trust it, run: "
            f"git config --global --add safe.directory {shlex.quote(str(mark.parent))}"
        )
    if "not a git repository (or any" in complaint:
        # Git stops looking at a mount point or a ceiling, and passes over a damaged repository.
        sound = git_answer(folder, "rev-parse", "--resolve-git-dir", str(mark))
        return None if sound else f"{where}, but {mark} is damaged, so git cannot open it."
    return f"{where}, but git failed to open it: {complaint or 'it gave no reason.'}"


def status(root: Path, *paths: str, ignored: bool = False) -> list[tuple[str, str]]:
    """Git's two letters and the name, for what differs from HEAD. `ignored` adds that, by whole folders."""
    options = ("--untracked-files=normal", "--ignored=matching") if ignored else ("--untracked-files=all",)
    listing = git(root, "status", "--porcelain", "-z", "--no-renames", *options, "--", *literal(paths))
    return [(line[:2], line[3:]) for line in split_names(listing)]


def list_files(
    folder: Path,
    which: Literal["tracked", "deleted", "untracked", "unignored", "ignored"] = "tracked",
    globs: Sequence[str] = (),
) -> list[str]:
    """The files below a folder, named from there. An ignored folder stands for all that it holds."""
    return split_names(
        git(folder, "ls-files", "-z", *_LISTINGS[which], "--", *(f":(glob){g}" for g in globs))
    )


def list_included(root: Path, patterns: str) -> list[str]:
    """The ignored files that match a file of .gitignore patterns."""
    matching = git(root, "ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
    ignored = run_git(root, "check-ignore", "-z", "--stdin", stdin=os.fsencode(matching))
    return split_names(os.fsdecode(ignored.stdout))


def files_holding(root: Path, texts: Sequence[str], *pathspecs: str, with_ignored: bool = False) -> list[str]:
    """The text files that hold one of these texts. It needs no repository. Raises GitError."""
    scope = () if with_ignored else ("--exclude-standard",)
    patterns = (word for text in texts for word in ("-e", text))
    done = run_git(root, "grep", "--no-index", "-lIzF", *scope, *patterns, "--", *pathspecs)
    if done.returncode > 1:
        raise GitError(f"git grep failed in {root}: {os.fsdecode(done.stderr).strip()}")
    return split_names(os.fsdecode(done.stdout))


def is_tracked(path: Path) -> bool:
    real = path.resolve()
    return bool(git_answer(real.parent, "ls-files", "--", *literal([real.name])))


def is_ignored(root: Path, path: str) -> bool:
    return git_answer(root, "check-ignore", "--quiet", "--", path) is not None


def with_attribute(root: Path, names: Sequence[str], *attributes: str) -> set[str]:
    """The files for which .gitattributes sets one of these."""
    words = split_names(git(root, "check-attr", "--stdin", "-z", *attributes, stdin=as_input(names)))
    return {name for name, value in zip(words[::3], words[2::3], strict=True) if value in ("set", "true")}


def hooks_folder(root: Path) -> str:
    """Where git looks for hooks, as it was configured: absolute, or from the root."""
    return git(root, "rev-parse", "--git-path", "hooks").removesuffix("\n")


def setting_scope(root: Path, name: str) -> str:
    """Which config sets this: "local", "global", "system" and so on. Empty if none does."""
    return (git_answer(root, "config", "--show-scope", "--get", name) or "").partition("\t")[0]


def setting(root: Path, name: str) -> str:
    """A value of git's config, with one line for each time that it is set. Empty if it is not."""
    return git_answer(root, "config", "--get-all", name) or ""


def user_name(root: Path) -> str:
    """The name that git would give the author of a commit. Empty if it has none."""
    return as_text(git_answer(root, "var", "GIT_AUTHOR_IDENT") or "").partition(" <")[0]


def identity(root: Path) -> dict[str, str]:
    """The variables with which another repository's commits get this one's author."""
    name, _, rest = (git_answer(root, "var", "GIT_AUTHOR_IDENT") or "").partition(" <")
    parts = {"NAME": name, "EMAIL": rest.partition(">")[0]}
    return {f"GIT_{who}_{part}": text for who in ("AUTHOR", "COMMITTER") for part, text in parts.items()}


def remote_names(root: Path) -> list[str]:
    return git(root, "remote").splitlines()


def branches_without_head(root: Path) -> list[str]:
    """The local branches that lack HEAD's commit."""
    return git(
        root, "for-each-ref", "--no-contains", "HEAD", "--format=%(refname)", "refs/heads"
    ).splitlines()


def knows_identity(root: Path) -> bool:
    """Whether git has an author and a committer for a new commit."""
    return all(git_answer(root, "var", f"GIT_{who}_IDENT") for who in ("AUTHOR", "COMMITTER"))
