"""An issue as any tracker gives it."""

from dataclasses import dataclass

from featledger.model.errors import FeatledgerError

GITHUB, JIRA = "GitHub", "Jira"
MAX_ISSUES = 20_000


class TrackerError(FeatledgerError):
    code = "bad_import"

    def __init__(self, message: str) -> None:
        super().__init__(f"{message} Nothing was imported.")


@dataclass(frozen=True, slots=True)
class Issue:
    tracker: str
    title: str
    key: str = ""  # "#12" or "SHOP-12"; an export may leave it out
    link: str = ""
    closed: bool = False
    pull_request: bool = False
    id: str = ""  # what the tracker's API calls it
    body: str = ""  # Markdown
    takes_parts: bool = True  # a Jira subtask can have no sub-issues
