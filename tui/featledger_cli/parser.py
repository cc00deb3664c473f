"""From the words on the command line to one verb's arguments. Only that verb's module is imported."""

import argparse
import importlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from featledger import __version__
from featledger.model.errors import UsageError
from featledger_cli.verbs import ALIASES, GROUPS, VERBS, WORKBENCH, Verb


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit 2, which here means that there was nothing to run.
        raise UsageError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line. The result holds the verb's function in `run`."""
    words = list(argv)
    place = _first_operand(words)
    if place is not None:
        words[place] = ALIASES.get(words[place], words[place])
        if words[place] in VERBS:
            return parser_for(VERBS[words.pop(place)]).parse_args(words)
        if not os.path.exists(words[place]):
            raise UsageError(_no_such_verb(words[place]))
    return parser_for(WORKBENCH).parse_args(words)


def parser_for(verb: Verb) -> Parser:
    module = importlib.import_module(f"featledger_cli.verbs.{verb.name or 'workbench'}")
    examples = "\n  ".join(["examples:", *verb.example_lines])
    parser = Parser(
        prog=f"featledger {verb.name}".strip(),
        description=verb.summary,
        epilog=f"{_verb_list()}\n\n{examples}" if verb is WORKBENCH else examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=module.run, hints={})
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    add_shared_options(parser)
    if verb is WORKBENCH:
        add_version(parser)
        parser.usage = "featledger [DIR ...]\n       featledger VERB [options]"
    return parser


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ledger", type=Path, metavar="PATH", help="use this ledger instead of finding one")
    parser.add_argument("--json", action="store_true", help="put one JSON value, and nothing else, on stdout")
    parser.add_argument("--read-only", action="store_true", help="refuse whatever would write or run")


def add_version(parser: argparse.ArgumentParser) -> None:
    version = f"featledger {__version__}"
    parser.add_argument("--version", action="version", version=version, help="show the version")


def _first_operand(words: Sequence[str]) -> int | None:
    for place, word in enumerate(words):
        if not word.startswith("-") and (place == 0 or words[place - 1] != "--ledger"):
            return place
    return None


def _verb_list() -> str:
    blocks = [
        "\n".join([f"{title.lower()}:", *(f"  {verb.name:<12}{verb.summary}" for verb in verbs)])
        for title, verbs in GROUPS.items()
    ]
    return "\n\n".join([*blocks, "`featledger VERB --help` gives a verb's options and examples."])


def _no_such_verb(word: str) -> str:
    import difflib

    likely = difflib.get_close_matches(word.lower(), VERBS, n=1)
    advice = f"Did you mean `featledger {likely[0]}`?" if likely else "`featledger --help` lists the verbs."
    return f"{word!r} is neither a verb nor a folder. {advice}"
