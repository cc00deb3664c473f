"""A working tree's files at one moment, to tell later what has changed. The index is left alone."""

from pathlib import Path

from featledger.git.command import as_input, git
from featledger.process.temporary import temporary_folder


def save_state(root: Path, like: str = "HEAD") -> str:
    """The id of a git tree with the files as they are now. Of the ignored ones, it has those of `like`."""
    with temporary_folder() as folder:
        env = {"GIT_INDEX_FILE": str(folder / "index")}
        git(root, "read-tree", like, env=env)
        git(root, "add", "--all", env=env)
        return git(root, "write-tree", env=env).strip()


def restore_files(root: Path, state: str, names: list[str]) -> None:
    """Makes these files, which the state holds, what they were then."""
    with temporary_folder() as folder:
        env = {"GIT_INDEX_FILE": str(folder / "index")}
        git(root, "read-tree", state, env=env)
        git(root, "checkout-index", "--force", "-z", "--stdin", stdin=as_input(names), env=env)
