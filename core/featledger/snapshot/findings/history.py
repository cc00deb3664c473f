"""Of the replay's suspicious events, those that still matter."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from featledger.git.objects import Blobs
from featledger.history.versions import NAME, NOTHING, read_version
from featledger.ledger.vocabulary import state_of
from featledger.model.approvals import added_approvals, change_hash
from featledger.model.config import APPROVALS_NAME
from featledger.model.events import NEW_LIST, EventKind
from featledger.model.findings import Change, Finding, FindingKind, Remedy, Severity
from featledger.model.items import State
from featledger.model.pacing import paced
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import plural, shorten
from featledger.snapshot.findings.builders import keys
from featledger.snapshot.findings.context import PASSES, RevisionEvent, WorkContext, some

_MOST_SHOWN = 20
_DOUBTS = {
    EventKind.MASS_PASS: (Severity.WARNING, "passed in bulk", "Read the commit: did it do all that work?"),
    EventKind.REWORDED_ON_PASS: (
        Severity.WARNING,
        "reworded while being passed",
        "Read the change: does the item now ask for less?",
    ),
    EventKind.BORN_PASSING: (Severity.HINT, "added as already passing", "Nothing ever showed them failing."),
}


def doubtful_passes(work: WorkContext) -> Iterator[Finding]:
    """Unproven items whose latest pass came in bulk, with a rewording, or as the item was added."""
    doubts: dict[EventKind, list[tuple[Entry, RevisionEvent]]] = {kind: [] for kind in _DOUBTS}
    for entry in paced(work.entries):
        if (
            entry.state is State.PASSING
            and entry.proof not in PROVEN
            and (passes := work.life(entry, *PASSES))
        ):
            for revision, event in work.life(entry, *_DOUBTS):
                if revision is passes[-1][0]:
                    doubts[event.kind].append((entry, (revision, event)))
    for kind, found in doubts.items():
        if entries := [entry for entry, _ in found]:
            severity, what, advice = _DOUBTS[kind]
            reworded = found if kind is EventKind.REWORDED_ON_PASS else []
            yield Finding(
                FindingKind(kind),
                severity,
                f"{plural(len(found), 'unproven item')} {what} in {_commits(found)}: {list_ids(entries)}",
                f"{advice} Verifying or attesting them clears this.",
                changes=_changes([pair for _, pair in reworded]),
                actions=(Remedy.VERIFY_ALL,)
                if any(entry.item.command for entry in entries)
                else (Remedy.BIND,),
                members=keys(entries),
                commit=_ranked(found)[0],
            )


def standing_regressions(work: WorkContext, told: Collection[str | None]) -> Iterator[Finding]:
    found = []
    for entry in paced(work.entries):
        settled = entry.state in (State.PASSING, State.DEPRECATED) or entry.proof is Proof.REGRESSED
        if not (settled or entry.reopened) and entry.key not in told:
            moves = work.life(entry, EventKind.REGRESSION, EventKind.DEPRECATED, *PASSES)
            found += [(entry, move) for move in moves[-1:] if move[1].kind is EventKind.REGRESSION]
    found = [(entry, move) for entry, move in found if not _is_approved(work, entry)]
    if entries := [entry for entry, _ in found]:
        unblocked = [(entry, move) for entry, move in found if entry.state is not State.BLOCKED]
        yield Finding(
            FindingKind.COMMITTED_REGRESSION,
            Severity.ERROR
            if any(work.is_recent(move[0].time) for _, move in unblocked)
            else Severity.WARNING,
            f"{plural(len(found), 'item')} no longer passing since {_commits(found)}: {list_ids(entries)}",
            "Mend and verify them, or deprecate them.",
            changes=_changes([pair for _, pair in found]),
            members=keys(entries),
            commit=_ranked(found)[0],
        )


def _is_approved(work: WorkContext, entry: Entry) -> bool:
    """Whether a person approved the item's demotion since its last pass."""
    path, passes = work.repository.root / APPROVALS_NAME, work.life(entry, *PASSES)
    if not (passes and path.is_file()):
        return False
    old = work.repository.committed(passes[-1][0].commit, APPROVALS_NAME)
    wanted = change_hash(FindingKind.REGRESSION, entry.item)
    return any(each.change_hash == wanted for each in added_approvals(old, path.read_bytes()))


def standing_removals(
    work: WorkContext, reviews: Sequence[Finding], known: Collection[str]
) -> Iterator[Finding]:
    """Items that a commit removed, but for those with a `known` spec hash: a person was asked about them."""
    present = {*work.lineages.values(), *(work.history.latest.lineages if work.history.latest else ())}
    titles = {entry.item.title for entry in work.entries}
    in_review = {review.id for review in reviews if review.kind is FindingKind.REMOVED}
    gone: dict[str, RevisionEvent] = {}
    for revision, event in work.history.events():
        if event.kind in NEW_LIST and revision.mainline:
            gone.clear()
        elif event.kind is EventKind.REMOVED and event.lineage and event.lineage not in present:
            given_up = any(state_of(change.old) is State.DEPRECATED for change in event.changes)
            if not (given_up or event.title in titles or event.id in in_review):
                gone[event.lineage] = (revision, event)
    seen = _seen_by_store(work, gone, known)
    if found := [pair for lineage, pair in reversed(gone.items()) if lineage not in seen]:
        yield Finding(
            FindingKind.COMMITTED_REMOVAL,
            Severity.WARNING if work.is_recent(found[0][0].time) else Severity.HINT,
            f"{plural(len(found), 'item')} removed in {some(revision.commit[:7] for revision, _ in found)}: "
            + some(event.id or "" for _, event in found),
            "Add them again. If they are not wanted, deprecate them, so that nobody rebuilds them.",
            changes=tuple(Change(event.id or "", event.title, "") for _, event in found[:_MOST_SHOWN]),
            commit=found[0][0].commit,
        )


def _seen_by_store(work: WorkContext, lineages: Collection[str], known: Collection[str]) -> set[str]:
    """The lineages whose last committed wording the store knows."""
    waiting, seen, version = set(lineages), set(), NOTHING
    with Blobs(work.repository.root) as blobs:
        for revision in paced(reversed(work.history.revisions)):
            if waiting and revision.readable_blob and (held := waiting.intersection(revision.lineages)):
                version = read_version(blobs.read(revision.readable_blob, NAME), version)
                pairs = zip(revision.lineages, version.items, strict=True)
                seen |= {lineage for lineage, item in pairs if lineage in held and item.spec_hash in known}
                waiting -= held
    return seen


def _ranked(found: Sequence[tuple[Entry, RevisionEvent]]) -> list[str]:
    """The commits with the most items first."""
    counts = Counter(revision.commit for _, (revision, _) in reversed(found))
    return [commit for commit, _ in counts.most_common()]


def _commits(found: Sequence[tuple[Entry, RevisionEvent]]) -> str:
    """Names the commits; a lone one with its subject."""
    commits = _ranked(found)
    named = some(commit[:7] for commit in commits)
    return f"{named} “{shorten(found[0][1][0].subject, 60)}”" if len(commits) == 1 else named


def _changes(pairs: Sequence[RevisionEvent]) -> tuple[Change, ...]:
    return tuple(
        Change(f"{event.id} {change.field} in {revision.commit[:7]}", change.old, change.new)
        for revision, event in pairs[:_MOST_SHOWN]
        for change in event.changes
    )
