"""The changes to one item that run no command: start, block, claim, deprecate and bind."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from featledger.gate.permissions import require_confirmation, require_person
from featledger.gate.transaction import Draft, change
from featledger.ledger.rewording import spec_changes
from featledger.ledger.writer import FieldEdits, are_intact, block_edits, revert_fields, set_command
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import UsageError
from featledger.model.findings import FindingKind
from featledger.model.items import State
from featledger.model.records import asdict, replace
from featledger.model.runs import Blame, Proof
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.project import Project
from featledger.store.artifacts import claim_folder, copies_of
from featledger.store.runs import log_name


def start(project: Project, reference: str) -> Entry:
    def apply(draft: Draft, entry: Entry) -> None:
        if entry.state is not State.ACTIVE:
            draft.move(entry.key, State.ACTIVE)

    return _change_item(project, "start", reference, apply)


def block(project: Project, reference: str, reason: str, *, journal: bool = True) -> Entry:
    """Blocks an item. Where the ledger cannot say so, the reason goes into the journal, if asked."""
    reason = required(reason, "Blocking needs a reason, so that someone can clear the way.")

    def apply(draft: Draft, entry: Entry) -> None:
        meta = draft.branch_state.meta(entry.key)
        earlier: FieldEdits = meta.block_edits if are_intact(meta.block_edits, entry.item) else {}
        draft.move(entry.key, State.BLOCKED, note=reason)
        if journal and not draft.item(entry.key).blocker:
            _tell_journal(draft, f"{_named(entry)} is blocked: {reason}")
        if earlier or entry.state in (State.NOT_STARTED, State.FAILING, State.UNKNOWN):
            edits = block_edits(entry.item, draft.item(entry.key))
            meta.block_edits = edits | {
                key: [edit[0], edits.get(key, edit)[1]] for key, edit in earlier.items()
            }
        if entry.key in draft.branch_state.held and not meta.regressed:
            meta.regressed, meta.regressed_at = "edit", draft.branch_state.commit

    return _change_item(project, "block", reference, apply)


def unblock(project: Project, reference: str, *, journal: bool = True) -> Entry:
    def apply(draft: Draft, entry: Entry) -> None:
        edits = draft.branch_state.peek(entry.key).block_edits
        # Never straight back to active: something else may have been started meanwhile.
        draft.move(entry.key, State.FAILING if entry.proof is Proof.REGRESSED else State.NOT_STARTED)
        if edits and are_intact(edits, entry.item):
            draft.rewrite(entry.key, partial(revert_fields, edits=edits))
        if journal and entry.note and not entry.item.blocker:
            _tell_journal(draft, f"{_named(entry)} is no longer blocked.")

    return _change_item(project, "unblock", reference, apply)


def claim(project: Project, reference: str, note: str, screenshots: Sequence[Path] = ()) -> Entry:
    note = required(note, "A claim needs a note that says what you saw working.")
    originals, log = existing_screenshots(screenshots), project.store.logs / log_name()

    def apply(draft: Draft, entry: Entry) -> None:
        draft.move(entry.key, State.PASSING, note=note)
        meta = draft.branch_state.meta(entry.key)
        folder = claim_folder(log, project.name, entry.key)
        meta.screenshots, meta.regressed = copying.enter_context(copies_of(originals, folder)), None
        if originals:
            project.runs(draft.reading.db).prune_artifacts()

    with ExitStack() as copying:
        return _change_item(project, "claim", reference, apply)


def deprecate(project: Project, reference: str, reason: str = "") -> Entry:
    from featledger.gate.approvals import GIVING_UP, approve  # late: `start` and `block` need none

    require_person("deprecate an item")

    def apply(draft: Draft, entry: Entry) -> None:
        draft.move(entry.key, State.DEPRECATED, note=reason.strip())
        stop_tracking(draft, entry.key)
        approve(draft, [entry.key], *GIVING_UP)

    return _change_item(project, "deprecate", reference, apply)


def stop_tracking(draft: Draft, key: str) -> None:
    """Takes an item that a person gave up out of VCR and the gate."""
    meta = draft.branch_state.meta(key)
    meta.regressed, meta.started, meta.deprecated_from, meta.removed = None, False, None, None
    draft.branch_state.held.discard(key)


def bind(project: Project, reference: str, command: str, *, confirmed: bool) -> Entry:
    """Sets an item's command. Anyone may, but it counts as accepted only when a person confirmed it."""
    command = required(command, "The command is empty.")
    return _change_item(project, "bind", reference, partial(bind_in, command=command, confirmed=confirmed))


def bind_in(draft: Draft, entry: Entry, command: str, confirmed: bool) -> Entry:
    """Binds in the draft, and returns the entry as it then is."""
    from featledger.gate.approvals import approve

    if command != draft.item(entry.key).command:
        require_confirmation(command, confirmed, entry.item.unsure)
    bound = draft.rewrite(entry.key, lambda ledger, item: set_command(ledger, item, command))
    # The person saw the command. An agent's rewording of the rest still needs its own review.
    standard = entry.item if entry.accepted else draft.assessment.accepted_item(entry.key) or entry.item
    reworded = any(change.field != "command" for change in spec_changes(standard, entry.item))
    if confirmed and not reworded and not agent_marker():
        draft.accept(entry.key, bound)
        if entry.item.command:  # a first command is no rewording
            approve(draft, [entry.key], FindingKind.REWORDED_ON_PASS)
        return replace(entry, item=bound, accepted=True)
    return replace(entry, item=bound, accepted=entry.accepted and bound.spec_hash == entry.item.spec_hash)


def record_blame(project: Project, key: str, blame: Blame) -> None:
    def apply(draft: Draft) -> None:
        draft.branch_state.meta(key).blame = asdict(blame)

    change(project, apply, undoable=False)


def existing_screenshots(paths: Sequence[Path]) -> list[Path]:
    for path in paths:
        if not path.is_file():
            raise UsageError(f"The screenshot {path} does not exist.")
    return [path.resolve() for path in paths]


def _tell_journal(draft: Draft, text: str) -> None:
    from featledger.gate.note_files import add_note_to  # late: it loads the journal's reader

    add_note_to(draft, text)


def _named(entry: Entry) -> str:
    """The id with the title, since a position or a made-up id means nothing to a reader of the files."""
    return f"{entry.id} ({shorten(entry.item.title, 60)})"


def _change_item(
    project: Project, verb: str, reference: str, apply: Callable[[Draft, Entry], object]
) -> Entry:
    def named(draft: Draft) -> None:
        entry = draft.allowed(verb, reference)
        draft.label = f"{verb} {entry.id}"
        apply(draft, entry)

    return change(project, named, findings=False).find(reference)


def required(text: str, complaint: str) -> str:
    if not text.strip():
        raise UsageError(complaint)
    return text.strip()
