"""The application for several projects: it goes in and out of them, and rings for them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from textual.message import Message

from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line
from featledger.project import Project
from featledger.views.project_row import Glance
from featledger.watch.poller import Poller
from featledger.watch.projects import Site
from featledger_tui.actions import READ_ONLY
from featledger_tui.app import JOB_COMMANDS, Themed
from featledger_tui.overview.inside import Inside
from featledger_tui.overview.screen import ProjectsScreen
from featledger_tui.overview.visit import News, Visit
from featledger_tui.panes.run import live_job
from featledger_tui.session import Alarmed, Done
from featledger_tui.toasts import Toasts


@dataclass
class Seen(Message):
    site: Site
    snapshot: Snapshot


@dataclass
class Troubled(Message):
    site: Site
    problem: str


@dataclass
class Told(Message):
    site: Site
    news: News
    shown: bool  # by the project's own workbench


class Overview(Themed[None]):
    CSS_PATH: ClassVar = ["../workbench.tcss", "overview.tcss"]
    projects: ProjectsScreen

    def __init__(self, sites: Sequence[Site]) -> None:
        super().__init__()
        READ_ONLY.set(sites[0].read_only)
        self._sites = sites
        self._visits: dict[Site, Visit] = {}
        self._insides: dict[Site, Inside] = {}
        self._typed: dict[Site, dict[str, Any]] = {}  # what a closed new-job dialog held
        self._toasts = Toasts(self)
        self._poller = Poller(
            sites,
            lambda site, snapshot: self._post(Seen(site, snapshot)),
            lambda site, problem: self._post(Troubled(site, problem)),
        )

    def _post(self, message: Message) -> None:
        self.post_message(message)

    def get_default_screen(self) -> ProjectsScreen:
        self.projects = ProjectsScreen(self._sites, self._enter, self._start_job, self._toasts)
        return self.projects

    def on_mount(self) -> None:
        self._poller.start()

    def _visit(self, site: Site, project: Project) -> Visit:
        if site not in self._visits:
            self._visits[site] = Visit(project, lambda news, shown: self._post(Told(site, news, shown)))
        return self._visits[site]

    def on_seen(self, message: Seen) -> None:
        site = message.site
        self._show(self.projects.glances[site].seeing(message.snapshot))
        if site.project:
            self._visit(site, site.project).consider_from_outside(message.snapshot)

    def on_troubled(self, message: Troubled) -> None:
        self._show(replace(self.projects.glances[message.site], problem=message.problem))

    def on_told(self, message: Told) -> None:
        site, news = message.site, message.news
        for alarm in news.alarms if isinstance(news, Alarmed) else ():
            self._show(self.projects.glances[site].hearing(alarm))
        if message.shown:
            return
        # The toasts of the workbench in front, so that its own news does not replace an alarm.
        toasts = next((each.toasts for each in self.screen_stack if isinstance(each, Inside)), self._toasts)
        if isinstance(news, Alarmed):
            self.bell()
            good = news.alarms[0].kind == "finished"
            toasts.ring([f"{site.name}: {alarm.message}" for alarm in news.alarms], good)
        elif isinstance(news, Done):
            toasts.tell(f"{site.name}: {news.outcome}")
        else:
            toasts.alarm(f"{site.name}: {news.problem}")

    def _show(self, glance: Glance) -> None:
        self.projects.show(glance)
        for screen in self.screen_stack:
            if isinstance(screen, Inside) and screen.is_mounted:
                screen.way_back.redraw()

    async def _enter(self, glance: Glance) -> None:
        site = glance.site
        if site.project is None:
            self._toasts.alarm(f"{site.name}: {glance.problem}")
            return
        visit = self._visit(site, site.project)
        if site not in self._insides:
            # An installed screen outlives its pop, with its cursor, its filter and its drafts.
            self._insides[site] = Inside(
                visit,
                partial(self.projects.way_back, site),
                partial(self._poller.refresh, site),  # for an alarm that the workbench had not yet come to
            )
            self.install_screen(self._insides[site], f"project-{len(self._insides)}")
        self._toasts.clear()
        await self.push_screen(self._insides[site])
        visit.enter(self._insides[site].post_message)

    async def _start_job(self, glance: Glance) -> None:
        from featledger_tui.dialogs.new_job import NewJob, typed_from, usual_setup

        def closed(started: bool | None) -> None:
            if started:
                del self._typed[site]

        site, snapshot = glance.site, glance.snapshot
        if glance.against_a_job or not (snapshot and site.project):
            self._toasts.alarm(f"{site.name}: {glance.against_a_job}")
            return
        typed = self._typed.setdefault(site, typed_from(usual_setup(snapshot)))
        dialog = NewJob(
            self._visit(site, site.project), snapshot.config.run, typed, f"New job in {site.name}"
        )
        await self.push_screen(dialog, closed)

    def parting(self) -> str:
        lines = [
            f"{one_line(site.name)}: job {job.number} is still {job.state}."
            for site, glance in self.projects.glances.items()
            if (job := live_job(glance.snapshot))
        ]
        return "\n".join([*lines, f"In its folder, {JOB_COMMANDS}"]) if lines else ""

    def close_session(self) -> None:
        self._poller.stop()
        for visit in self._visits.values():
            visit.close()
