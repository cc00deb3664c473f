"""The rows of the overview: which projects get one, their names, and what each shows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from featledger.model.alarms import Alarm, job_alarm, standing_alarms
from featledger.model.items import State
from featledger.model.jobs import Job
from featledger.model.snapshot import Entry, Snapshot
from featledger.views.jobs import obstacle_to_another
from featledger.watch.watcher import ProjectFolder

_LEAVE_NOTHING_TO_DO = ("finished", "job_ended")  # they ring, and the job's column says the rest


@dataclass(frozen=True, slots=True)
class ProjectRow:
    folder: ProjectFolder
    snapshot: Snapshot | None = None  # the last good one
    problem: str | None = None
    standing: tuple[Alarm, ...] = ()
    stall: Alarm | None = None

    def with_snapshot(self, snapshot: Snapshot) -> "ProjectRow":
        quiet = self.snapshot is not None and self.snapshot.last_activity == snapshot.last_activity
        alarms = (*standing_alarms(snapshot), *(job_alarm(None, job) for job in snapshot.jobs))
        standing = tuple(alarm for alarm in alarms if alarm and alarm.kind not in _LEAVE_NOTHING_TO_DO)
        return ProjectRow(self.folder, snapshot, snapshot.problem, standing, self.stall if quiet else None)

    def with_alarm(self, alarm: Alarm) -> "ProjectRow":
        """The row after an alarm. Only a stall is kept, until the next activity: no snapshot holds it."""
        return replace(self, stall=alarm) if alarm.kind == "stall" else self

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        return (*self.standing, self.stall) if self.stall else self.standing

    @property
    def job(self) -> Job | None:
        return self.snapshot.job if self.snapshot else None

    @property
    def job_obstacle(self) -> str | None:
        """Why it is no use to set up a job here now."""
        if self.folder.read_only:
            return "The overview is read-only: it changes nothing and runs nothing."
        if self.snapshot and (obstacle := obstacle_to_another(self.snapshot.jobs)):
            return obstacle
        return self.problem or (None if self.snapshot else "The ledger has not been read yet.")

    @property
    def in_hand(self) -> tuple[str, str] | None:
        """The id and title of the job's item; with no job at work, of the active one."""
        job = self.job
        if job and not job.state.has_ended:
            return next(((work.id, work.title) for work in job.work if work.key == job.key), None)
        active = self._active
        return (active.id, active.item.description) if active else None

    @property
    def _active(self) -> Entry | None:
        entries = self.snapshot.entries if self.snapshot else ()
        return next((entry for entry in entries if entry.state is State.ACTIVE), None)


def open_folders(named: Sequence[Path], read_only: bool = False) -> list[ProjectFolder]:
    """Open and name the folders, in order. A project given twice, by any path, keeps its first place."""
    found: dict[Hashable, ProjectFolder] = {}
    for given in named:
        folder = ProjectFolder(given, read_only)
        folder.open()
        found.setdefault((folder.root, folder.project and folder.project.name), folder)
    folders = list(found.values())
    paths = [_path_to_name(folder, folders) for folder in folders]
    for folder, path in zip(folders, paths, strict=True):
        folder.name = _shortest_ending(path, paths)
    return folders


def _path_to_name(folder: ProjectFolder, folders: Sequence[ProjectFolder]) -> Path:
    """The project's root, or its ledger's folder where projects share a repository."""
    shares = any(other is not folder and other.root == folder.root for other in folders)
    return folder.project.ledger.parent if shares and folder.project else folder.root


def _shortest_ending(path: Path, paths: Sequence[Path]) -> str:
    for length in range(1, len(path.parts)):
        ending = path.parts[-length:]
        if not any(other != path and other.parts[-length:] == ending for other in paths):
            return "/".join(ending)
    return str(path)
