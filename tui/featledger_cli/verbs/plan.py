from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from threading import Event

from featledger.model.errors import ExitCode, LedgerNotFound, Refused, SeveralLedgers
from featledger.model.plans import Remark
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.project import Project, new_project
from featledger.views import shapes
from featledger_cli.common import NOT_ACCEPTED, add_yes, is_confirmed, project_of
from featledger_cli.signals import cancel_on_signal
from featledger_cli.terminal import print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the requirements, as text or Markdown")
    agent = parser.add_mutually_exclusive_group()
    agent.add_argument(
        "--agent", choices=("claude", "codex", "pi"), help="the agent that plans; by default the config's"
    )
    agent.add_argument(
        "--agent-command", dest="agent", metavar="CMD", help="any other; it gets the prompt on stdin"
    )
    parser.add_argument("--again", action="store_true", help="ask the planner even if a draft was kept")
    add_yes(parser)


def run(args: Namespace) -> ExitCode:
    from featledger.planning.drafting import draft_ledger, write_draft
    from featledger.planning.requirements import read_requirements

    project, requirements, cancel = _project(args), read_requirements(args.file), Event()
    work = partial(draft_ledger, project, requirements, args.agent, again=args.again, cancel=cancel, say=tell)
    draft = cancel_on_signal(work, cancel)
    if draft.is_kept:
        tell("This draft was kept from the last run. `--again` asks the planner anew.")
    if not args.json:
        from featledger_cli.render.plans import print_draft

        print_draft(draft)
    if draft.problem:
        tell(draft.problem)
    added: dict[int, Entry] = {}
    remarks: list[Remark] = []
    items = plural(len(draft.proposal.items), "item")
    if not draft.proposal.items:
        tell("The planner proposed nothing new, so nothing was written.")
    elif cancel.is_set() or not is_confirmed(args, f"Add {items} to {project.name}?"):
        tell("Nothing was written. The draft is kept: run this again with --yes to write it.")
    else:
        added, remarks = write_draft(project, requirements, draft)
        for remark in remarks:
            tell(remark.line)
        tell(f"Added {items} to {project.name}, none passing.")
        is_accepted = all(entry.accepted for entry in added.values())
        tell("`featledger undo` takes that back." if is_accepted else NOT_ACCEPTED)
    if args.json:
        print_json(shapes.draft_ledger(draft, added, remarks))
    return ExitCode.REFUSED if draft.proposal.items and not added else ExitCode.OK


def _project(args: Namespace) -> Project:
    try:
        return project_of(args)
    except LedgerNotFound as error:
        if args.ledger or isinstance(error, SeveralLedgers):
            raise
        if args.read_only:
            raise Refused("The project was opened read-only, so nothing is written or run.") from error
        return new_project(Path.cwd())
