"""The application for several projects: it goes in and out of them, and rings for them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.message import Message
from textual.screen import Screen

from featledger.harness.overview.glance import Glance
from featledger.harness.overview.poller import Poller
from featledger.harness.overview.sites import Site
from featledger.model.view import Snapshot
from featledger.snapshot import Project
from featledger_tui.actions import READ_ONLY
from featledger_tui.app import Themed, palette_of
from featledger_tui.overview.inside import Inside
from featledger_tui.overview.screen import ProjectsScreen
from featledger_tui.overview.visit import Visit
from featledger_tui.session import Alarmed, Failed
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
    news: Alarmed | Failed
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
        self._toasts = Toasts(self)
        self._poller = Poller(
            sites,
            lambda site, snapshot: self._post(Seen(site, snapshot)),
            lambda site, problem: self._post(Troubled(site, problem)),
        )

    def _post(self, message: Message) -> None:
        self.post_message(message)

    def get_default_screen(self) -> ProjectsScreen:
        self.projects = ProjectsScreen(self._sites, self._enter, self._start_job)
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
        if isinstance(news, Failed):
            if not message.shown:
                self._toasts.alarm(f"{site.name}: {news.problem}")
            return
        for alarm in news.alarms:
            self._show(self.projects.glances[site].hearing(alarm))
        if not message.shown:
            self.bell()
            # The toasts of the workbench in front, so that its own news does not replace the alarm.
            toasts = self.screen.toasts if isinstance(self.screen, Inside) else self._toasts
            good = news.alarms[0].kind == "finished"
            toasts.ring([f"{site.name}: {alarm.message}" for alarm in news.alarms], good)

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
        site = glance.site
        if site.read_only:
            self._toasts.alarm("The overview is read-only: it changes nothing and runs nothing.")
        elif glance.problem:
            self._toasts.alarm(f"{site.name}: {glance.problem}")
        else:
            await self._enter(glance)

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        return palette_of(screen)

    def close_session(self) -> None:
        self._poller.stop()
        for visit in self._visits.values():
            visit.close()
