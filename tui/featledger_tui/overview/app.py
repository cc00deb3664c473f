"""The application for several projects: it goes in and out of them, and rings for them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from textual.message import Message

from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line
from featledger.project import Project
from featledger.views.project_row import ProjectRow
from featledger.watch.watcher import ProjectFolder, Watcher
from featledger_tui.app import JOB_COMMANDS, Themed
from featledger_tui.keymap import READ_ONLY
from featledger_tui.overview.project import OverviewSession, ProjectScreen
from featledger_tui.overview.screen import ProjectsScreen
from featledger_tui.panes.run import live_job
from featledger_tui.session import Alarmed, Done, Failed
from featledger_tui.toasts import Toasts


@dataclass
class SnapshotTaken(Message):
    folder: ProjectFolder
    snapshot: Snapshot


@dataclass
class ReadFailed(Message):
    folder: ProjectFolder
    problem: str


@dataclass
class SessionReported(Message):
    folder: ProjectFolder
    event: Alarmed | Done | Failed
    shown: bool  # by the project's own workbench


class Overview(Themed[None]):
    CSS_PATH: ClassVar = ["../workbench.tcss", "../screens.tcss", "overview.tcss"]
    projects: ProjectsScreen

    def __init__(self, folders: Sequence[ProjectFolder]) -> None:
        super().__init__()
        READ_ONLY.set(folders[0].read_only)
        self._folders = folders
        self._sessions: dict[ProjectFolder, OverviewSession] = {}
        self._screens: dict[ProjectFolder, ProjectScreen] = {}
        self._typed: dict[ProjectFolder, dict[str, Any]] = {}  # what a closed new-job dialog held
        self._toasts = Toasts(self)
        self._watcher = Watcher(
            folders,
            lambda folder, snapshot: self.post_message(SnapshotTaken(folder, snapshot)),
            lambda folder, problem: self.post_message(ReadFailed(folder, problem)),
        )

    def get_default_screen(self) -> ProjectsScreen:
        self.projects = ProjectsScreen(self._folders, self._enter, self._start_job, self._toasts)
        return self.projects

    def on_mount(self) -> None:
        self._watcher.start()

    def _session(self, folder: ProjectFolder, project: Project) -> OverviewSession:
        if folder not in self._sessions:
            self._sessions[folder] = OverviewSession(
                project,
                folder,
                self._watcher,
                lambda event, shown: self.post_message(SessionReported(folder, event, shown)),
            )
        return self._sessions[folder]

    def on_snapshot_taken(self, message: SnapshotTaken) -> None:
        folder = message.folder
        self._show(self.projects.rows[folder].with_snapshot(message.snapshot))
        if folder.project:
            self._session(folder, folder.project).receive(message.snapshot)

    def on_read_failed(self, message: ReadFailed) -> None:
        folder = message.folder
        self._show(replace(self.projects.rows[folder], problem=message.problem))
        if folder.project:
            self._session(folder, folder.project).receive_problem(message.problem)

    def on_session_reported(self, message: SessionReported) -> None:
        folder, event = message.folder, message.event
        for alarm in event.alarms if isinstance(event, Alarmed) else ():
            self._show(self.projects.rows[folder].with_alarm(alarm))
        if message.shown:
            return
        # The toasts of the workbench in front, so that its own news does not replace an alarm.
        toasts = next(
            (each.toasts for each in self.screen_stack if isinstance(each, ProjectScreen)), self._toasts
        )
        if isinstance(event, Alarmed):
            self.bell()
            good = event.alarms[0].kind == "finished"
            toasts.ring([f"{folder.name}: {alarm.message}" for alarm in event.alarms], good)
        elif isinstance(event, Done):
            toasts.tell(f"{folder.name}: {event.outcome}")
        else:
            toasts.alarm(f"{folder.name}: {event.problem}")

    def _show(self, row: ProjectRow) -> None:
        self.projects.show(row)
        for screen in self.screen_stack:
            if isinstance(screen, ProjectScreen) and screen.is_mounted:
                screen.way_back.redraw()

    async def _enter(self, row: ProjectRow) -> None:
        folder = row.folder
        if folder.project is None:
            self._toasts.alarm(f"{folder.name}: {row.problem}")
            return
        session = self._session(folder, folder.project)
        if folder not in self._screens:
            # An installed screen outlives its pop, with its cursor, its filter and its drafts.
            self._screens[folder] = ProjectScreen(session, partial(self.projects.way_back, folder))
            self.install_screen(self._screens[folder], f"project-{len(self._screens)}")
        self._toasts.clear()
        await self.push_screen(self._screens[folder])
        session.enter(self._screens[folder].post_message)

    async def _start_job(self, row: ProjectRow) -> None:
        from featledger_tui.dialogs.new_job import NewJob, typed_from, usual_setup

        def closed(started: bool | None) -> None:
            if started:
                del self._typed[folder]

        folder, snapshot = row.folder, row.snapshot
        if row.job_obstacle or not (snapshot and folder.project):
            self._toasts.alarm(f"{folder.name}: {row.job_obstacle}")
            return
        typed = self._typed.setdefault(folder, typed_from(usual_setup(snapshot)))
        dialog = NewJob(
            self._session(folder, folder.project), snapshot.config.run, typed, f"New job in {folder.name}"
        )
        await self.push_screen(dialog, closed)

    def parting(self) -> str:
        lines = [
            f"{one_line(folder.name)}: job {job.number} is still {job.state}."
            for folder, row in self.projects.rows.items()
            if (job := live_job(row.snapshot))
        ]
        return "\n".join([*lines, f"In its folder, {JOB_COMMANDS}"]) if lines else ""

    def close_session(self) -> None:
        self._watcher.stop()
        for session in self._sessions.values():
            session.close()
