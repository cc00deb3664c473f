"""The live pages, as pure functions of snapshots. All their text is masked and escaped here.

What the page's script expects of the server:

- `/events?view=PATH`, where PATH is the page's own path, sends `Page.as_event()` as an unnamed event, at
  once and after each change, and an event named `ping` (with some data) at least every `PING_SECONDS`.
- A form is posted URL-encoded. An answer has `question` (`question_id` of the entry) and `text`; a note has
  `text`; a start has `description`. The reply, whatever its status, is JSON with a `message`, or plain text.
- `/static/NAME` serves `static_files()`.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from featledger.model.notes import BacklogEntry
from featledger.model.pictures import Gallery
from featledger.views.project_row import ProjectRow

PING_SECONDS = 15
OUTPUT_LINES = 60


@dataclass(frozen=True, slots=True)
class Served:
    """One project, as the server has it now."""

    number: int  # the n of /p/{n}
    row: ProjectRow
    output: Sequence[str] = ()  # the last `OUTPUT_LINES` of the log of the snapshot's `latest_run`
    may_start: bool = False
    alone: bool = True  # no other project is served


@dataclass(frozen=True, slots=True)
class Page:
    """It holds no running clock, so an unchanged project gives an equal page."""

    title: str
    regions: Mapping[str, str]  # HTML, by name

    def as_event(self) -> str:
        return json.dumps({"title": self.title, "regions": self.regions})


def question_id(entry: BacklogEntry) -> str:
    """Names a question in a form. Its number may change meanwhile, and its text is shown masked."""
    return hashlib.sha256(f"{entry.section}\n{entry.text}".encode(errors="replace")).hexdigest()[:16]


def overview(projects: Sequence[Served]) -> Page:
    return Page("featledger", {})


def project(served: Served) -> Page:
    return Page("featledger", {})


def item(
    served: Served, key: str, galleries: Sequence[Gallery], address: Callable[[Path], str | None]
) -> Page:
    """The page of one item, or one that says that it is gone. `address` gives a served picture's URL."""
    return Page("featledger", {})


def notice(heading: str, text: str) -> str:
    """A whole page that says why there is nothing to show. It needs no token, and so no other file."""
    return ""


def shell(page: Page) -> str:
    """The whole document around a page's regions."""
    return ""


def static_files() -> dict[str, tuple[bytes, str]]:
    """The content and media type of each file under /static/, by name."""
    return {}
