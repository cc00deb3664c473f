"""What the two directions of one sync share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from featledger.model.errors import Refused, UsageError
from featledger.model.secrets import mask
from featledger.project import Project
from featledger.store.choices import read_tracker_consent
from featledger.store.links import Link, read_links, save_links
from featledger.trackers.issue import Issue
from featledger.trackers.sync.messages import CLOSING
from featledger.trackers.tracker import Declined, Tracker

Side = Literal["ours", "theirs"]


class Change(NamedTuple):
    key: str
    link: str
    action: str
    text: str = ""


class Conflict(NamedTuple):
    key: str
    link: str
    field: str
    ours: str
    theirs: str


@dataclass(slots=True)
class Outcome:
    pulled: list[Change] = field(default_factory=list)
    pushed: list[Change] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    held: list[Change] = field(default_factory=list)  # the writes that wait for consent
    problems: list[str] = field(default_factory=list)


class Session:
    def __init__(self, project: Project, tracker: Tracker, dry_run: bool, chosen: Mapping[str, Side]) -> None:
        self.project, self.tracker, self.dry_run, self.chosen = project, tracker, dry_run, chosen
        self.outcome = Outcome()
        self.unsettled: set[str] = set()  # the ids of issues with an edit that no person has looked at
        self.edited: set[str] = set()  # the keys of the items that this sync reworded
        self._scope = f"{tracker.address} {project.name}"
        with project.store.reading() as db:
            self.links = read_links(db, self._scope)
            self.writes = read_tracker_consent(db, tracker.address) and not dry_run
        self.issues: dict[str, Issue | None] = {}
        self.matching: dict[str, Issue] = {}
        for found in map(masked, tracker.matching()):
            link = self.links.get(found.id)
            # A search lags behind writes, such as our own closing, so the issue itself confirms a change.
            is_changed = link and (link.closed or (link.title, link.body) != (found.title, found.body))
            issue = self.issue(link) if link and is_changed else self.issues.setdefault(found.id, found)
            if issue and not issue.closed:
                self.matching[issue.id] = issue

    def issue(self, link: Link) -> Issue | None:
        if link.id not in self.issues:
            found = self.tracker.issue(link.id)
            self.issues[link.id] = found and masked(found)
        return self.issues[link.id]

    def read_afresh(self, link: Link) -> Issue | None:
        """The issue itself, since what a search gave may be out of date."""
        self.issues.pop(link.id, None)
        return self.issue(link)

    def has_closed(self, issue: Issue) -> bool:
        """Whether we closed an issue that has no link here, as in a new clone. Our comment tells."""
        return any(each.our_mark.endswith(CLOSING) for each in self.tracker.comments(issue))

    def save(self, *links: Link) -> None:
        """Records what is done. After a kill before this, a write shows by its mark or by its intent."""
        self.links |= {link.id: link for link in links}
        if links and not self.dry_run:
            with self.project.store.writing() as db:
                save_links(db, self._scope, links)

    def intend(self, link: Link, write: str, count: int) -> None:
        """Records a write before it is sent, with a count by which the next sync can tell if it arrived."""
        link.intents[write] = count
        self.save(link)

    def pulled(self, link: Link, action: str, text: str = "") -> None:
        self.outcome.pulled.append(Change(link.key, link.link, action, text))

    @contextmanager
    def attending(self, link: Link) -> Iterator[None]:
        """Keeps one issue's trouble from holding up the others."""
        try:
            yield
        except (Declined, Refused, UsageError) as error:
            self.unsettled.add(link.id)
            self.outcome.problems.append(f"{link.key}: {error.message}")


def masked(issue: Issue) -> Issue:
    return replace(issue, title=mask(issue.title), body=mask(issue.body))


def link_to(issue: Issue) -> Link:
    return Link(issue.id, issue.key, issue.link, issue.title, issue.body, issue.closed)
