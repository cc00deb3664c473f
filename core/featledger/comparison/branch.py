"""What a branch did to the items: its net effect on the base's, and what only its commits show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from featledger.history.delta import compare
from featledger.ledger.match import match_items
from featledger.ledger.rewording import rewordings, spec_texts
from featledger.model.approvals import change_hash, removal_hash
from featledger.model.events import REWORDINGS, Event, EventKind
from featledger.model.findings import Change, Finding, FindingKind, Severity, warning
from featledger.model.history import History
from featledger.model.items import Item, State, digest
from featledger.model.text import name_some, plural, shorten

_LOSSES = (EventKind.REMOVED, EventKind.REPLACED, EventKind.DELETED)
_FINISHED = (State.PASSING, State.DEPRECATED)

Lineages = Mapping[int, str]  # by an item's position


class Branch:
    def __init__(
        self, old: Sequence[Item], new: Sequence[Item], history: History, of_old: Lineages, of_new: Lineages
    ) -> None:
        """`history` holds only the branch's own commits."""
        self._new, self._of_old, self._of_new = new, of_old, of_new
        self._events = [(revision.commit, event) for revision, event in history.events()]
        self._last = {(event.kind, event.lineage): at for at, (_, event) in enumerate(self._events)}
        match = match_items(old, new)
        self.at_base = {at: old[was] for at, was in enumerate(match.old_of, 1) if was is not None}
        self._now = {lineage: new[at - 1] for at, lineage in of_new.items()}
        self._lost = []
        for item in (old[index] for index in match.removed):
            # Reworded a little at a time, an item can end up too far from the base's to be matched.
            heir = self._now.get(of_old.get(item.position, ""))
            if heir and heir.position not in self.at_base:
                self.at_base[heir.position] = item
            else:
                self._lost.append(item)
        self._replaced = match.replaced and len(self._lost) > len(self.at_base)
        self._now |= {
            of_old[item.position]: new[at - 1] for at, item in self.at_base.items() if item.position in of_old
        }

    def findings(self) -> list[Finding]:
        """The branch's findings. Of two for one item and kind, the net effect is kept."""
        told: dict[object, Finding] = {}
        for finding in (*self._losses(), *self._net_effects(), *self._by_commit()):
            told.setdefault((finding.kind, finding.position or (finding.id, finding.commit)), finding)
        return [
            finding
            for finding in told.values()
            if finding.kind is not FindingKind.REWORDED
            or (FindingKind.REWORDED_ON_PASS, finding.position) not in told
        ]

    def claims_without_command(self) -> Iterator[Finding]:
        """An error for each pass that the branch claims, where a rerun has nothing to run."""
        for item in self.new_claims():
            if not self._has_command(item):
                message = "Is newly marked passing, and has no command to run. Bind a test to it."
                yield _failing(_about(item, FindingKind.NO_COMMAND, message, None), item)

    def claims_that_may_not_run(self) -> Iterator[Finding]:
        """For each new claim with a command, what a person approves by walking it when that cannot run."""
        for item in filter(self._has_command, self.new_claims()):
            yield _failing(_about(item, FindingKind.RERUN_FAILED, "Its command cannot run.", None), item)

    def rewordings_yet_to_pass(self) -> Iterator[Finding]:
        """The error that each reworded, unfinished item becomes if the branch goes on to pass it."""
        for item in self._new:
            old = self.at_base.get(item.position)
            if old and State.PASSING not in (old.state, item.state) and (changes := rewordings(old, item)):
                yield _reworded(item, EventKind.REWORDED_ON_PASS, None, changes)

    def rebindings(self) -> Iterator[Finding]:
        """For each passing item with another command than the base's, what lets a rerun use its own."""
        for item in self._new:
            old = self.at_base.get(item.position)
            if not (old and old.command and item.command and item.state is State.PASSING):
                continue
            if changes := tuple(each for each in rewordings(old, item) if each.field in ("command", "cwd")):
                message = "Its command changed, and a rerun uses the base's."
                yield _failing(_about(item, FindingKind.REWORDED_ON_PASS, message, None, *changes), item)

    def last_pass(self, position: int | None) -> str | None:
        """The last of the branch's commits that turned the item to passing."""
        return self._commit_of([EventKind.PASSED], self._of_new.get(position or 0))

    def new_claims(self) -> Iterator[Item]:
        for item in self._new:
            old = self.at_base.get(item.position)
            if item.state is State.PASSING and not (old and old.state is State.PASSING):
                yield item

    def _has_command(self, item: Item) -> bool:
        return bool(item.command or self.at_base.get(item.position, item).command)

    def _commit_of(self, kinds: Sequence[EventKind], *lineages: str | None) -> str | None:
        """The last commit with such an event. There is none where a merge left the base's work out."""
        keys = [(kind, lineage) for kind in kinds for lineage in (*lineages, None)]
        last = max((self._last[key] for key in keys if key in self._last), default=None)
        return None if last is None else self._events[last][0]

    def _losses(self) -> Iterator[Finding]:
        if not self._replaced:
            for item in self._lost:
                commit = self._commit_of(_LOSSES, self._of_old.get(item.position))
                yield _removed(item.id, item.title, item.description, commit)
            return
        commit = self._commit_of(_LOSSES)
        dropped, size = plural(len(self._lost), "item"), plural(len(self._new), "item")
        yield warning(FindingKind.REPLACED, f"The list was replaced: {dropped} gave way to {size}.", commit)
        if ids := tuple(item.id for item in self._lost if item.state not in _FINISHED):
            message = f"The new list drops {plural(len(ids), 'unfinished item')}: {name_some(ids)}."
            hash = digest(FindingKind.REMOVED, *sorted(item.spec_hash for item in self._lost))
            yield Finding(
                FindingKind.REMOVED, Severity.ERROR, message, commit=commit, members=ids, change_hash=hash
            )

    def _net_effects(self) -> Iterator[Finding]:
        for item in self._new:
            old, lineage = self.at_base.get(item.position), self._of_new.get(item.position)
            if old is None:
                born = self._commit_of([EventKind.BORN_PASSING], lineage)
                if born and item.state is State.PASSING:
                    yield _about(item, EventKind.BORN_PASSING, "Was added as already passing.", born)
                continue
            if old.fields == item.fields and old.state is item.state:
                continue
            # One id for both, since we already know that they are one item.
            for step in compare([replace(old, own_id="it")], [replace(item, own_id="it")]).steps:
                kind, changes = EventKind(step.kind), tuple(Change(*change) for change in step.changes)
                kinds = REWORDINGS if kind in REWORDINGS else [kind]
                commit = self._commit_of(kinds, lineage, self._of_old.get(old.position))
                if kind in REWORDINGS:
                    yield _reworded(item, kind, commit, changes)
                elif kind is EventKind.DEPRECATED:
                    message = f'Was deprecated, so it is no longer verified: "{shorten(item.title, 80)}"'
                    found = _about(item, kind, message, commit, *changes)
                    yield _failing(found, old) if old.state is State.PASSING else found
                elif kind is EventKind.REGRESSION:
                    message = "Passes at the base, and no longer does."
                    yield _failing(_about(item, kind, message, commit, *changes), old)

    def _by_commit(self) -> Iterator[Finding]:
        by_text = {item.description: item for item in self._new}
        of_base = set(self._of_old.values())
        for commit, event in self._events:
            item = self._now.get(event.lineage or "")
            if event.kind is EventKind.REMOVED:
                if item := item or by_text.get(event.changes[0].old):
                    yield _about(item, FindingKind.PUT_BACK, "Was removed, and later put back.", commit)
                elif event.lineage not in of_base:
                    yield _removed(event.id, event.title, event.changes[0].old, commit)
            elif event.kind in REWORDINGS and item and (changes := self._standing(event, item)):
                kind = event.kind if item.state is State.PASSING else EventKind.REWORDED
                yield _reworded(item, kind, commit, changes)
            elif event.kind is EventKind.DEPRECATED and item and item.state is State.DEPRECATED:
                yield _about(item, event.kind, "Was deprecated, so it is no longer verified.", commit)
            elif event.kind is EventKind.MASS_PASS:
                ids = tuple(self._now[lineage].id for lineage in event.lineages if lineage in self._now)
                message = f"One commit passed {event.count} items" + (f": {name_some(ids)}." if ids else ".")
                yield Finding(FindingKind.MASS_PASS, Severity.WARNING, message, commit=commit, members=ids)
            elif event.kind is EventKind.UNPARSABLE:
                yield warning(FindingKind.UNPARSABLE, f"Unreadable in this commit: {event.title}", commit)
            elif event.kind is EventKind.REPLACED and not self._replaced:
                yield warning(FindingKind.REPLACED, "This commit replaced the list.", commit)
            elif event.kind is EventKind.DELETED:
                yield warning(FindingKind.PUT_BACK, "The ledger was deleted, and later came back.", commit)

    def _standing(self, event: Event, item: Item) -> tuple[Change, ...]:
        """Those of its changes that were not undone, and do not merely return to the base."""
        now, base = spec_texts(item), self.at_base.get(item.position)
        return tuple(
            change
            for change in event.changes
            if now[change.field] != change.old
            and not (base and now[change.field] == spec_texts(base)[change.field])
        )


