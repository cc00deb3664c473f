from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from featledger.gate.servers import add_servers
from featledger.gate.transaction import require_writable
from featledger.model.config import CONFIG_NAME
from featledger.model.text import printable
from featledger.project import Project
from featledger.servers.proposal import NOTHING_FOUND, Proposal, propose_servers
from featledger_cli.common import add_yes, project_of
from featledger_cli.terminal import ask, can_ask, print_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    add_yes(parser)


def run(args: Namespace) -> None:
    project = project_of(args)
    if args.yes:
        require_writable(project)
    shown = Proposal(project.read_config().server)
    configured = bool(shown.servers)
    if not configured:
        shown = propose_servers(project.root)
        configured = offer(args, project, shown)
    elif not args.json:
        print(printable(shown.text), end="")
    if args.json:
        servers = list(map(asdict, shown.servers))
        print_json(
            {"servers": servers, "configured": configured, "sources": shown.sources, "notes": shown.notes}
        )


def offer(args: Namespace, project: Project, proposal: Proposal) -> bool:
    """Show a proposal, and add it to the config if a person agrees."""
    if not proposal.servers:
        tell(NOTHING_FOUND)
        return False
    tell("\n".join([proposal.heading, "", proposal.text, *proposal.notes]))
    if not (args.yes or (can_ask() and not project.read_only and ask(f"Add this to {CONFIG_NAME}?"))):
        tell("Nothing was changed. `featledger servers --yes` adds it.")
        return False
    waits = not add_servers(project, proposal).config_accepted
    tell(f"Added to {CONFIG_NAME}" + (", where an earlier edit still waits for review." if waits else "."))
    return True
