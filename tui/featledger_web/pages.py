"""The live pages, as pure functions of snapshots. All their text is masked and escaped here.

What the page's script expects of the server:

- `/events?view=PATH`, where PATH is the page's own path, sends the page as an unnamed event (see `events`),
  at once and after each change, and an event named `ping` (with some data) at least every `PING_SECONDS`.
- A form is posted URL-encoded. An answer has `question` (`question_id` of the entry) and `text`; a note has
  `text`; a start has `description`. The reply, whatever its status, is JSON with a `message`.
- Both take the token as `Authorization: Bearer TOKEN`. `/static/NAME` serves `static_files()` without it.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup, escape

from featledger.model.findings import needing_a_person
from featledger.model.items import State
from featledger.model.jobs import JobState, open_jobs
from featledger.model.notes import BacklogEntry
from featledger.model.pictures import Gallery
from featledger.model.secrets import known_values, mask
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import one_line
from featledger.report.chart import burn_up
from featledger.snapshot.evidence import pair_steps
from featledger.views.figure import figure
from featledger.views.items import belief, cause_of, findings_of
from featledger.views.jobs import label_job
from featledger.views.labels import LABELS, STANDINGS, Label, standing_word
from featledger.views.project_row import ProjectRow
from featledger_web.rendering import render

PING_SECONDS = 15
OUTPUT_LINES = 60
_LINE_LENGTH = 400
_REGIONS = ("place", "projects", "summary", "needs", "jobs", "steps", "check", "items", "chart", "facts")
_BLANK = dict.fromkeys(_REGIONS, Markup())
_URGENCY = {word: place for place, word in enumerate(STANDINGS)}


class ItemRows:
    """Renders the rows of one project's list, and reuses those of the last time, since masking is slow."""

    def __init__(self) -> None:
        self._last: tuple[frozenset[str], dict[tuple[str, ...], Markup]] = frozenset(), {}

    def of(self, entries: Sequence[Entry], item_path: Callable[[str], Markup]) -> list[Markup]:
        def row(key: str, id: str, title: str, standing: str, word: str) -> Markup:
            return render(
                "item_row.html", path=item_path(key), id=id, title=title, standing=standing, word=word
            )

        secrets, (last_secrets, last) = known_values(), self._last
        kept = last if secrets == last_secrets else {}
        shown = ((each.key, each.id, each.item.title, each.standing, standing_word(each)) for each in entries)
        rows: dict[tuple[str, ...], Markup] = {texts: kept.get(texts) or row(*texts) for texts in shown}
        self._last = secrets, rows
        return list(rows.values())


@dataclass(frozen=True, slots=True)
class Served:
    """One project, as the server has it now."""

    number: int  # the n of /p/{n}
    row: ProjectRow
    output: Sequence[str] = ()  # the last `OUTPUT_LINES` of the log of the snapshot's `latest_run`
    may_start: bool = False
    alone: bool = True  # no other project is served
    questions: Sequence[BacklogEntry] = ()  # that only a job's own tree holds
    item_rows: ItemRows = field(default_factory=ItemRows)

    @property
    def path(self) -> str:
        return f"/p/{self.number}"

    def item_path(self, key: str) -> Markup:
        return Markup(f"{self.path}/item/{quote(key, safe='', errors='replace')}")


@dataclass(frozen=True, slots=True)
class Page:
    """It holds no running clock, so an unchanged project gives an equal page."""

    title: str
    regions: Mapping[str, str]  # HTML, by name. Every page has them all, so any can replace another


class _Need(NamedTuple):
    label: Label
    text: str
    entry: Entry | None = None


def question_id(entry: BacklogEntry) -> str:
    """Names a question in a form. Its number may change meanwhile, and its text is shown masked."""
    return hashlib.sha256(f"{entry.section}\n{entry.text}".encode(errors="replace")).hexdigest()[:16]


def overview(projects: Sequence[Served]) -> Page:
    regions = _BLANK | {
        "place": render("place.html", name="Projects", branch=None, back=None),
        "projects": render("projects.html", projects=projects),
    }
    return Page(_title("Projects", sum(len(each.row.alarms) for each in projects)), regions)


