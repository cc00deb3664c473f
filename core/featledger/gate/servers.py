"""Adding the servers that a person confirmed to the config."""

from featledger.config.loader import parse_config
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import Refused
from featledger.model.reviews import CONFIG_KEY
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.servers.proposal import Proposal
from featledger.snapshot.build import take_snapshot


def add_servers(project: Project, proposal: Proposal) -> Snapshot:
    """Appends the entries and accepts them. An earlier edit of the config still waits for its review."""
    require_person("add a server")
    path = project.root / CONFIG_NAME

    def appended(before: bytes) -> bytes:
        if parse_config(before).server:
            raise Refused(f"{CONFIG_NAME} has a server already, so nothing was changed.")
        gap = "" if not before.strip() else "\n" if before.endswith(b"\n") else "\n\n"
        return before + (gap + proposal.text).replace("\n", "\r\n" if b"\r\n" in before else "\n").encode()

    def apply(draft: Draft) -> None:
        draft.rewrite_file(path, appended)
        config = parse_config(draft.files[path].after or b"")
        if draft.assessment.config_accepted:
            draft.accept(CONFIG_KEY, config)

    change(project, apply, undoable=False)
    return take_snapshot(project)
