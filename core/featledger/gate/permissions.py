"""The verbs that belong to a person."""

import os

from featledger.ledger.checks import is_unsure
from featledger.model.agent_detection import agent_marker
from featledger.model.errors import Refused
from featledger.model.text import shorten


def require_person(verb: str) -> None:
    if marker := agent_marker():
        raise Refused(
            f"Only a person may {verb}, and {marker} shows that an agent is running this. "
            "Ask for it in the backlog, or block the item with the reason."
        )


def require_confirmation(command: str, confirmed: bool, unsure: str = "") -> None:
    """Refuses a command that could be prose, unless a person confirmed it. `unsure` is the item's own."""
    if (not confirmed or agent_marker()) and command and (command == unsure or is_unsure(command)):
        raise Refused(
            f'"{shorten(command, 60)}" could be a command or prose, and only a person can confirm it. '
            "Give a command that cannot be read as a sentence, or have a person bind it with --yes."
        )


def require_outside_job(verb: str) -> None:
    """A job accepts nothing, so any agent may start or steer one, except the agent that a job runs."""
    for name in ("FEATLEDGER_ITEM", "FEATLEDGER_JOB"):
        if os.environ.get(name):
            raise Refused(
                f"A job's own agent may not {verb}, and {name} shows that this is one. "
                "Ask for it in the backlog, or block the item with the reason."
            )
