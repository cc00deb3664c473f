"""An item as the ledger file describes it."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from featledger.model.hashing import sha256
from featledger.model.records import field, record

UNSURE = "could be a command or prose; a person confirms it with `featledger accept`"


class State(StrEnum):
    NOT_STARTED = "not_started"
    ACTIVE = "active"
    BLOCKED = "blocked"
    FAILING = "failing"
    PASSING = "passing"
    DEPRECATED = "deprecated"
    UNKNOWN = "unknown"


class Doubt(StrEnum):
    """How a text that could be a command or prose is held."""

    LIKE_COMMAND = "like_command"  # not run, though the hash has it in the command's place
    LIKE_PROSE = "like_prose"  # not run, and among the steps
    CONFIRMED = "confirmed"  # the ledger says that it is the command


def digest(*parts: str) -> str:
    """A short content hash. Stored proofs are keyed by it, so it must never change."""
    return sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:20]


@record
class Item:
    position: int  # from 1, in file order
    own_id: str | None  # None where the file gives no id
    title: str  # the short name for a list row; the description where there is no other
    description: str  # the title where there is no other
    state: State
    status_word: str = ""  # as written ("true" for a boolean); empty where there is no status
    steps: tuple[str, ...] = ()  # prose, from any steps or verification field; never run
    command: str | None = None
    category: str = ""
    priority: str = ""  # as written
    rank: float = float("inf")  # the priority as a number: lower comes first
    dependencies: tuple[str, ...] = ()
    evidence: str = ""
    notes: str = ""
    blocker: str = ""
    timeout: float | None = None
    scope: tuple[str, ...] = ()  # the files, folders and globs that its work may touch
    disagreement: str = ""  # such as: status is "pending" but passes is true
    fields: Mapping[str, Any] = field(
        default_factory=dict, compare=False, repr=False
    )  # the whole JSON object
    cwd: str = ""  # the folder that its command runs in, as written
    doubt: Doubt | None = None
    unsure: str = ""  # the text that becomes the command if a person confirms it
    # Names the wording and the check: what a pass proves and what a person accepts.
    spec_hash: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        doubt = self.doubt  # mostly None, and an enum's members are slow to look up
        command = self.unsure if doubt and doubt == Doubt.LIKE_COMMAND else self.command or ""
        if doubt and doubt == Doubt.CONFIRMED:  # so that an outside edit that confirms a text is reviewed
            command += "\0confirmed"
        folder = (f"\ncwd {self.cwd}",) if self.cwd else ()
        self.spec_hash = digest(self.title, self.description, command, *self.steps, *folder)  # type: ignore[misc]

    @property
    def id(self) -> str:
        return f"@{self.position}" if self.own_id is None else self.own_id

    @property
    def walk_hash(self) -> str:
        """The hash that keys walk-throughs of this wording, so that none passes for a run of its command."""
        return digest("walk", self.spec_hash)


def is_about_tests(item: Item) -> bool:
    """Whether the item asks for tests to exist and pass, so that whole files and suites prove it.

    One that lists tests among other things, or has CI run them, claims more than their pass can show.
    """
    found = re.search(r"\b(?:tests|test suite|test coverage)\b", item.title, re.IGNORECASE)
    if not found or re.search(r"\bCI\b|(?i:\bgithub actions?\b)", item.title):
        return False
    return not re.search(r"(?:(?:[,+]|\bwith) (?:\w+ )?|(?:\band|&) )$", item.title[: found.start()])
