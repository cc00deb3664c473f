"""For `audit`, which may run nothing: bound tests that commits deleted, skipped or changed after a pass.

Wherever checks run, `controls/accepted_tests.py` answers this by experiment.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from featledger.git.diffs import diff_each
from featledger.git.objects import Blobs, find_blobs
from featledger.history.versions import NAME, NOTHING, read_version
from featledger.model.errors import GitError, LedgerError
from featledger.model.events import EventKind
from featledger.model.findings import Change, Finding, FindingKind, Severity
from featledger.model.items import State
from featledger.model.pacing import paced
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import one_line, shorten
from featledger.snapshot.findings.builders import keys
from featledger.snapshot.findings.context import PASSES, WorkContext, some
from featledger.testsuites.arguments import Target
from featledger.testsuites.file_kinds import is_test_file
from featledger.testsuites.targets import targets_of
from featledger.testsuites.versions import FileVersion, read_tests, substance

_LARGEST_FILE = 1_000_000
_MOST_SHOWN = 10
_ASSIGNED = re.compile(r"^\s*(?:(?:const|let|mut|var) )*(\w+) :?= ", re.MULTILINE)
_ADVICE = {
    "deleted": "Get it back from git, or bind the item to the test that replaced it.",
    "skipped": "Take the skip out. A skipped test proves nothing.",
    "changed": "Read the change: a weakened test passes too.",
}


class Harm(NamedTuple):
    what: str  # "deleted", "skipped" or "changed"
    file: str
    test: tuple[str, ...]  # empty for a script
    old: str
    new: str


class _Edit(NamedTuple):
    commit: str
    old: str
    new: str


class _Binding(NamedTuple):
    entry: Entry
    target: Target
    file: str
    since: str  # the commit to compare with


def touched_tests(work: WorkContext) -> Iterator[Finding]:
    bound = [
        (entry, targets, since)
        for entry in paced(work.entries)
        if entry.item.command
        and entry.state is not State.DEPRECATED
        and (since := _first_pass(work, entry))
        and (targets := targets_of(entry.item.command))
    ]
    if not bound:
        return
    with Blobs(work.repository.root) as blobs:
        files = _Files(work, blobs, min(work.order.get(since, 0) for _, _, since in bound))
        bindings = [
            _Binding(entry, target, file, since)
            for entry, targets, since in paced(bound)
            for target in targets
            for file in files.touched(target, since)
        ]
        # An item may have passed long before it had this command.
        suspects = [each for each, old in files.baselines(bindings) if not old or files.harms(each, old)]
        bindings = [each._replace(since=files.bound_at(each.entry, each.since)) for each in suspects]
        found = [
            (each.entry, harm, files.culprit(each, old, harm))
            for each, blob in files.baselines(bindings)
            if (old := blob or files.first_version(each))
            for harm in files.harms(each, old)
        ]
    for what in _ADVICE:
        if alike := [each for each in found if each[1].what == what]:
            yield _finding(work, what, alike)


def _first_pass(work: WorkContext, entry: Entry) -> str | None:
    """Or the commit that last gave it another command."""
    passes = work.life(entry, *PASSES)
    if not passes:
        return work.base_commit if entry.state is State.PASSING else None
    rewordings = work.life(entry, EventKind.REWORDED, EventKind.REWORDED_ON_PASS)
    rebound = [pair for pair in rewordings if any(change.field == "command" for change in pair[1].changes)]
    return max((revision.commit for revision, _ in (passes[0], *rebound)), key=work.order.__getitem__)


def _finding(work: WorkContext, what: str, found: Sequence[tuple[Entry, Harm, str]]) -> Finding:
    entries = list({entry.key: entry for entry, _, _ in found}.values())
    commits = [commit for _, _, commit in found]
    recent = any(work.is_recent(work.commits[work.order[each]].time) for each in commits)
    harms = list(dict.fromkeys(harm for _, harm, _ in found))
    where = some(commit[:7] for commit in commits)
    return Finding(
        FindingKind(f"test_{what}"),
        Severity.WARNING if recent or what != "changed" else Severity.HINT,
        f"A test of {list_ids(entries)} was {what} after passing, in {where}: "
        + some(shorten(harm.test[-1] if harm.test else harm.file, 60) for harm in harms),
        _ADVICE[what],
        changes=tuple(
            Change(one_line("::".join((harm.file, *harm.test))), harm.old, harm.new)
            for harm in harms[:_MOST_SHOWN]
        ),
        members=keys(entries),
        commit=commits[0],
    )


class _Files:
    """The versions of the files that changed after the earliest pass."""

    def __init__(self, work: WorkContext, blobs: Blobs, earliest: int) -> None:
        self._work, self._blobs = work, blobs
        self._edits: dict[str, list[_Edit]] = {}
        for each in diff_each(work.repository.root, work.commits[earliest + 1 :]):
            self._edits.setdefault(each.path, []).append(_Edit(each.commit, each.old_blob, each.blob))
        self._tests = [name for name in self._edits if Target(name).is_file and _may_hold_tests(name)]
        self._stored = cache(self._read)
        self._commands = cache(self._read_commands)
        self._version = NOTHING

    def touched(self, target: Target, since: str) -> list[str]:
        return [name for name in self._named(target) if "\n" not in name and self._edits_after(name, since)]

    def _named(self, target: Target) -> list[str]:
        if target.is_file:
            return [target.path] if target.path in self._edits else []
        return [name for name in self._tests if not target.path or name.startswith(target.path + "/")]

    def _edits_after(self, name: str, since: str) -> list[_Edit]:
        order = self._work.order
        return [edit for edit in self._edits[name] if order[edit.commit] > order.get(since, -1)]

    def baselines(self, bindings: Sequence[_Binding]) -> Iterator[tuple[_Binding, str]]:
        """Each with its file's blob at the time; empty where there was none."""
        blobs = find_blobs(self._work.repository.root, [(each.since, each.file) for each in bindings])
        return zip(bindings, blobs, strict=True)

    def first_version(self, binding: _Binding) -> str:
        """For a test that was committed after its item."""
        edits = self._edits_after(binding.file, binding.since)
        return next((edit.new for edit in edits if edit.new), "") if binding.target.is_file else ""

    def bound_at(self, entry: Entry, since: str) -> str:
        """Giving an item its first command is no event, so this searches the ledger's versions."""
        order, lineage = self._work.order, self._work.lineages.get(entry.key)
        revisions = self._work.history.revisions
        first = bisect_left(revisions, order.get(since, 0), key=lambda revision: order[revision.commit])

        def is_bound(index: int) -> bool:
            return self._commands(index).get(lineage or "") == entry.item.command

        if since == self._work.base_commit or is_bound(first):
            return since
        index = bisect_left(range(len(revisions)), True, lo=first, key=is_bound)
        return revisions[index].commit if index < len(revisions) else self._work.commits[-1].hash

    def _read_commands(self, index: int) -> dict[str, str | None]:
        revision = self._work.history.revisions[index]
        if revision.readable_blob is None:
            return {}
        self._version = read_version(self._blobs.read(revision.readable_blob, NAME), self._version)
        return dict(zip(revision.lineages, (item.command for item in self._version.items), strict=True))

    def harms(self, binding: _Binding, old: str) -> list[Harm]:
        harms = harms_between(
            binding.target, binding.file, self._stored(binding.file, old), self._now(binding.file)
        )
        # One that moved to another file, where the command still finds it, is not lost.
        return [
            harm
            for harm in harms
            if harm.what != "deleted"
            or not any(
                (moved := self._now(name).tests.get(harm.test)) and moved.text == harm.old
                for name in self._named(binding.target)
            )
        ]

    def culprit(self, binding: _Binding, old: str, harm: Harm) -> str:
        """The commit since which it has been so."""

        def shows(blob: str) -> bool:
            before, after = (self._stored(binding.file, each) for each in (old, blob))
            found = harms_between(binding.target, binding.file, before, after)
            return any(each[:3] == harm[:3] for each in found)

        edits = self._edits_after(binding.file, binding.since)
        if not edits:
            return binding.since
        # A merge repeats what a commit of its branch did.
        edits.sort(key=lambda edit: len(self._work.commits[self._work.order[edit.commit]].parents) == 1)
        return next(
            (each.commit for each in reversed(edits) if shows(each.new) and not shows(each.old)),
            edits[-1].commit,
        )

    def _read(self, name: str, blob: str) -> FileVersion:
        with suppress(LedgerError, GitError):  # too large, or a submodule
            return read_tests(name, self._blobs.read(blob, NAME)[:_LARGEST_FILE] if blob else b"")
        return read_tests(name, b"")

    def _now(self, name: str) -> FileVersion:
        return self._stored(name, self._edits[name][-1].new)


