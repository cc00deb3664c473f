"""Findings about the work. They read git, so no snapshot waits for them. One row for each kind."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from statistics import median

from featledger.git.repository import Repository
from featledger.ledger.reader import Ledger
from featledger.model.errors import StoreError
from featledger.model.events import EventKind
from featledger.model.findings import Finding, FindingKind, Remedy, Severity, worst_first
from featledger.model.history import History
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.text import duration
from featledger.project import Project
from featledger.snapshot.findings.bound_tests import touched_tests
from featledger.snapshot.findings.builders import keys
from featledger.snapshot.findings.context import WorkContext, some
from featledger.snapshot.findings.diffs import large_diffs, outside_scope
from featledger.snapshot.findings.history import doubtful_passes, standing_regressions, standing_removals
from featledger.snapshot.findings.ledger import ledger_findings
from featledger.store.accepted import accepted_hashes

# Digits alone are a date or a count, and letters alone a word, unless they stand where a commit does.
_HASH = re.compile(
    r"(?:(?<![\w#/.=-])(?=[a-f]*\d)(?=\d*[a-f])|(?<=commit )|^(?=\w{7}\*?:))[0-9a-f]{7,40}(?![\w-]|\.\w)",
    re.MULTILINE,
)
_TIMES_USUAL = 5
_SHORTEST_SECONDS = 3600
_FEWEST_NEIGHBOURS = 3
_MOST_NEIGHBOURS = 20


def work_findings(project: Project, snapshot: Snapshot, history: History) -> tuple[Finding, ...]:
    """The findings that need git and that the snapshot lacks, worst first. `history` is the whole replay."""
    if project.repository is None or history.head is None:
        return ()
    work = WorkContext(
        project.repository,
        project.name,
        history,
        snapshot.entries,
        snapshot.config.ignore,
        with_uncommitted=True,
        parse=project.parse,
    )
    told = {
        finding.key
        for finding in snapshot.findings
        if finding.kind in (FindingKind.REGRESSION, FindingKind.FALSE_CLAIM)
    }
    return worst_first(
        [
            *standing_regressions(work, told),
            *doubtful_passes(work),
            *standing_removals(work, snapshot.reviews, _known_hashes(project)),
            *outside_scope(work),
            *large_diffs(work),
            *long_active(work),
            *unknown_commits(work),
        ]
    )


def committed_findings(
    repository: Repository, ledger: Ledger, history: History, base: str | None = None
) -> tuple[Finding, ...]:
    """The findings that need no store, working tree or clock. Their `members` are ids.

    The replay's own events are left to the caller. Where `history` was cut at a base, give that too:
    the tests of items that passed earlier are then compared with the base's.
    """
    entries = [
        Entry(item, item.id, item.state, Proof.CLAIMED if item.state is State.PASSING else Proof.NONE)
        for item in ledger.items
    ]
    findings = ledger_findings(ledger, entries)
    if history.head:
        work = WorkContext(
            repository, history.latest.path if history.latest else ledger.name, history, entries, base=base
        )
        findings += [*touched_tests(work), *outside_scope(work), *large_diffs(work), *unknown_commits(work)]
    return worst_first(findings)


def _known_hashes(project: Project) -> set[str]:
    with suppress(StoreError), project.store.reading() as db:
        return {spec_hash for _, spec_hash in accepted_hashes(db, project.name)}
    return set()


def unknown_commits(work: WorkContext) -> Iterator[Finding]:
    if work.history.shallow:
        return
    known = {commit.hash[:7] for commit in work.commits}
    named = [
        (entry, hashes[-1][:7])
        for entry in work.entries
        if entry.proof is Proof.CLAIMED
        and (hashes := _HASH.findall(entry.item.evidence))
        and known.isdisjoint(each[:7] for each in hashes)
    ]
    if entries := [entry for entry, _ in named]:
        yield Finding(
            FindingKind.UNKNOWN_COMMIT,
            Severity.HINT,
            f"The evidence of {list_ids(entries)} names no commit of this history: "
            + some(commit for _, commit in named),
            "A rebase or a squash does that too. Verify to replace it.",
            actions=(Remedy.VERIFY_ALL,),
            members=keys(entries),
        )


def long_active(work: WorkContext) -> Iterator[Finding]:
    active = [entry for entry in work.entries if entry.state is State.ACTIVE]
    spans = _spans(work) if active else []
    if len(spans) < _FEWEST_NEIGHBOURS:
        return
    usual, now = median(spans[-_MOST_NEIGHBOURS:]), time.time()
    ages = {}
    for entry in active:
        start = work.start_of(entry)
        # We may have first seen it long after its commit, or long before.
        ages[entry.key] = now - min(start.time if start else now, entry.since or now)
    if slow := [entry for entry in active if ages[entry.key] > max(_TIMES_USUAL * usual, _SHORTEST_SECONDS)]:
        yield Finding(
            FindingKind.LONG_ACTIVE,
            Severity.HINT,
            f"{list_ids(slow)}: active for {duration(max(ages.values()))}, "
            f"where an item takes {duration(usual)}",
            "The agent may be stuck, or the item too broad. Read the journal, then split it or block it.",
            members=keys(slow),
        )


def _spans(work: WorkContext) -> list[float]:
    """How long items took from start to pass; where starts are not committed, from pass to pass."""
    started: dict[str | None, float] = {}
    spans, passes = [], set()
    for revision, event in work.history.events():
        if event.kind is EventKind.STARTED:
            started[event.lineage] = revision.time
        elif event.kind is EventKind.PASSED:
            passes.add(revision.time)
            if event.lineage in started:
                spans.append(revision.time - started.pop(event.lineage))
    return spans if len(spans) >= _FEWEST_NEIGHBOURS else [b - a for a, b in pairwise(sorted(passes))]
