"""Which conversation started each open item, so that the stop hook holds no other.

Only hooks know a conversation's id, so they tell it from its tool calls. An item that they did not see being
started, as by a person, has no starter, and holds every conversation.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from featledger.agents.hooks.event import Event
from featledger.model.errors import FeatledgerError
from featledger.model.items import State, digest
from featledger.model.snapshot import Entry, Snapshot
from featledger.project import Project
from featledger.store.cache import read_cache, write_cache

_PROGRAMS = ("featledger", "featledger_cli")


class _Start(NamedTuple):
    since: float | None  # the item's, which tells one start from the next
    session: str = ""


def starters(project: Project, snapshot: Snapshot, event: Event | None = None) -> dict[str, str]:
    """The starter of each open item by key, or "". `event` is a tool call that has just ended."""
    path = project.store.folder / f"starters-{digest(str(project.root))}.json"
    known = {key: _Start(*start) for key, start in (read_cache(path) or {}).items()}
    words = list(_started_by(event)) if event else []
    named = _keys_named(snapshot, words)
    starts = {}
    for entry in filter(_is_open, snapshot.entries):
        start = known.get(entry.key)
        is_new = start is None or start.since != entry.since
        by_command = entry.key in named or (is_new and any("$" in word for word in words))
        if event and (by_command or (is_new and _was_edited_open(entry))):
            session = event.conversation
        else:
            # A pass that is held back goes on from the same start. Being active again is another.
            session = start.session if start and not (is_new and entry.state is State.ACTIVE) else ""
        starts[entry.key] = _Start(entry.since, session)
    if starts != known:
        write_cache(path, starts)
    return {key: start.session for key, start in starts.items()}


def _is_open(entry: Entry) -> bool:
    return entry.state is State.ACTIVE or entry.holds_gate or bool(entry.objections)


def _was_edited_open(entry: Entry) -> bool:
    return entry.item.state is State.ACTIVE or entry.holds_gate


def _keys_named(snapshot: Snapshot, words: list[str]) -> set[str]:
    keys = set()
    for word in words:
        with suppress(FeatledgerError):
            keys.add(snapshot.find(word).key)
    return keys


def _started_by(event: Event) -> Iterator[str]:
    """The id that was given to the MCP tool `start`, or the words after each `featledger start`."""
    if event.started:
        yield event.started
    lexer = shlex.shlex((event.command or "").replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    is_ours = is_start = False
    with suppress(ValueError):  # an open quote, as in a here-document
        for word in lexer:
            if not word.strip(lexer.punctuation_chars):
                is_ours = is_start = False
            elif is_start:
                yield word
            else:
                is_start = is_ours and word == "start"
                is_ours = is_ours or os.path.basename(word) in _PROGRAMS