def _may_hold_tests(name: str) -> bool:
    return name.endswith(".rs") or is_test_file(name)


def harms_between(target: Target, file: str, old: FileVersion, new: FileVersion) -> list[Harm]:
    if not old.tests and target.is_file and not target.names:
        return _compare_scripts(target, file, old.text, new.text)
    harms = []
    for path, before in old.tests.items():
        if not target.selects(file, path):
            continue
        after = new.tests.get(path)
        if after is None:
            if not (new.is_broken and path[-1] in new.text):
                harms.append(Harm("deleted", file, path, before.text, ""))
        elif after.skips > before.skips:
            harms.append(Harm("skipped", file, path, before.text, after.text))
        elif before.text != after.text and _meaning(before.text) != _meaning(after.text):
            harms.append(Harm("changed", file, path, before.text, after.text))
    return harms


def _meaning(test: str) -> list[str | int]:
    """A test's substance, with a number for each of its own variables, so that renaming one is no change."""
    own = {name: at for at, name in enumerate(dict.fromkeys(_ASSIGNED.findall(test)))}
    return [own.get(token, token) for token in substance(test)]


def _compare_scripts(target: Target, file: str, old: str, new: str) -> list[Harm]:
    """With no tests to tell apart, an added line may be another item's check. A lost one counts."""
    if old and not new:
        return [Harm("deleted", file, (), "", "")]
    kept = {tuple(substance(line)) for line in new.splitlines()} | {()}
    lost = [line for line in old.splitlines() if tuple(substance(line)) not in kept]
    if not lost or target.shared:
        return []
    had = {tuple(substance(line)) for line in old.splitlines()} | {()}
    gained = [line for line in new.splitlines() if tuple(substance(line)) not in had]
    return [Harm("changed", file, (), "\n".join(lost), "\n".join(gained))]
