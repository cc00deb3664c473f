"""Work that strays: outside the active item's scope, or many times the usual size."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from statistics import median

from featledger.git.diffs import WORKTREE, FileChange, diff, diff_each
from featledger.git.repository import with_attribute
from featledger.model.events import NEW_LIST
from featledger.model.findings import Change, Finding, FindingKind, Severity
from featledger.model.items import State
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import one_line, plural
from featledger.snapshot.findings.builders import keys
from featledger.snapshot.findings.context import WorkContext, some
from featledger.testsuites.file_kinds import is_test_file

_SAMPLE = 60  # commits
_FEWEST_SAMPLED = 8
_RECENT = 10  # commits
_TIMES_USUAL = 10
_FEWEST_LINES = 1000
_MOST_SHOWN = 20
_LARGEST_READ = 1_000_000
_UNCOMMITTED = "uncommitted work"
_GENERATED = re.compile(
    r"(?:^|/)(?:dist|build|vendor|generated|__generated__|__snapshots__|migrations)/"
    r"|(?:[.-]lock(?:b|\.json|\.yaml|file)?|shrinkwrap\.json|go\.sum|Package\.resolved|_pb2\.pyi?|\.pb\.go"
    r"|\.min\.\w+|\.(?:map|snap|svg|pbxproj)|[._](?:generated|gen)\.\w+)$"
)
_BRACES = re.compile(r"(.*?)\{([^{}]*)\}(.*)")


def outside_scope(work: WorkContext) -> Iterator[Finding]:
    active = [entry for entry in work.entries if entry.state is State.ACTIVE]
    # Any change could be the work of an item that declares nothing.
    if not active or not all(_declares_paths(work, entry) for entry in active):
        return
    first = min(_first_commit(work, entry) for entry in active)
    commits = [each for each in work.own_commits if work.order[each.hash] >= first and len(each.parents) == 1]
    changed = dict.fromkeys(work.uncommitted, _UNCOMMITTED)
    changed |= {each.path: each.commit for each in diff_each(work.repository.root, commits)}
    allows = _matcher([path for entry in active for path in entry.item.scope])
    names = [name for name in _written_by_hand(work, [*changed]) if not (allows(name) or is_test_file(name))]
    if names:
        yield Finding(
            FindingKind.OUT_OF_SCOPE,
            Severity.WARNING,
            f"{plural(len(names), 'file')} changed outside the scope of {list_ids(active)}, "
            f"in {some(_short(changed[name]) for name in names)}: {one_line(some(names))}",
            "Take those changes back, or widen the item's scope.",
            changes=(Change("outside its scope", "", "\n".join(map(one_line, names[:_MOST_SHOWN]))),),
            members=keys(active),
            commit=_first_committed(changed[name] for name in names),
        )


def _short(commit: str) -> str:
    return commit if commit == _UNCOMMITTED else commit[:7]


def _first_committed(commits: Iterable[str]) -> str | None:
    return next((commit for commit in commits if commit != _UNCOMMITTED), None)


def _declares_paths(work: WorkContext, entry: Entry) -> bool:
    """Whether the item's scope names paths, and not a topic such as "UI/UX"."""
    return any(
        re.search(r"[*.]|/$", path)
        or (work.repository.root / path.strip("/").partition("/")[0][:100]).exists()
        for path in entry.item.scope
        if path.isprintable()
    )


def _first_commit(work: WorkContext, entry: Entry) -> int:
    """Where the item's work begins. The commit that starts it often finishes another, and is left out."""
    if start := work.start_of(entry):
        return work.order[start.commit] + 1
    if entry.since is None:  # active from the list's first version, or from before the base
        births = [revision for revision, event in work.history.events() if event.kind in NEW_LIST]
        return work.order[births[-1].commit] + 1 if births else 0
    later = (index for index, commit in enumerate(work.commits) if commit.time > entry.since)
    return next(later, len(work.commits))


def _matcher(scope: Sequence[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    globs: list[str] = []
    for path in scope:
        braces = _BRACES.fullmatch(path)
        globs += [braces[1] + each + braces[3] for each in braces[2].split(",")] if braces else [path]
    # Brackets name a route's parameter far more often than a set of letters.
    return GitIgnoreSpec.from_lines(re.sub(r"[][!]", r"\\\g<0>", glob) for glob in globs).match_file


def large_diffs(work: WorkContext) -> Iterator[Finding]:
    commits = [commit for commit in work.commits if len(commit.parents) == 1][-_SAMPLE:]
    if len(commits) < _FEWEST_SAMPLED:
        return
    # The ledger's lines are no work, and in a long one git takes seconds to count them.
    changes = diff_each(work.repository.root, commits, renames=True, lines=True, without=work.ledger_name)
    rows = [*map(_row, changes), *_uncommitted_rows(work)]
    counted = set(_written_by_hand(work, list({name for _, name, _ in rows})))
    sizes: Counter[str] = Counter()
    for commit, name, lines in rows:
        sizes[commit] += lines if name in counted else 0
    sample = [size for commit, size in sizes.items() if size and commit != _UNCOMMITTED]
    if len(sample) < _FEWEST_SAMPLED:
        return
    usual = round(median(sample))
    recent = {_UNCOMMITTED, *(each.hash for each in work.own_commits[-_RECENT:] if work.is_recent(each.time))}
    large = [
        commit
        for commit, size in sizes.most_common()
        if commit in recent and size >= max(_TIMES_USUAL * usual, _FEWEST_LINES)
    ]
    if large:
        yield Finding(
            FindingKind.LARGE_DIFF,
            Severity.HINT,
            f"Far larger than the usual {plural(usual, 'line')}: "
            + some(f"{_short(commit)} ({sizes[commit]:,} lines)" for commit in large),
            "Skim it for work that no item asked for.",
            commit=_first_committed(large),
        )


def _row(change: FileChange) -> tuple[str, str, int]:
    return change.commit or _UNCOMMITTED, change.path, (change.added or 0) + (change.removed or 0)


def _uncommitted_rows(work: WorkContext) -> Iterator[tuple[str, str, int]]:
    if not work.uncommitted:
        return
    root = work.repository.root
    rows = list(map(_row, diff(root, work.commits[-1].hash, WORKTREE, renames=True, lines=True)))
    yield from rows
    for name in filter(work.is_code, set(work.uncommitted) - {name for _, name, _ in rows}):
        with suppress(OSError):
            if (root / name).is_file() and (root / name).stat().st_size < _LARGEST_READ:
                data = (root / name).read_bytes()
                yield _UNCOMMITTED, name, 0 if b"\0" in data else data.count(b"\n")


def _written_by_hand(work: WorkContext, names: Sequence[str]) -> list[str]:
    names = [name for name in names if work.is_code(name) and not _GENERATED.search(name)]
    marked = with_attribute(work.repository.root, names, "linguist-generated", "linguist-vendored")
    return [name for name in names if name not in marked]
