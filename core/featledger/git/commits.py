"""Reading commits, branches and the reflog."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from sys import intern

from featledger.git.command import as_text, git, git_answer, literal
from featledger.model.commit import Commit
from featledger.model.errors import UsageError


def find_commit(root: Path, name: str) -> str | None:
    """The hash of the commit that a ref or another revision names."""
    return git_answer(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def resolve(root: Path, name: str) -> str | None:
    """`find_commit` for a name that a person gave. None only for the HEAD of a branch without commits."""
    if (commit := find_commit(root, name)) is None and name != "HEAD":
        raise UsageError(f"{name} names no commit of this repository. In a shallow clone, fetch it first.")
    return commit


def read_commits(root: Path, head: str) -> list[Commit]:
    """The history of `head` by date, oldest first, and each commit after its parents."""
    return _read(root, head, "%s", "--date-order", "--reverse")


def read_commit(root: Path, commit: str, *, with_body: bool = False) -> Commit:
    """One commit. `with_body` puts its whole message in `subject`."""
    return _read(root, commit, "%B" if with_body else "%s", "-1")[0]


def _read(root: Path, head: str, message: str, *options: str) -> list[Commit]:
    fields = ("--parents", "--encoding=UTF-8", f"--format=%x00%ct%x00%an%x00{message}%x00")
    parts = as_text(git(root, "rev-list", *fields, *options, "--end-of-options", head, "--")).split("\0")
    commits = []
    for header, time, author, subject in zip(*[iter(parts)] * 4, strict=False):
        _, own, *parents = map(intern, header.split())
        commits.append(Commit(own, tuple(parents), float(time or 0), intern(author), subject))
    return commits


def list_commits(
    root: Path, *revisions: str, first_parent: bool = False, unpushed: bool = False, paths: Sequence[str] = ()
) -> list[str]:
    """The hashes in a range such as "a..b", newest first. With `paths`, of the commits that change one."""
    options = ["--first-parent"] * first_parent + [*revisions] + ["--not", "--remotes"] * unpushed
    return git(root, "rev-list", *options, "--", *literal(paths)).split()


@lru_cache(maxsize=8)
def message_lines(root: Path, commit: str, text: str) -> frozenset[str]:
    """The lines of those messages in the commit's history that hold this text."""
    said = git_answer(root, "rev-list", "--format=%B", "--fixed-strings", f"--grep={text}", commit, "--")
    return frozenset(line.strip() for line in (said or "").splitlines())


def has_more_commits(root: Path, tip: str, than: int) -> bool:
    return bool(git_answer(root, "rev-list", f"--skip={than}", "--max-count=1", tip, "--"))


def is_ancestor(root: Path, commit: str, tip: str = "HEAD") -> bool:
    return git_answer(root, "merge-base", "--is-ancestor", commit, tip) is not None


def reflog(root: Path, limit: int) -> list[tuple[str, str]]:
    """Each commit that HEAD moved to, with git's note of why, newest first."""
    lines = git_answer(root, "reflog", f"--max-count={limit}", "--format=%H %gs") or ""
    return [line.partition(" ")[::2] for line in lines.splitlines()]


def last_moved_to(root: Path, ref: str, message: str) -> str | None:
    """The commit of the ref's newest move with this note, which holds no sign that is special to grep."""
    search = "--walk-reflogs", "--max-count=1", f"--grep-reflog=^{message}$"
    return git_answer(root, "rev-list", *search, ref, "--") or None


def is_on_a_branch(root: Path, name: str, data: bytes) -> bool:
    """Whether some commit of a branch has this content under this name."""
    blob = git(root, "hash-object", "--stdin", f"--path={name}", stdin=data).strip()
    search = "--branches", "--max-count=1", "--format=%H", "--no-patch", f"--find-object={blob}"
    return bool(git(root, "log", *search, "--", *literal([name])))


def symbolic_target(root: Path, ref: str) -> str | None:
    """The ref that a symbolic ref points to."""
    return git_answer(root, "symbolic-ref", "--quiet", ref)


def branches_ahead(root: Path) -> list[str]:
    """The tips of the local branches that have gone on from HEAD."""
    options = ("--contains", "HEAD", "--no-merged", "HEAD", "--format=%(objectname)")
    return git(root, "for-each-ref", *options, "refs/heads").split()
