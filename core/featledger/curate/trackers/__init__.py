"""Issues from GitHub and Jira, brought into the backlog."""

from featledger.curate.trackers.entries import TITLE_LENGTH
from featledger.curate.trackers.exports import read_export
from featledger.curate.trackers.github import fetch_issues
from featledger.curate.trackers.importing import Outcome, Skip, import_issues
from featledger.curate.trackers.issue import GITHUB, Issue

__all__ = [
    "GITHUB",
    "TITLE_LENGTH",
    "Issue",
    "Outcome",
    "Skip",
    "fetch_issues",
    "import_issues",
    "read_export",
]
