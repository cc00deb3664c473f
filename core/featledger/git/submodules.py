"""The submodules of a working tree, and the work inside them that no clone could fetch."""

from collections.abc import Callable
from pathlib import Path

from featledger.git.command import git, git_answer
from featledger.git.commits import find_commit, list_commits
from featledger.git.objects import SUBMODULE, read_index
from featledger.git.repository import status


def recorded(root: Path) -> dict[str, str]:
    """The commit that the index has for each submodule."""
    if not (root / ".gitmodules").exists():
        return {}
    return {name: commit for name, mode, commit, _ in read_index(root) if mode == SUBMODULE}


def checked_out(root: Path) -> list[str]:
    return [name for name in recorded(root) if (root / name / ".git").exists()]


def committed(root: Path, name: str) -> str | None:
    """The commit that HEAD has for this submodule."""
    return git_answer(root, "rev-parse", "--quiet", "--verify", f"HEAD:{name}")


def head_of(folder: Path) -> str | None:
    return git_answer(folder, "rev-parse", "--quiet", "--verify", "HEAD")


def edited(folder: Path, counts: Callable[[str], bool]) -> list[str]:
    """The changed files in a submodule. Of the untracked ones, those that `counts`."""
    inner = checked_out(folder)
    files = [
        name for letters, name in status(folder) if name not in inner and (letters != "??" or counts(name))
    ]
    return [name for name in files if not name.endswith("/")] + changed(folder, counts)


def changed(root: Path, counts: Callable[[str], bool]) -> list[str]:
    """The submodules that were edited or are at another commit, whatever their `ignore` setting hides."""
    return [
        name
        for name in checked_out(root)
        if head_of(root / name) != committed(root, name)
        or edited(root / name, lambda inner, outer=name: counts(f"{outer}/{inner}"))  # type: ignore[misc]
    ]


def left_behind(root: Path, since: str) -> list[str]:
    """The submodules that the commits after `since` added or moved, and whose checkouts did not follow."""
    return [
        name
        for name, commit in recorded(root).items()
        if commit != git_answer(root, "rev-parse", "--quiet", "--verify", f"{since}:{name}")
        if not (root / name / ".git").exists() or head_of(root / name) != commit
    ]


def is_published(folder: Path) -> bool:
    """Whether a remote is known to have the commit that the submodule is at."""
    return not list_commits(folder, "HEAD", unpushed=True)


def take_remotes(folder: Path, source: Path) -> None:
    """Gives a checkout that reads the objects of `source` its remotes, and what it knows of them."""
    urls = git_answer(source, "config", "--local", "--get-regexp", r"^remote\..*\.(url|fetch)$") or ""
    for name, _, value in (line.partition(" ") for line in urls.splitlines()):
        git(folder, "config", name, value)
    refs = git(
        source, "for-each-ref", "--format=update %(refname) %(objectname)", "refs/remotes", "refs/tags"
    )
    git(folder, "update-ref", "--stdin", stdin=refs.encode(errors="surrogateescape"))


def check_out(folder: Path, commit: str) -> None:
    """Moves a submodule to the commit, fetched if need be. Raises GitError rather than lose an edit."""
    if not find_commit(folder, commit):
        git(folder, "fetch", "--quiet", "--all", env={"GIT_TERMINAL_PROMPT": "0"})
    git(folder, "checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)


def fetch_branch(folder: Path, source: Path, commit: str, branch: str) -> None:
    """Makes a branch in `folder` at a commit of the repository in `source`."""
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    git(folder, "fetch", *options, str(source), f"+{commit}:refs/heads/{branch}")
