from argparse import ArgumentParser, Namespace
from pathlib import Path

from featledger.agents.setup.agents import AGENTS
from featledger.agents.setup.apply import apply_plan
from featledger.agents.setup.plan import plan_install, plan_uninstall, project_to_set_up
from featledger.gate.permissions import require_person
from featledger.gate.transaction import require_writable
from featledger.model.text import plural
from featledger.views import shapes
from featledger_cli.common import add_yes, confirm
from featledger_cli.terminal import can_ask, print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        type=str.lower,
        choices=list(AGENTS),
        help="give it hooks and the MCP server; may be repeated. By default, those whose files are here",
    )
    parser.add_argument("--template", type=Path, metavar="DIR", help="take the files in DIR instead of ours")
    parser.add_argument(
        "--uninstall", action="store_true", help="take out what is ours and unedited. People only"
    )
    parser.add_argument("--dry-run", action="store_true", help="show the diff and write nothing")
    add_yes(parser)


def run(args: Namespace) -> None:
    if args.uninstall and not args.dry_run:
        require_person("uninstall featledger")
    project = project_to_set_up(Path(), args.ledger, read_only=args.read_only)
    if not args.dry_run:
        require_writable(project)
    plan = (plan_uninstall if args.uninstall else plan_install)(project, args.agent, args.template)
    applies = bool(plan.changes) and not args.dry_run
    if not args.json:
        from featledger_cli.render import init as render

        render.print_plan(plan)
    elif applies and not args.yes and can_ask():
        tell("\n".join(change.diff(plan.name(change.path)) for change in plan.changes))
    if applies:
        confirm(args, f"Change {plural(len(plan.changes), 'file')} in {project.root}?")
        apply_plan(plan)
    if args.json:
        print_json(shapes.setup_plan(plan, applies))
    else:
        render.print_outcome(plan, applies)
