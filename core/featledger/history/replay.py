"""The walk through the commits, oldest first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from featledger.git.commits import list_commits, read_commits, resolve
from featledger.git.objects import Blobs
from featledger.git.repository import Repository
from featledger.history.cache import Cache
from featledger.history.delta import Delta
from featledger.history.deltas import Deltas
from featledger.history.events import compare_with, events_against, inherit_lineages, made_by_merge, mass_pass
from featledger.history.renames import File, follow, follow_on
from featledger.model.commit import Commit
from featledger.model.errors import GitError
from featledger.model.events import Event
from featledger.model.history import History, Revision
from featledger.model.pacing import paced


def replay(
    repository: Repository,
    ledger_name: str,
    cache_folder: Path | None,
    *,
    head: str = "HEAD",
    base: str | None = None,
) -> History:
    """The revisions of the ledger that has this path at `head`. With `base`, only those of `base..head`."""
    root = repository.root
    tip, start = resolve(root, head), base and resolve(root, base)
    if tip is None:
        return History()
    commits = read_commits(root, tip)
    cache = Cache(cache_folder, ledger_name)
    files = follow(root, commits, ledger_name, cache)
    cut_off = repository.shallow_commits() & files.keys()
    with Blobs(root) as blobs:
        walk = _Walk(Deltas(blobs, cache), _first_parent_line(commits), cut_off)
        for commit in paced(commits):
            walk.visit(commit, files[commit.hash])
    cache.save()
    wanted = set(list_commits(root, f"{start}..{tip}")) if start else files
    revisions = tuple(revision for revision in walk.revisions if revision.commit in wanted)
    return History(revisions, bool(cut_off), tip, walk.in_force[tip], tuple(commits))


def replay_on(repository: Repository, ledger_name: str, earlier: History, tip: str) -> History | None:
    """`replay` at the cost of the new commits alone. None unless they go on from `earlier` in one line."""
    root, start, latest = repository.root, earlier.head, earlier.latest
    if not (start and latest and latest.blob and latest.path == ledger_name):
        return None
    if earlier.shallow or repository.shallow_commits():
        return None
    try:
        commits = read_commits(root, f"{start}..{tip}")
    except GitError:  # the earlier head has been pruned
        return None
    line = [start, *(commit.hash for commit in commits)]
    if not commits or any(commit.parents != (parent,) for commit, parent in zip(commits, line, strict=False)):
        return None
    if (files := follow_on(root, commits, File(ledger_name, latest.blob))) is None:
        return None
    with Blobs(root) as blobs:
        walk = _Walk(Deltas(blobs, Cache(None, ledger_name)), set(line), set())
        walk.start_after(start, latest)
        for commit in paced(commits):
            walk.visit(commit, files[commit.hash])
    revisions = (*earlier.revisions, *walk.revisions)
    return History(revisions, False, tip, walk.in_force[tip], (*earlier.commits, *commits))


class _Walk:
    def __init__(self, deltas: Deltas, mainline: set[str], cut_off: set[str]) -> None:
        self._deltas, self._mainline, self._cut_off = deltas, mainline, cut_off
        self.revisions: list[Revision] = []
        self.in_force: dict[str, Revision | None] = {}
        self._behind: dict[str, int] = {}  # a bit for each revision among the commit's ancestors

    def start_after(self, commit: str, in_force: Revision) -> None:
        """Go on from a commit whose ancestors were not visited. No merge may follow."""
        self.in_force[commit], self._behind[commit] = in_force, 0

    def visit(self, commit: Commit, file: File) -> None:
        parents = [self.in_force[parent] for parent in commit.parents] or [None]
        behind, revision = 0, parents[0]
        for parent in commit.parents:
            behind = behind | self._behind[parent] if behind else self._behind[parent]
        held = File(revision.path, revision.blob) if revision and revision.blob else None
        if held != (file if file.blob else None):
            revision = self._revision(commit, file, parents, behind)
            behind |= 1 << len(self.revisions)
            self.revisions.append(revision)
        self.in_force[commit.hash], self._behind[commit.hash] = revision, behind

    def _revision(self, commit: Commit, file: File, parents: list[Revision | None], behind: int) -> Revision:
        comparisons = [compare_with(parent, file, self._deltas) for parent in parents]
        earlier, delta, _ = comparisons[0]
        readable, lineages = (earlier.readable_blob, earlier.lineages) if earlier else (None, ())
        total, passing = (earlier.total, earlier.passing) if earlier and file.blob else (0, 0)
        if isinstance(delta, Delta):
            readable, total, passing = file.blob, delta.total, delta.passing
            lineages = inherit_lineages(commit.hash, total, comparisons)
        events, *others = (events_against(comparison, file, lineages) for comparison in comparisons)
        if others:
            events = made_by_merge(events, others, self._events_of(behind & ~self._behind[commit.parents[0]]))
        if commit.hash in self._cut_off:
            # What passes here was passed by commits that the clone lacks.
            events = [replace(event, lineages=()) for event in events]
        return Revision(
            *commit,
            mainline=commit.hash in self._mainline,
            path=file.path if file.blob or not earlier else earlier.path,
            former_path=earlier.path if earlier else file.path,
            blob=file.blob or None,
            readable_blob=readable,
            lineages=lineages,
            total=total,
            passing=passing,
            events=(*events, *mass_pass(events)),
        )

    def _events_of(self, bits: int) -> Iterator[Event]:
        while bits:
            index = bits.bit_length() - 1
            yield from self.revisions[index].events
            bits ^= 1 << index


def _first_parent_line(commits: Sequence[Commit]) -> set[str]:
    line = {commits[-1].hash}
    for commit in reversed(commits):
        if commit.hash in line:
            line.update(commit.parents[:1])
    return line
