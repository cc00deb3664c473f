"""From the words on the command line to one verb's arguments. Only that verb's module is imported."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from featledger import __version__
from featledger.model.errors import UsageError
from featledger_cli.verbs import ALIASES, VERBS, WORKBENCH, Verb


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit 2, which here means that there was nothing to run.
        raise UsageError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line. The result holds the verb's function in `run`. Help exits, as in argparse."""
    words, verb = list(argv), WORKBENCH
    place = _first_operand(words)
    if place is not None:
        words[place] = ALIASES.get(words[place], words[place])
        if words[place] == "help":
            _show_help([ALIASES.get(word, word) for word in words[place + 1 :] if not word.startswith("-")])
        elif words[place] == "version":
            words[place] = "--version"
        elif words[place] in VERBS:
            verb = VERBS[words.pop(place)]
        elif not os.path.exists(words[place]):
            from featledger_cli.help import no_such_verb

            raise UsageError(no_such_verb(words[place]))
    if not {"-h", "--help"}.isdisjoint(takewhile("--".__ne__, words)):
        _show_help([verb.name, *words] if verb.name else [])
    parser = parser_for(verb, width=80)  # it shows no help, and argparse loads much to measure the terminal
    try:
        return parser.parse_args(words)
    except UsageError as error:
        from featledger_cli.help import mistyped_flag

        advice = mistyped_flag(parser, words, has_verb=verb is not WORKBENCH)
        raise UsageError(advice or error.message) from None


def _show_help(topic: Sequence[str]) -> NoReturn:
    from featledger_cli import help

    match topic:
        case [] | ["help" | "version"]:
            print(help.overview())
        case ["all"]:
            print(parser_for(WORKBENCH).format_help(), help.every_verb(), sep="\n")
        case [name, *words] if name in VERBS:
            help.describe_actions(parser := parser_for(VERBS[name]), words)
            print(parser.format_help(), end="")
        case _:
            raise UsageError(help.no_such_verb(topic[0], "no verb"))
    sys.stdout.flush()
    sys.exit(0)


def parser_for(verb: Verb, width: int | None = None) -> Parser:
    module = importlib.import_module(f"featledger_cli.verbs.{verb.name or 'workbench'}")
    examples = "\n  ".join(["examples:", *verb.example_lines])
    parser = Parser(
        prog=f"featledger {verb.name}".strip(),
        description=verb.summary,
        epilog=examples,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=width),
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
    parser.add_argument("-V", "--version", action="version", version=version, help="show the version")


def _first_operand(words: Sequence[str]) -> int | None:
    for place, word in enumerate(words):
        if not word.startswith("-") and (place == 0 or words[place - 1] != "--ledger"):
            return place
    return None
