from argparse import ArgumentParser, Namespace
from typing import Literal

from featledger.gate.permissions import require_person
from featledger.gate.transaction import require_writable
from featledger.gate.undo.stack import NothingToUndo, redo, redoable, undo, undoable
from featledger.model.text import printable
from featledger.views import shapes
from featledger_cli.common import add_yes, confirm, project_of
from featledger_cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--skip", action="store_true", help="drop the change from the stack and leave the files as they are"
    )
    add_yes(parser)


def run(args: Namespace, verb: Literal["undo", "redo"] = "undo") -> None:
    require_person(f"{verb} a change")
    project = project_of(args)
    require_writable(project)
    step_back, upcoming = (undo, undoable) if verb == "undo" else (redo, redoable)
    label = upcoming(project)
    if label is None:
        raise NothingToUndo(verb)
    confirm(args, f"Drop “{label}” from the {verb} stack?" if args.skip else f"{verb.title()} “{label}”?")
    step_back(project, skip=args.skip, shown=label)
    following = upcoming(project)
    if args.json:
        print_json(shapes.undo_step(label, args.skip, following))
    else:
        done = "Skipped" if args.skip else "Undid" if verb == "undo" else "Redid"
        print(printable(f"{done} “{label}”." + (f" Next to {verb}: “{following}”." if following else "")))
