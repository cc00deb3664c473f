"""The verbs that belong to a person."""

from featledger.model.agents import agent_marker
from featledger.model.errors import Refused


def require_person(verb: str) -> None:
    if marker := agent_marker():
        raise Refused(
            f"Only a person may {verb}, and {marker} shows that an agent is running this. "
            "Ask for it in the backlog, or block the item with the reason."
        )
