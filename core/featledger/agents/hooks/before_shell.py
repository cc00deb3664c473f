"""Before a shell command: a person's verb is refused, but only where it would really run."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from featledger.agents.hooks.advice import ASK
from featledger.agents.hooks.after_tool import note_what_is_there
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.prefilter import PERSONAL
from featledger.project import Project
from featledger.shell.launchers import programs
from featledger.shell.script import parse

_US = re.compile(r"featledger(?:_cli(?:\.main|\.__main__)?|@\S+|==\S+)?")
_VALUED = ("--ledger", "--path", "--reason", "--command", "--description")

_INSTEAD = {
    "attest": "Run `featledger verify ID`. If the item has no command, first write a test and run "
    '`featledger bind ID --command "its test"`.',
    "deprecate": 'Run `featledger block ID --reason "why it should go"`.',
    "accept": "Leave the edit for a person to review, and go on: `featledger verify ID` still runs.",
}


def deny_command(project: Project, event: Event) -> str | None:
    note_what_is_there(project)
    if not (verb := personal_verb(event.command or "")):
        return None
    instead = _INSTEAD.get(verb, ASK)
    return f"`featledger {verb}` is for a person to run, so this command was not run. {instead}"


def personal_verb(command: str) -> str | None:
    """The first verb for people only that the command would run."""
    run = programs(parse(command)) if "featledger" in command else ()
    return next(
        filter(None, (_personal(each.words[1:]) for each in run if _US.fullmatch(each.words[0]))), None
    )


def _personal(arguments: Sequence[str]) -> str | None:
    if "--help" in arguments or "-h" in arguments:
        return None
    verb, action, *_ = *_operands(arguments), "", ""
    if verb not in PERSONAL:
        return None
    for word in PERSONAL[verb]:
        if word == action or (word.startswith("-") and word in arguments):
            return f"{verb} {word}"
    return None if PERSONAL[verb] else verb


def _operands(arguments: Sequence[str]) -> Iterator[str]:
    for previous, word in pairwise(["", *arguments]):
        if not word.startswith("-") and previous not in _VALUED:
            yield word