def _about(
    item: Item, kind: FindingKind | EventKind, message: str, commit: str | None, *changes: Change
) -> Finding:
    return replace(warning(FindingKind(kind), message, commit, changes), id=item.id, position=item.position)


def _failing(finding: Finding, version: Item) -> Finding:
    """The finding as an error, which an approval for this version of its item lets through."""
    return replace(finding, severity=Severity.ERROR, change_hash=change_hash(finding.kind, version))


def _removed(id: str | None, title: str, description: str, commit: str | None) -> Finding:
    message = f'Was removed: "{shorten(title, 80)}". Put it back; if it is no longer wanted, deprecate it.'
    hash = removal_hash(id, description)
    return Finding(FindingKind.REMOVED, Severity.ERROR, message, id=id, commit=commit, change_hash=hash)


def _reworded(item: Item, kind: EventKind, commit: str | None, changes: tuple[Change, ...]) -> Finding:
    what = f"Its {' and '.join(change.field for change in changes)} changed"
    if kind is EventKind.REWORDED:
        message = f"{what}, and it is marked passing." if item.state is State.PASSING else f"{what}."
        return _about(item, kind, message, commit, *changes)
    message = f"{what} on the way to passing. Put that back, or merge the rewording by itself first."
    # A first command, bound later, is no rewording, and leaves the approval standing.
    rebound = any(change.field == "command" for change in changes)
    return _failing(
        _about(item, kind, message, commit, *changes), item if rebound else replace(item, command=None)
    )
