"""The ways in which a job's work is cut short."""

from featledger.model.config import CONFIG_NAME
from featledger.model.snapshot import Snapshot


class Halt(Exception):
    """Ends the job, for the reason given. Unfinished work is set aside."""


class Interrupted(Exception):
    """A signal came. All stays as it is, for the next driver."""


def require_accepted_config(snapshot: Snapshot) -> None:
    if not snapshot.config_accepted:
        raise Halt(f"{CONFIG_NAME} has edits that no person has accepted, so no pass would count.")
