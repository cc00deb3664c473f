"""What each linked issue was at the last sync. Changes are found against this, never by time."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from featledger.store.choices import save_choice
from featledger.store.database import Connection, decoding


@dataclass(slots=True)
class Link:
    id: str  # the tracker's
    key: str  # with `link`, as in the tag; moving a Jira issue changes neither
    link: str
    title: str
    body: str
    closed: bool = False
    gone: bool = False
    item: str = ""  # the key of its own item, as last seen
    is_part: bool = False  # we made it, for that item
    made_from: list[str] = field(default_factory=list)  # that item's description and steps at the time
    done: bool = False  # we have dealt with its being verified and landed
    said: str = ""  # the mark of our status comment
    answered: list[str] = field(default_factory=list)  # the marks of the questions whose answers we took
    # The writes whose outcome is not known yet, each with a count that the tracker gave just before it.
    intents: dict[str, int] = field(default_factory=dict)


def read_links(db: Connection, scope: str) -> dict[str, Link]:
    prefix = f"link {scope} "
    rows = db.execute("SELECT value FROM choices WHERE instr(name, ?) = 1 ORDER BY name", (prefix,))
    with decoding():
        return {link.id: link for link in (_link(json.loads(value)) for (value,) in rows)}


def _link(stored: dict[str, Any]) -> Link:
    return Link(**{each.name: stored[each.name] for each in fields(Link) if each.name in stored})


def save_links(db: Connection, scope: str, links: Iterable[Link]) -> None:
    for link in links:
        save_choice(db, f"link {scope} {link.id}", json.dumps(asdict(link)))


def read_job_questions(db: Connection) -> dict[str, set[str]]:
    """The backlog entries that jobs' blocked items wait on, by the item's key."""
    questions: dict[str, set[str]] = {}
    for (asked,) in db.execute(
        "SELECT json_extract(progress, '$.questions') "
        "FROM (SELECT progress FROM jobs UNION ALL SELECT progress FROM workers) WHERE json_valid(progress)"
    ):
        for key, texts in json.loads(asked or "{}").items():
            questions.setdefault(key, set()).update(texts)
    return questions
