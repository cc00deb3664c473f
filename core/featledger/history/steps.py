"""Every commit of the timeline, with its items, its size, its journal entry and its results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from featledger.git.commits import Commit, list_commits
from featledger.git.diffs import added_lines, diff_each
from featledger.git.repository import Repository
from featledger.history.ownership import Ownership
from featledger.model.events import Event, EventKind, Source
from featledger.model.items import digest
from featledger.model.notes import JournalEntry
from featledger.model.pacing import paced
from featledger.model.snapshot import Entry
from featledger.model.timeline import LeftBehind, Size, Step, Timeline
from featledger.notes.find import find_journal
from featledger.notes.journal.reader import entries_in
from featledger.project import Project
from featledger.store.cache import read_cache, write_cache

MOST_COMMITS = 2000  # of older ones, only those that changed the ledger or broke an item are kept
_BATCH = 100  # commits for each call of git, whose whole answer is held at once
_MOST_ENTRIES, _MOST_JOURNAL_LINES, _TITLE_LENGTH, _BODY_LENGTH = 3, 2000, 200, 800
_LEFT_BEHIND = 5  # commits about no item
_KEEPING_UP = (
    EventKind.ADDED,
    EventKind.BORN_PASSING,
    EventKind.STARTED,
    EventKind.PASSED,
    EventKind.REPLACED,
)


def with_steps(
    timeline: Timeline, project: Project, entries: Sequence[Entry], earlier: Timeline | None
) -> Timeline:
    """The timeline with its commits. Git is asked only when HEAD or the items are not `earlier`'s."""
    history, repository = timeline.history, project.repository
    if repository is None or history.head is None:
        return timeline
    broke: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.blame and entry.blame.commit:
            broke[entry.blame.commit].append(entry.id)
    basis = digest(history.head, *broke, *(f"{each.key} {each.id} {each.item.title}" for each in entries))
    if earlier and earlier.basis == basis:
        steps, older, after = earlier.commits, earlier.older, earlier.after_ledger
    else:
        ownership = Ownership(repository, history, [entry.item for entry in entries])
        kept = {*broke, *(revision.commit for revision in history.revisions)}
        steps = tuple(_steps(project, repository, ownership, entries, kept))
        older, latest = len(ownership.commits) - len(steps), history.latest
        after = len(list_commits(project.root, f"{latest.commit}..{history.head}")) if latest else 0
    results: dict[str | None, list[Event]] = defaultdict(list)
    for each in timeline.events:
        results[each.commit or (each.head if each.source is Source.RUN else None)].append(each)
    steps = tuple(
        replace(step, events=tuple(results.get(step.commit, ())), broke=tuple(broke.get(step.commit, ())))
        for step in paced(steps, 100)
    )
    timeline = replace(timeline, commits=steps, older=older, after_ledger=after, basis=basis)
    return replace(timeline, left_behind=_left_behind(timeline))


def _left_behind(timeline: Timeline) -> LeftBehind | None:
    latest = timeline.history.latest
    if latest is None or latest.blob is None:
        return None
    # A ledger that is kept up to date but not committed has not been left behind.
    edits = (each.time for each in timeline.events if not each.commit and each.kind in _KEEPING_UP)
    edited, after = max(edits, default=0.0), timeline.commits[: timeline.after_ledger]
    adrift = sum(not step.keys and step.time > edited for step in after)
    count = timeline.after_ledger - sum(step.time <= edited for step in after)
    return LeftBehind(count, latest) if adrift >= _LEFT_BEHIND else None


def _steps(
    project: Project, repository: Repository, ownership: Ownership, entries: Sequence[Entry], kept: set[str]
) -> Iterator[Step]:
    commits = list(reversed(ownership.commits.values()))
    recent = commits[:MOST_COMMITS]
    facts = _facts(project, repository, recent)
    topics = ownership.topics([entry.item for entry in entries])
    for commit in paced([*recent, *(each for each in commits[MOST_COMMITS:] if each.hash in kept)], 100):
        size, journal = facts.get(commit.hash, (None, ()))
        about = [entries[position - 1] for position in topics.get(commit.hash, ())]
        yield Step(
            commit.hash,
            commit.time,
            commit.author,
            commit.subject,
            Size(*size) if size else None,
            tuple(entry.key for entry in about),
            tuple(entry.id for entry in about),
            tuple(JournalEntry(*each) for each in journal),
        )


def _facts(project: Project, repository: Repository, commits: Sequence[Commit]) -> dict[str, Any]:
    """Each commit's size and journal entries. The cache on disk holds these commits and no others."""
    path, folder = find_journal(project.root, project.ledger), project.store.cache_folder
    journal = (
        path.relative_to(project.root).as_posix() if path and path.is_relative_to(project.root) else None
    )
    file = folder and folder / f"commits-{digest(project.name)}.cache"
    known = (read_cache(file, journal) if file else None) or {}
    # The diff of the oldest commit of a shallow clone is everything that came before.
    cut_off = repository.shallow_commits()
    wanted = [commit for commit in commits if commit.hash not in cut_off]
    facts = {commit.hash: known[commit.hash] for commit in wanted if commit.hash in known}
    unread = [commit for commit in wanted if commit.hash not in known]
    for start in paced(range(0, len(unread), _BATCH)):
        facts |= _read_facts(repository, unread[start : start + _BATCH], journal)
    if file and unread:
        write_cache(file, facts, journal, parents=True)
    return facts


def _read_facts(repository: Repository, commits: Sequence[Commit], journal: str | None) -> dict[str, Any]:
    sizes = {commit.hash: [0, 0, 0] for commit in commits}
    wrote = set()
    for change in paced(diff_each(repository.root, commits, renames=True, lines=True), 500):
        files, added, removed = sizes[change.commit]
        sizes[change.commit] = [files + 1, added + (change.added or 0), removed + (change.removed or 0)]
        if change.path == change.old_path == journal and 0 < (change.added or 0) <= _MOST_JOURNAL_LINES:
            wrote.add(change.commit)
    # A merge brings the entries of its branch's commits.
    writers = [commit for commit in commits if commit.hash in wrote and len(commit.parents) < 2]
    lines = added_lines(repository.root, writers, journal) if journal and writers else {}
    return {commit: (size, _entries(lines.get(commit, []))) for commit, size in paced(sizes.items())}


def _entries(lines: list[str]) -> list[tuple[str, str, str]]:
    def cut(text: str, length: int) -> str:
        return text if len(text) <= length else f"{text[:length].rstrip()}…"

    found = entries_in(lines)[:_MOST_ENTRIES] if lines else []
    return [(cut(each.title, _TITLE_LENGTH), cut(each.body, _BODY_LENGTH), each.when) for each in found]
