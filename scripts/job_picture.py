"""The Run tab, during a real job whose three agents are a script."""

import asyncio
import subprocess
import tempfile
import tomllib
from pathlib import Path

from featledger.gate.verification import verify_all
from featledger.jobs import control
from featledger.model.snapshot import Snapshot
from featledger.project import Project, open_project
from featledger.store.job_locks import wait_for_driver
from featledger_tui.app import Workbench

FILES = Path(__file__).with_name("notes_job.toml")


def build(folder: Path) -> Project:
    folder.mkdir()
    for name, text in tomllib.loads(FILES.read_text(encoding="utf-8")).items():
        (folder / name).write_text(text, encoding="utf-8")
    for words in (
        "init -qb main",
        "config user.name Demo",
        "config user.email demo@example.com",
        "config commit.gpgsign false",
        "add -A",
        "commit -qm Plan",
    ):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    return open_project(folder)


def _add_readme(project: Project) -> None:
    (project.root / "README.md").write_text("# Notes\n", encoding="utf-8")
    for words in ("add README.md", "commit -qm README"):
        subprocess.run(["git", *words.split()], cwd=project.root, check=True)
    verify_all(project)  # or the commit would leave the landed items stale


def _is_on_last_step(snapshot: Snapshot | None) -> bool:
    if snapshot is None or snapshot.job is None:
        return False
    return snapshot.job.queue == ("F6",) and sum(each.kind == "ran" for each in snapshot.feed) == 2


async def film_job(size: tuple[int, int]) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        project = build(Path(temporary) / "notes")
        setup = control.setup_for(
            project, agent="python3 agent.py", description="Finish the list", max_cost=5, workers=3
        )
        job = control.create(project, setup)
        control.launch(project, job.number)
        app = Workbench(project)
        try:
            async with app.run_test(size=size) as pilot, asyncio.timeout(180):
                await pilot.press("5")
                while not (
                    app.main.job and any(lane.id == "F6" and lane.attempt for lane in app.main.job.lanes)
                ):
                    await pilot.pause(0.05)
                await asyncio.to_thread(_add_readme, project)
                while not _is_on_last_step(app.main.snapshot):
                    await pilot.pause(0.05)
                second_try = next(lane for lane in app.main.job.lanes if lane.id == "F4")
                await pilot.press(*"j" * (second_try.number - 1))
                await pilot.pause(1)
                return app.export_screenshot(title="featledger")
        finally:
            control.stop(project, job.number)
            wait_for_driver(project.store, job.number)
