"""Changes that come from a tracker. None of them accepts anything, or touches a command."""

from dataclasses import replace

from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change, require_writable
from featledger.ledger.wording_edit import set_wording
from featledger.model.errors import Refused
from featledger.model.snapshot import Entry
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.store.choices import save_tracker_consent


def allow_writes(project: Project, address: str) -> None:
    require_person("allow writes to a tracker")
    require_writable(project)
    with project.store.writing() as db:
        save_tracker_consent(db, address)


def propose_wording(project: Project, shown: Entry, description: str, steps: tuple[str, ...]) -> None:
    """Rewords an item as an outside edit would, so that it waits for review."""

    def apply(draft: Draft) -> None:
        item = draft.snapshot.find(shown.key).item
        if item.spec_hash != shown.item.spec_hash:
            raise Refused(f"{item.id} was edited meanwhile. Sync again.")
        wanted = replace(Wording.of(item), description=description, steps=steps)
        draft.reading.ledger = set_wording(draft.reading.ledger, item, wanted)
        edited = draft.item(shown.key)
        if (edited.command, edited.unsure) != (item.command, item.unsure):
            raise Refused(f"In {item.id}, the issue's words would read as a command. Edit it yourself.")

    change(project, apply, undoable=False)