def project(served: Served) -> Page:
    name, snapshot = served.row.folder.name, served.row.snapshot
    regions = _BLANK | {"place": _place(served, back=None if served.alone else "/")}
    claimed = snapshot.counts[State.PASSING] if snapshot else 0
    regions["summary"] = _region("summary.html", served, claimed=claimed)
    if snapshot is None:
        return Page(_title(name), regions)
    questions = {
        question_id(each): each
        for each in (*snapshot.backlog.entries, *served.questions)
        if each.question and not each.done
    }
    needs = [*_of_work(served, snapshot, asks=bool(questions)), *_of_findings(snapshot)]
    jobs = [
        (job, snapshot.feed if job is snapshot.job else snapshot.feeds.get(job.number, ()))
        for job in open_jobs(snapshot.jobs) or snapshot.jobs[:1]
    ]
    entries = sorted(snapshot.entries, key=lambda entry: _URGENCY[entry.standing])
    regions |= {
        "needs": _region("needs.html", served, questions=questions, needs=needs),
        "jobs": _region("jobs.html", served, jobs=jobs),
        "check": _check(served, snapshot),
        "items": render("items.html", rows=served.item_rows.of(entries, served.item_path)),
    }
    if timeline := snapshot.timeline:
        chart = burn_up(timeline.points, [step.time for step in timeline.commits])
        regions["chart"] = render("history.html", chart=chart)
    title = f"{name}: {figure(snapshot)}"
    return Page(_title(title, len(questions) + len(needs)), regions)


def item(
    served: Served, key: str, galleries: Sequence[Gallery], address: Callable[[Path], str | None]
) -> Page:
    """The page of one item, or one that says that it is gone. `address` gives a served picture's URL."""
    snapshot = served.row.snapshot
    regions = _BLANK | {"place": _place(served, back=served.path)}
    entry = next((each for each in snapshot.entries if each.key == key), None) if snapshot else None
    if snapshot is None or entry is None:
        regions["summary"] = _region("item.html", served, entry=None)
        return Page(_title(served.row.folder.name), regions)

    def source(path: Path) -> tuple[str, str]:
        url = address(path)
        return (
            (escape(url), "") if url else ("", "This picture was not kept with a run, so it is not served.")
        )

    cause = cause_of(entry, snapshot)
    why = entry.not_built or (cause and cause.message) or belief(entry) or STANDINGS[entry.standing].meaning
    findings = [each for each in findings_of(entry, snapshot) if each is not cause]
    steps = pair_steps(entry.item.steps, galleries)
    if snapshot.latest_run and snapshot.latest_run.key == key:
        regions["check"] = _check(served, snapshot)
    regions |= {
        "summary": _region("item.html", served, entry=entry, meaning=why, findings=findings),
        "steps": render("steps.html", entry=entry, steps=steps, source=source),
        "facts": render("facts.html", entry=entry, run_has_card=bool(regions["check"])),
    }
    return Page(_title(f"{entry.id} · {served.row.folder.name}"), regions)


def notice(text: str) -> str:
    """A whole document that says why there is nothing to show."""
    return str(render("notice.html", text=text))


def shell(page: Page | None) -> str:
    """The whole document around a page's regions. With None it is empty, for a request with no token."""
    blank = Page("featledger", _BLANK)
    return str(render("shell.html", page=page or blank, is_admitted=page is not None, ping=PING_SECONDS))


@cache
def static_files() -> dict[str, tuple[bytes, str]]:
    """The content and media type of each file under /static/, by name."""
    folder = files(__package__) / "static"
    return {
        "page.css": (render("page.css").encode(), "text/css"),
        "page.js": ((folder / "page.js").read_bytes(), "text/javascript"),
        "icon.svg": ((folder / "icon.svg").read_bytes(), "image/svg+xml"),
    }


def _title(text: str, waiting: int = 0) -> str:
    return f"({waiting}) " * bool(waiting) + one_line(mask(text))


def _region(template: str, served: Served, **values: object) -> Markup:
    return render(template, served=served, row=served.row, snapshot=served.row.snapshot, **values)


def _place(served: Served, back: str | None) -> Markup:
    branch = served.row.snapshot and served.row.snapshot.head.branch
    return render("place.html", name=served.row.folder.name, branch=branch, back=back)


def _of_work(served: Served, snapshot: Snapshot, asks: bool) -> Iterator[_Need]:
    """Work that stands still. Where the agent asks something, its question says why a job is parked."""
    for alarm in served.row.alarms:
        if alarm.kind == "stall" or (alarm.kind == "job_waits" and not asks):
            yield _Need(LABELS["warning"], alarm.message)
    for job in snapshot.jobs:
        if job.state is JobState.INTERRUPTED:
            yield _Need(label_job(job), f"Job {job.number} was interrupted.")


def _of_findings(snapshot: Snapshot) -> list[_Need]:
    """The findings, without its hints."""
    entries: dict[str | None, Entry] = {entry.key: entry for entry in snapshot.entries}
    return [
        _Need(LABELS[finding.severity], finding.message, entries.get(finding.key))
        if finding.key in entries or not finding.id
        else _Need(LABELS[finding.severity], f"{finding.id}: {finding.message}")
        for finding in needing_a_person(snapshot.findings)
    ]


def _check(served: Served, snapshot: Snapshot) -> Markup:
    lines = mask("\n".join(served.output)).splitlines()
    output = "\n".join(line[:_LINE_LENGTH] + "…" * (len(line) > _LINE_LENGTH) for line in lines)
    return _region("check.html", served, run=snapshot.latest_run, output=output)
