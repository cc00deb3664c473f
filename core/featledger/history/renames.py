"""Where the ledger is in each commit, following renames back from the head."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from featledger.git.diffs import diff, diff_each
from featledger.history.cache import Cache
from featledger.model.commit import Commit


class File(NamedTuple):
    path: str
    blob: str  # empty where there is no such file


def follow(root: Path, commits: Sequence[Commit], ledger_name: str, cache: Cache) -> dict[str, File]:
    """The ledger's path and blob in each commit."""
    tracks: dict[str, dict[str, str]] = {}
    renames = cache.table("renames")

    def file(commit: str, path: str) -> File:
        if path not in tracks:
            tracks[path] = _track(root, commits, path, cache.table(f"blobs of {path}"))
        return File(path, tracks[path][commit])

    files = {commits[-1].hash: file(commits[-1].hash, ledger_name)}
    for commit in reversed(commits):
        own = files[commit.hash]
        for parent in commit.parents:
            if parent in files and files[parent].blob:
                continue
            files[parent] = file(parent, own.path)
            if own.blob and not files[parent].blob:
                key = f"{parent} {commit.hash} {own.path}"
                if key not in renames:
                    former = {
                        each.path: each.old_path for each in diff(root, parent, commit.hash, renames=True)
                    }
                    renames[key] = former.get(own.path, own.path)
                files[parent] = file(parent, renames[key])
    return files


def follow_on(root: Path, commits: Sequence[Commit], start: File) -> dict[str, File] | None:
    """As `follow`, for a line of commits that goes on from `start`. None if the ledger leaves its path."""
    blobs = _track(root, commits, start.path, {commits[0].parents[0]: start.blob})
    return {commit: File(start.path, blob) for commit, blob in blobs.items()} if all(blobs.values()) else None


def _track(root: Path, commits: Sequence[Commit], path: str, blobs: dict[str, str]) -> dict[str, str]:
    """Completes `blobs`: what each commit holds at the path."""
    unseen = [commit for commit in commits if commit.hash not in blobs]
    changes = (each for each in diff_each(root, unseen, only=path) if each.path == path) if unseen else ()
    changed = {each.commit: each.blob if each.mode.startswith("100") else "" for each in changes}
    for commit in unseen:
        blobs[commit.hash] = changed.get(commit.hash, blobs[commit.parents[0]] if commit.parents else "")
    return blobs
