"""Every commit of the timeline, with its items, its size, its journal entry and its results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from sys import intern
from typing import Any

from featledger.git.commits import list_commits
from featledger.git.diffs import added_lines, diff_each
from featledger.git.repository import Repository
from featledger.history.ownership import Ownership
from featledger.model.commit import Commit
from featledger.model.events import Event, EventKind, Source
from featledger.model.history import History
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

_Facts = tuple[Size | None, tuple[JournalEntry, ...]]


def with_steps(timeline: Timeline, project: Project, entries: Sequence[Entry], earlier: Timeline) -> Timeline:
    """The timeline with its commits. Git is asked only when HEAD or the items are not `earlier`'s."""
    history, repository = timeline.history, project.repository
    if repository is None or history.head is None:
        return timeline
    broke: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.blame and entry.blame.commit:
            broke[entry.blame.commit].append(entry.id)
    basis = digest(history.head, *broke, *(f"{each.key} {each.id} {each.item.title}" for each in entries))
    known = {step.commit: step for step in earlier.commits}
    bare: Iterable[Step]
    if earlier.basis == basis:
        bare, after, journal = earlier.commits, earlier.after_ledger, earlier.journal
    else:
        journal, latest = _journal_in_git(project), history.latest
        facts = _facts(project, repository, history, journal, known if journal == earlier.journal else {})
        items = [entry.item for entry in entries]
        topics = Ownership(repository, history, items).topics(items)
        bare = _steps(_shown(history, broke), facts, topics, entries)
        after = len(list_commits(project.root, f"{latest.commit}..{history.head}")) if latest else 0
    results: dict[str | None, list[Event]] = defaultdict(list)
    for each in timeline.events:
        results[each.commit or (each.head if each.source is Source.RUN else None)].append(each)
    steps = []
    for step in paced(bare, 100):
        commit = step.commit
        step = replace(step, events=tuple(results.get(commit, ())), broke=tuple(broke.get(commit, ())))
        steps.append(known[commit] if known.get(commit) == step else step)
    older = len(history.commits) - len(steps)
    timeline = replace(
        timeline, commits=tuple(steps), older=older, after_ledger=after, basis=basis, journal=journal
    )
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


def _shown(history: History, broke: Iterable[str]) -> list[Commit]:
    """The commits that have a step, newest first."""
    commits = history.commits[::-1]
    recent, older = commits[:MOST_COMMITS], commits[MOST_COMMITS:]
    kept = {*broke, *(revision.commit for revision in history.revisions)} if older else ()
    return [*recent, *(each for each in older if each.hash in kept)]


def _steps(
    commits: Iterable[Commit],
    facts: Callable[[str], _Facts],
    topics: Mapping[str, list[int]],
    entries: Sequence[Entry],
) -> Iterator[Step]:
    @cache
    def names(*positions: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        about = [entries[position - 1] for position in positions]
        return tuple(entry.key for entry in about), tuple(entry.id for entry in about)

    for place, commit in enumerate(commits):
        size, journal = facts(commit.hash) if place < MOST_COMMITS else (None, ())
        keys, ids = names(*topics.get(commit.hash, ()))
        yield Step(commit.hash, commit.time, commit.author, commit.subject, size, keys, ids, journal)


def _journal_in_git(project: Project) -> str | None:
    path = find_journal(project.root, project.ledger)
    return path.relative_to(project.root).as_posix() if path and path.is_relative_to(project.root) else None


def _facts(
    project: Project, repository: Repository, history: History, journal: str | None, known: Mapping[str, Step]
) -> Callable[[str], _Facts]:
    """Each recent commit's size and journal entries: from its `known` step, else from the cache or git."""
    # The diff of the oldest commit of a shallow clone is everything that came before.
    cut_off = repository.shallow_commits()
    wanted = [commit for commit in history.commits[-MOST_COMMITS:] if commit.hash not in cut_off]
    missing = [each for each in wanted if each.hash not in known or known[each.hash].size is None]
    folder = project.store.cache_folder
    # The cache holds the recent commits and no others. For a few, git is quicker than loading it.
    uses_cache = len(missing) == len(wanted)
    file = folder / f"commits-{digest(project.name)}.cache" if folder and uses_cache else None
    cached = (read_cache(file, journal) if file else None) or {}
    read = {commit.hash: cached[commit.hash] for commit in missing if commit.hash in cached}
    unread = [commit for commit in missing if commit.hash not in cached]
    for start in paced(range(0, len(unread), _BATCH)):
        read |= _read_facts(repository, unread[start : start + _BATCH], journal)
    if file and unread:
        write_cache(file, read, journal, parents=True)

    def facts(commit: str) -> _Facts:
        if commit in read:
            size, entries = read[commit]
            return Size(*size), tuple(JournalEntry(*map(intern, each)) for each in entries)
        return (None, ()) if commit in cut_off else (known[commit].size, known[commit].journal)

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
