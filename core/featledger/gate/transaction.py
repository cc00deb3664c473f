"""The one way to change the ledger and its metadata: on a fresh read, under the lock, all or nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from featledger.files import clear_leftovers
from featledger.gate.undo.recorder import Recorder, plain_label
from featledger.gate.writes import (
    ConcurrentWrite,
    Rewrite,
    keeping_late_appends,
    read_if_there,
    take_back,
    write_all,
)
from featledger.history.recorder import counts_now, our_events
from featledger.ledger.reader import Ledger
from featledger.ledger.writer import StateEdits
from featledger.model import rules
from featledger.model.agent_detection import agent_marker
from featledger.model.config import Config
from featledger.model.errors import LedgerError, Refused, StoreError, WriteError
from featledger.model.items import Item, State
from featledger.model.records import replace
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.snapshot.build import (
    build_snapshot,
    clear_settled_flags,
    fingerprint_if_needed,
    observe_for_writing,
)
from featledger.snapshot.first_opening import finish_first_opening
from featledger.snapshot.outside_edits import field_values
from featledger.snapshot.proofs import Assessment
from featledger.store.accepted import accepted_versions, add_accepted

if TYPE_CHECKING:
    from featledger.controls.accepted_files import AcceptedFiles

_ATTEMPTS = 100
_HALF_WRITTEN_SECONDS = 1.5


class Draft:
    def __init__(self, assessment: Assessment, findings: bool = True) -> None:
        self.assessment = assessment
        self.reading = assessment.reading
        self.branch_state = self.reading.branch_state
        self.snapshot = build_snapshot(assessment, findings=findings)  # as it was before this change
        clear_settled_flags(self.reading, self.snapshot.entries)
        self.label = ""  # names the change for undo, such as "edit F17"
        self.series = ""  # shared by changes that are undone as one
        self.files: dict[Path, Rewrite] = {}  # other than the ledger
        self.retired_ids: set[str] | None = None  # looked up for the first new item
        self._indexes: dict[str, int] = {}
        self._edits: StateEdits | None = None
        self._moved: dict[str, Item] = {}  # not yet in `reading.ledger`

    def allowed(self, verb: str, reference: str) -> Entry:
        entry = self.snapshot.find(reference)
        if refusal := rules.refusal(verb, entry, self.snapshot):
            raise refusal
        return entry

    def item(self, key: str) -> Item:
        """The item with this key, as it stands in the draft."""
        keys, index = self.branch_state.keys, self._indexes.get(key, 0)
        if keys[index : index + 1] != [key]:
            self._indexes = {known: place for place, known in enumerate(keys)}
            index = self._indexes[key]
        return self._moved.get(key) or self.reading.ledger.items[index]

    @contextmanager
    def moving_together(self) -> Iterator[StateEdits]:
        """Batches the moves inside into one rewrite. An item may move once, and no other edit fits."""
        if self._edits:
            yield self._edits
            return
        self._edits = StateEdits(self.reading.ledger)
        try:
            yield self._edits
            self.reading.ledger = self._edits.finish()
        finally:
            self._edits, self._moved = None, {}

    def rewrite(self, key: str, edit: Callable[[Ledger, Item], Ledger]) -> Item:
        """Edits one item, and remembers the edit so that we notice if it is overwritten."""
        before = self.item(key)
        self.reading.ledger = edit(self.reading.ledger, before)
        return self._remember(key, before)

    def _remember(self, key: str, before: Item) -> Item:
        after = self.item(key)
        old, new = field_values(before), field_values(after)
        self.branch_state.meta(key).ours |= {
            name: [old[name], new[name]] for name in old if old[name] != new[name]
        }
        return after

    def move(self, key: str, state: State, *, note: str = "", evidence: str | None = None) -> None:
        note, evidence = note and mask(note), evidence and mask(evidence)
        reason = note if state is State.BLOCKED else None
        meta = self.branch_state.meta(key)
        meta.started |= self.item(key).state is State.ACTIVE or state is State.ACTIVE
        meta.reopened &= state is not State.PASSING
        meta.ours.pop("state", None)
        if self.item(key).state is State.NOT_STARTED:
            meta.word = self.item(key).status_word
        before = self.item(key)
        with self.moving_together() as edits:
            self._moved[key] = edits.set(before, state, evidence=evidence, reason=reason, word=meta.word)
        written = self._remember(key, before)
        meta.enter(None if written.state is state else state, time.time(), note)
        meta.our_note = note

    def insert(self, key: str, item: Item) -> None:
        from featledger.ledger.structure import insert_item  # late: most changes keep the items

        self.reading.ledger, placed = insert_item(self.reading.ledger, item)
        self.branch_state.keys.insert(placed.position - 1, key)

    def remove(self, key: str) -> None:
        from featledger.ledger.structure import remove_item

        self.reading.ledger = remove_item(self.reading.ledger, self.item(key))
        self.branch_state.keys.remove(key)
        self.branch_state.metadata.pop(key, None)
        self.branch_state.held.discard(key)

    def rewrite_file(self, path: Path, edit: Callable[[bytes], bytes]) -> None:
        """Edits the backlog or the journal. A missing one reads as empty, and is created."""
        clear_leftovers(path.resolve().parent)
        before = read_if_there(path) if path not in self.files else self.files[path].before
        current = self.files[path].after if path in self.files else before
        self.files[path] = Rewrite(path, before, edit(current or b"") or (None if before is None else b""))

    def accept(self, key: str, version: Item | Config, with_tests: bool = True) -> None:
        """Accepts a version and retires earlier ones on this branch, so no weaker one can come back.

        An item's tests are accepted with it, as they are now.
        """
        db, name = self.reading.db, self.reading.project.name
        self.branch_state.meta(key).retired = [
            spec_hash for spec_hash in accepted_versions(db, name, key) if spec_hash != version.spec_hash
        ]
        add_accepted(db, name, [(key, version)])
        if with_tests and isinstance(version, Item) and version.command:
            self.tests.accept(
                db, key, version, self.tests.today(version.command, version.cwd), by_person=True
            )

    @cached_property
    def tests(self) -> "AcceptedFiles":
        from featledger.controls.accepted_files import AcceptedFiles  # it loads the runners' adapters

        return AcceptedFiles(self.reading.project, self.reading.config, self.reading.head)


def require_writable(project: Project) -> None:
    if project.read_only:
        raise Refused("The project was opened read-only, so nothing is written or run.")


def change(
    project: Project,
    apply: Callable[[Draft], object],
    code: str | None = None,
    *,
    undoable: bool = True,
    findings: bool = True,
) -> Snapshot:
    """Applies the change, again on a new read if need be, and returns the snapshot after it.

    It goes on the undo stack if a person made it. Without `findings`, neither snapshot has any, nor reviews.
    """
    require_writable(project)
    finish_first_opening(project)
    config = project.read_config()
    code = code or fingerprint_if_needed(project, config)
    patience = time.monotonic() + _HALF_WRITTEN_SECONDS
    for _ in range(_ATTEMPTS):
        try:
            return _attempt(project, config, code, apply, undoable and not agent_marker(), findings)
        except ConcurrentWrite:
            continue
        except LedgerError:
            if time.monotonic() > patience:
                raise
            time.sleep(0.05)
    raise WriteError(
        f"{project.name} is being rewritten without pause by another program. Nothing was changed."
    )


def _attempt(
    project: Project,
    config: Config,
    code: str,
    apply: Callable[[Draft], object],
    undoable: bool,
    findings: bool,
) -> Snapshot:
    written: list[Rewrite] = []
    try:
        with ExitStack() as after_commit, project.store.writing() as db:
            for folder in {project.root, project.ledger.resolve().parent}:
                clear_leftovers(folder)
            reading = observe_for_writing(project, db, config)
            original = reading.ledger.data
            draft = Draft(Assessment(reading, code), findings)
            recorder = Recorder(reading) if undoable else None
            apply(draft)
            reading.branch_state.data = reading.ledger.data
            reading.save()
            # Built first, so that only the commit can fail once the file is replaced.
            snapshot = build_snapshot(Assessment(reading, code), findings=findings)
            events = project.events(db, reading.head)
            events.add(our_events(draft.snapshot, snapshot))
            events.add_counts(counts_now(snapshot))
            if recorder:
                label = draft.label or plain_label(draft.snapshot, snapshot, draft.files.values())
                recorder.record(replace(recorder.step(label, draft.files.values()), series=draft.series))
            for note in draft.files.values():
                after_commit.enter_context(keeping_late_appends(note))
            rewrites = [*draft.files.values()]
            if reading.ledger.data != original:
                before = None if project.awaits_ledger else original
                rewrites.append(Rewrite(project.ledger, before, reading.ledger.data))
            rewrites = [rewrite for rewrite in rewrites if rewrite.before != rewrite.after]
            write_all(rewrites)
            written = rewrites
    except StoreError as error:
        if not take_back(written):
            raise StoreError(
                f"{error.message} The change is in {written[-1].path.name}, and will show as an outside edit."
            ) from error
        raise
    return snapshot
