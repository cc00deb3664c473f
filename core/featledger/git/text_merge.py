"""Git's own merge of a file, line by line, and which driver it would use instead."""

from pathlib import Path

from featledger.git.command import git, run_git
from featledger.model.errors import GitError
from featledger.process.temporary import temporary_folder

_SIDES = ("ours", "base", "theirs")
_MOST_CONFLICTS = 127  # git exits with their number, and with more on an error


def merge_text(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """The merged text, and whether it is free of conflict markers."""
    with temporary_folder() as folder:
        for name, data in zip(_SIDES, (ours, base, theirs), strict=True):
            Path(folder, name).write_bytes(data)
        done = run_git(Path(folder), "merge-file", "--stdout", *_SIDES)
    if not 0 <= done.returncode <= _MOST_CONFLICTS or (done.returncode and not done.stdout):
        raise GitError(f"git could not merge the file: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout, done.returncode == 0


def merge_attribute(root: Path, name: str) -> str | None:
    """What the project's attributes say of merging this file, if anything."""
    said = git(root, "check-attr", "-z", "merge", "--", name).split("\0")[2]
    return None if said == "unspecified" else said
