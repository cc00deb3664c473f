"""An issue as a backlog entry, and how to know it again.

The entry is the title and then a tag: its link in brackets, `(GitHub #12)` or `(Jira SHOP-12)`.
The tag is the only record, so it travels with the file to other clones and an undo takes it back.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from featledger.model.items import digest
from featledger.model.notes import BacklogEntry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.notes.backlog import fields
from featledger.notes.backlog.bodies import body_lines
from featledger.notes.backlog.triage import draft_wording
from featledger.notes.escapes import unescape
from featledger.notes.remarks import as_words
from featledger.notes.wording import tidy
from featledger.trackers.github_text import JOINER
from featledger.trackers.issue import GITHUB, JIRA, Issue
from featledger.trackers.jira import KEY
from featledger.trackers.tracker import mark_of

TITLE_LENGTH = 300  # both trackers stop at about 255
PLANNED = "Planned for "  # and a tag, in the notes of an item

# The backlog is read only up to 1 MB, and the link leads to the rest.
_PROSE_LENGTH = 2000
_PROSE_LINES = 40
_CRITERIA = 30
_CRITERION_LENGTH = 500
_HIDDEN = re.compile(r"<!--.*?-->", re.DOTALL)  # a person who read the issue did not see it
_MORE = "(The issue has more."
_LISTED = re.compile(r"\s*(?:[-+*]|\d{1,9}[.)])\s+(?P<box>\[[ xX]\]\s+)?")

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
    return untagged(shorten(issue.title.replace(JOINER, ""), TITLE_LENGTH))


def untagged(text: str) -> str:
    """The text, with square brackets on what reads as a tag. An escape would not last into the ledger."""
    while tag := IMPORT_TAG.search(text):
        text = f"{text[: tag.start()]}[{tag[0][1:-1]}]{text[tag.end() :]}"
    return text


def entry_body(issue: Issue) -> list[str]:
    return body_lines(*split_body(issue.body))


def split_body(body: str) -> tuple[list[str], tuple[str, ...]]:
    """An issue's prose, and its criteria: what it lists under a label for them, or else its checkboxes."""
    head, end, tail = body.rpartition("-->")  # a search past the last end would take quadratic time
    lines = (_HIDDEN.sub("", head + end) + tail).replace(JOINER, "").splitlines()
    left_out = [line[_PROSE_LENGTH:] for line in lines if line[_PROSE_LENGTH:].strip()]
    lines = [untagged(line[:_PROSE_LENGTH]) for line in lines if not mark_of(line)]
    boxes = (tidy(line[found.end() :]) for line in lines if (found := _LISTED.match(line)) and found["box"])
    criteria = (fields.criteria("\n".join(lines)) or tuple(filter(None, boxes)))[:_CRITERIA]

    def is_criterion(line: str) -> bool:
        words = tidy(line[listed.end() :] if (listed := _LISTED.match(line)) else line)
        return bool(criteria) and (unescape(words) in criteria or fields.names_criteria(words))

    prose = re.sub(r"\n\s*\n", "\n\n", "\n".join(line for line in lines if not is_criterion(line))).strip()
    kept = prose[:_PROSE_LENGTH].splitlines()[:_PROSE_LINES]
    left_out += [each for each in criteria if len(as_words(each)) > _CRITERION_LENGTH]
    if left_out or len("\n".join(kept)) < len(prose):
        # The version makes an edit of what is left out arrive too.
        kept.append(f"{_MORE} Its version is {digest(prose, *left_out)[:6]}.)")
    return kept, tuple(shorten(as_words(each), _CRITERION_LENGTH) for each in criteria)


def is_shortened(body: str) -> bool:
    return any(line.startswith(_MORE) for line in split_body(body)[0][-1:])


def item_wording(issue: Issue, *, tagged: bool) -> Wording:
    """The item that promoting the issue's entry would make."""
    text, body = as_words(entry_text(issue) if tagged else _title(issue)), "\n".join(entry_body(issue))
    entry = BacklogEntry(0, 0, text, criteria=fields.criteria(body), priority=fields.priority(text, body, ()))
    return draft_wording([entry])


def tags_in(text: str) -> list[tuple[str, str]]:
    """The key and the link of each tag. Either may be empty."""
    return list(dict.fromkeys(map(_named, IMPORT_TAG.finditer(text))))


def _named(tag: re.Match[str]) -> tuple[str, str]:
    return f"#{tag['number']}" if tag["link"] else tag["key"] or "", (
        tag["link"] or tag["page"] or ""
    ).lower()


def planned_note(request: str) -> str:
    """The note for a plan's items, if the first line of what was asked for links to an issue."""
    line = request.strip().partition("\n")[0]
    if link := re.search(rf"{_LINK}/(?:issues/[0-9]+|browse/({KEY}))", line):
        return f"{PLANNED}({JIRA} {link[1]}, {link[0]})" if link[1] else f"{PLANNED}({link[0]})"
    return PLANNED + tag[0] if (tag := IMPORT_TAG.search(line)) else ""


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
            key, link = _named(tag)
            if key:
                self._links[key].add(link)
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
