"""An issue as a backlog entry, and how to know it again.

The entry is the title and then a tag: its link in brackets, `(GitHub #12)` or `(Jira SHOP-12)`.
The tag is the only record, so it travels with the file to other clones and an undo takes it back.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from featledger.model.text import shorten
from featledger.notes.remarks import as_words
from featledger.notes.wording import tidy
from featledger.trackers.issue import GITHUB, JIRA, Issue
from featledger.trackers.jira import KEY

TITLE_LENGTH = 300  # both trackers stop at about 255

_LINK = r"https?://[^\s()]{1,500}"
IMPORT_TAG = re.compile(
    rf"\((?:(?P<link>{_LINK}/issues/(?P<number>[0-9]+))"
    rf"|(?P<tracker>{GITHUB}|{JIRA})(?: (?P<key>#[0-9]+|{KEY})(?:, (?P<page>{_LINK}))?)?)\)"
)


def entry_text(issue: Issue) -> str:
    if issue.tracker == GITHUB and issue.link:
        return f"{_title(issue)} ({issue.link})"
    label = f"{issue.tracker} {issue.key}".strip()
    return f"{_title(issue)} ({label}, {issue.link})" if issue.link else f"{_title(issue)} ({label})"


def _title(issue: Issue) -> str:
    """The title, with square brackets on what reads as a tag. An escape would not last into the ledger."""
    title = shorten(issue.title, TITLE_LENGTH)
    while tag := IMPORT_TAG.search(title):
        title = f"{title[: tag.start()]}[{tag[0][1:-1]}]{title[tag.end() :]}"
    return title


class Known:
    """The issues that are there already. Exports differ in their fields, so what both sides have decides."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._links: dict[str, set[str]] = defaultdict(set)  # by key; "" for a tag with no link
        self._titles: dict[tuple[str, str], bool] = {}  # whether some tag of that title has no key
        for text in texts:
            self.learn(text)

    def learn(self, text: str) -> None:
        start = 0
        for tag in IMPORT_TAG.finditer(text):
            key = f"#{tag['number']}" if tag["link"] else tag["key"]
            if key:
                self._links[key].add((tag["link"] or tag["page"] or "").lower())
            title = tag["tracker"] or GITHUB, _comparable(text[start : tag.start()])
            self._titles[title] = self._titles.get(title, False) or not key
            start = tag.end()

    def __contains__(self, issue: Issue) -> bool:
        title = issue.tracker, _comparable(_title(issue))
        if not issue.key:
            return title in self._titles
        links = self._links.get(issue.key)
        if links and (not issue.link or "" in links or issue.link.lower() in links):
            return True
        return self._titles.get(title, False)


def _comparable(title: str) -> str:
    return tidy(as_words(title.replace("\\", ""))).strip("~; ")
