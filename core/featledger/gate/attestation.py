"""Recording a person's walk-through of an item that no command can check."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from featledger.gate.approvals import approve
from featledger.gate.effects import demote, grant
from featledger.gate.listener import Listener
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change, require_writable
from featledger.gate.transitions import existing_screenshots, required
from featledger.gate.verification import verify
from featledger.model import rules
from featledger.model.errors import Refused
from featledger.model.findings import FindingKind
from featledger.model.items import State
from featledger.model.runs import WALK_THROUGH, Proof, Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.artifacts import artifacts_of, copies_of
from featledger.store.folders import write_private
from featledger.store.runs import new_log

# A command that cannot run, or that proves nothing, is just when a person's word is needed.
_NO_OBJECTION = (Verdict.PASS, Verdict.ERROR, Verdict.EMPTY)


def attest(
    project: Project,
    shown: Entry,
    note: str,
    screenshots: Sequence[Path] = (),
    *,
    works: bool = True,
    listener: Listener | None = None,
    cancel: Event | None = None,
) -> Entry:
    """Records that a person walked the steps of `shown` and found that it works, or that it does not."""
    require_person("attest an item")
    require_writable(project)
    note = required(note, "To attest an item, write a note that says what you saw.")
    originals = existing_screenshots(screenshots)
    if works:
        _run_its_command(project, shown, listener, cancel)
    config = take_snapshot(project).config
    project.remember_python(config)
    code, commit = project.code(config).fingerprint, project.commit_hint(project.head(), config)
    log = new_log(project.store.logs)

    def apply(draft: Draft) -> None:
        entry = draft.allowed("attest", shown.key)
        if entry.item.spec_hash != shown.item.spec_hash:
            raise Refused(
                f"{entry.id} was reworded while you attested it, so nothing was recorded. Look again."
            )
        if works and draft.assessment.verdict_on_this_code(entry.item.spec_hash) == Verdict.FAIL:
            raise Refused(f"{entry.id} cannot be attested while its command fails. Mend it, or bind another.")
        draft.label = f"attest {entry.id}"
        runs = project.runs(draft.reading.db)
        number = runs.begin(
            entry.key, entry.id, entry.item.walk_hash, WALK_THROUGH, code, config.spec_hash, commit, log
        )
        runs.finish(number, Verdict.PASS if works else Verdict.FAIL, shorten(note, 120), 0, code)
        if pictures:
            runs.prune_artifacts()
        if works:
            grant(
                draft, entry, f"{commit}: attested: {shorten(note, 120)}".removeprefix(": "), Proof.ATTESTED
            )
        elif entry.state is State.PASSING:
            demote(draft, entry)
        meta = draft.branch_state.meta(entry.key)
        meta.screenshots = pictures
        # A blocked item's note is the reason for its block.
        if works or entry.state is not State.BLOCKED:
            meta.note = note
        approve(draft, [entry.key], *_settled_by_walk(entry, works))

    with copies_of(originals, artifacts_of(log)) as pictures:
        entry = change(project, apply, code).find(shown.key)
    with suppress(OSError):
        write_private(log, "\n".join([note, *pictures, ""]).encode(errors="replace"))
    return entry


def _settled_by_walk(entry: Entry, works: bool) -> list[FindingKind]:
    if not works:
        return [FindingKind.REGRESSION]
    kinds = [FindingKind.NO_COMMAND] + [FindingKind.REWORDED_ON_PASS] * entry.accepted
    return kinds + [FindingKind.RERUN_FAILED] * (entry.proof is not Proof.VERIFIED)


def _run_its_command(project: Project, shown: Entry, listener: Listener | None, cancel: Event | None) -> None:
    """Runs the item's command, if it has one, and refuses the attestation if the command fails."""
    snapshot = take_snapshot(project)
    entry = snapshot.find(shown.key)
    if refusal := rules.refusal("attest", entry, snapshot):
        raise refusal
    if (
        entry.item.command
        and entry.item.spec_hash == shown.item.spec_hash
        and entry.proof is not Proof.VERIFIED
    ):
        [result] = verify(project, entry.key, listener=listener, cancel=cancel).results
        if result.verdict not in _NO_OBJECTION:
            raise Refused(f"{entry.id} cannot be attested until its command passes: {result.line}")
