import sys
from argparse import ArgumentParser, Namespace

from featledger.gate.transaction import require_writable
from featledger.model.errors import UsageError
from featledger.model.text import one_line, plural
from featledger.project import Project
from featledger.trackers.entries import TITLE_LENGTH
from featledger.trackers.github import fetch_issues
from featledger.trackers.importer import Outcome, Skip, import_issues, read_export
from featledger.trackers.issue import GITHUB, Issue
from featledger.views import shapes
from featledger_cli.common import project_of
from featledger_cli.terminal import print_json, tell

_DEFAULT_PAGE = 30  # of gh and of the REST API


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", metavar="FILE", nargs="?", help="GitHub issues as JSON, or a Jira CSV export; `-` for stdin"
    )
    source.add_argument(
        "--github",
        nargs="?",
        const="",
        metavar="OWNER/REPO",
        help="fetch the issues with `gh`, by default this project's",
    )
    parser.add_argument("--jira-url", metavar="URL", help="the Jira site, so that each entry gets a link")
    parser.add_argument("--closed", action="store_true", help="take closed and done issues too")


def run(args: Namespace) -> None:
    project = project_of(args)
    require_writable(project)
    issues = _issues(args, project)
    outcome = import_issues(project, issues, closed=args.closed)
    if args.github is None and len(issues) == _DEFAULT_PAGE and issues[0].tracker == GITHUB:
        tell(f"That was {_DEFAULT_PAGE} issues, where GitHub stops by default. `--github` gets them all.")
    if args.json:
        print_json(shapes.imported(outcome))
    else:
        for issue, _ in outcome.added:
            print(f"+ {one_line(f'{issue.key} {issue.title[:TITLE_LENGTH]}')}")
        print(_summary(outcome))


def _issues(args: Namespace, project: Project) -> list[Issue]:
    if args.github is not None:
        return fetch_issues(project.root, args.github, closed=args.closed)
    if args.file == "-":
        return read_export(sys.stdin.buffer, "The input", args.jira_url)
    try:
        with open(args.file, "rb") as file:
            return read_export(file, args.file, args.jira_url)
    except OSError as error:
        raise UsageError(f"Could not read {args.file}: {error.strerror}.") from error


def _summary(outcome: Outcome) -> str:
    reasons = [reason for _, reason in outcome.skipped]
    known, closed, pulls = (reasons.count(reason) for reason in Skip)
    parts = {
        f"{known} already imported": known,
        f"{closed} closed (--closed takes those too)": closed,
        plural(pulls, "pull request"): pulls,
    }
    skipped = ", ".join(part for part, count in parts.items() if count)
    added = f"Added {plural(len(outcome.added), 'issue')} to the backlog."
    return f"{added} Skipped {skipped}." if skipped else added
