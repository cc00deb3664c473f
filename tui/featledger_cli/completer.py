"""Answers the shell's Tab key. It reads the ledger, and writes and runs nothing."""

import os
import re
from argparse import Action, ArgumentParser, Namespace
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

from argcomplete.completers import BaseCompleter, DirectoriesCompleter, FilesCompleter
from argcomplete.finders import CompletionFinder

from featledger.model.errors import FeatledgerError
from featledger.model.text import one_line, shorten
from featledger_cli.parser import add_shared_options, add_version, parser_for
from featledger_cli.verbs import VERBS, WORKBENCH

# A shell would put anything else on the command line as syntax. `@N` names those items.
_PLAIN_ID = re.compile(r"\w[\w.-]*")


def complete() -> None:
    """Print the completions of the line in `COMP_LINE`, and end the process."""
    typed = os.environ.get("COMP_LINE", "").split()
    paths = [word for before, word in pairwise(typed) if word[0] in "./~" and before != "--ledger"]
    names_a_folder = paths and VERBS.keys().isdisjoint(typed)
    parser = parser_for(WORKBENCH) if names_a_folder else _with_verbs(typed)
    values = cast(BaseCompleter, _values)  # any callable is allowed
    CompletionFinder()(parser, always_complete_options=False, default_completer=values)


def _with_verbs(typed: list[str]) -> ArgumentParser:
    parser = ArgumentParser(prog="featledger")
    add_version(parser)
    add_shared_options(parser)
    verbs = parser.add_subparsers()
    for name, verb in VERBS.items():
        # Importing every verb would take a second.
        parents = [parser_for(verb)] if name in typed else []
        verbs.add_parser(name, help=verb.summary, parents=parents, add_help=False)
    topics = verbs.add_parser("help", help="Show the usual verbs, or one verb's options.", add_help=False)
    topics.add_argument("verb", nargs="?", choices=[*VERBS, "all"])
    verbs.add_parser("version", help="Show the version.", add_help=False)
    return parser


def _values(*, action: Action, parsed_args: Namespace, **context: Any) -> Any:
    match action.metavar:
        case "ID":
            return _ids(parsed_args)
        case "ACTION" if not getattr(parsed_args, action.dest, None):
            return list(parsed_args.actions)
        case "PATH" | "FILE":
            return FilesCompleter()(**context)
        case "DIR":
            return DirectoriesCompleter()(**context)
    return ()


def _ids(args: Namespace) -> dict[str, str]:
    from featledger_cli.common import project_of

    # The shell has not yet expanded the line.
    args.ledger = args.ledger and Path(os.path.expanduser(args.ledger))
    try:
        items = project_of(args).read_ledger().items
    except (FeatledgerError, OSError):
        return {}
    uses = Counter(item.id for item in items)
    usable = {id for id, count in uses.items() if count == 1 and _PLAIN_ID.fullmatch(id)}
    return {
        item.id if item.id in usable else f"@{item.position}": shorten(one_line(item.title), 60)
        for item in items
    }
