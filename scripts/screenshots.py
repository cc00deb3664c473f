"""Play the demo's story in the real workbench, and save its turning points as SVG, and as one animation."""

import asyncio
import os
import re
import sys
import tempfile
import tomllib
from collections.abc import AsyncIterator, Callable
from contextlib import chdir
from pathlib import Path

from animation import Frame, animation
from job_picture import film_job
from prove_picture import film_prove
from several_projects import several_projects
from textual.pilot import Pilot

from featledger.blame.search import blame
from featledger.model.snapshot import Snapshot
from featledger.project import Project, new_project
from featledger.snapshot.build import take_snapshot
from featledger.views.project_row import open_folders
from featledger_cli.demo.project import demo_project
from featledger_cli.demo.stage import Stage
from featledger_cli.demo.story import BROKEN, OPENING, Beat, Story
from featledger_tui.app import Workbench
from featledger_tui.extraction.welcome import Welcome
from featledger_tui.overview.app import Overview
from featledger_tui.styles import DARK, LIGHT

FOLDER = Path(__file__).resolve().parents[1] / "screenshots"
BOOKSHOP = Path(__file__).with_name("bookshop.toml")
LARGE, MEDIUM, SMALL, WIDE = (140, 40), (120, 32), (80, 24), (140, 24)
CAPTION_SECONDS = 2.8
# The animation leaves out the captions that only lead from one turning point to the next.
ASIDES = ("It finds", "With the false", "Now a job", "Your turn")
SHOTS = {"opening": ("claims", MEDIUM), "eased": ("review", LARGE)}  # by the story's cues


def facts(snapshot: Snapshot) -> list[object]:
    """What a fresh snapshot and the screen's must agree on. The screen's also knows what was never built."""
    return [(each.item, each.state, each.proof, each.objections, each.blame) for each in snapshot.entries]


class Camera:
    def __init__(self, project: Project, app: Workbench, pilot: Pilot[None]) -> None:
        self.project, self.app, self.pilot = project, app, pilot

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(60):
            while not condition():
                await self.pilot.pause(0.05)

    async def catch_up(self) -> None:
        def current() -> bool:
            shown = self.app.main.snapshot
            return shown is not None and facts(shown) == facts(take_snapshot(self.project))

        await self.until(lambda: not self.app.main.deck.verifier.busy and current())
        # The journal and the backlog come a moment after the ledger.
        await self.pilot.pause(0.5)

    async def story(self) -> AsyncIterator[Beat]:
        """Plays the story, and gives each beat once its caption is on the screen."""
        beats = Story(Stage(self.app)).beats()
        while beat := await asyncio.to_thread(next, beats, None):
            if beat.caption and not beat.caption.startswith(ASIDES):
                await self.catch_up()
                self.app.narrate(beat.caption, beat.about, beat.tab)
                await self.catch_up()
                yield beat

    async def shoot(self, name: str, size: tuple[int, int] = MEDIUM) -> None:
        await self.pilot.resize_terminal(*size)
        await self.catch_up()
        save(self.app.export_screenshot(title="featledger demo"), name)


def save(svg: str, name: str) -> None:
    # Style classes are named by a checksum of the content; a fixed name keeps diffs small.
    svg = re.sub(r"terminal-\d+", name, svg)
    for folder in (tempfile.gettempdir(), sys.prefix, sys.base_prefix, str(Path.home())):
        if f"{folder}/" in svg:
            raise SystemExit(f"The screenshot {name} would show a path of this machine: {folder}")
    path = FOLDER / f"{name}.svg"
    path.write_text(svg, encoding="utf-8")
    print(f"wrote screenshots/{path.name}")


async def film_animation() -> None:
    frames, still = [], 0
    with demo_project() as project:
        app = Workbench(project, banner=OPENING)
        async with app.run_test(size=MEDIUM) as pilot:
            async for beat in Camera(project, app, pilot).story():
                still = len(frames) if beat.cue == "truth" else still
                frames.append(Frame(app.export_screenshot(title="featledger demo"), CAPTION_SECONDS))
    save(animation(frames, still), "demo")


async def film() -> None:
    with demo_project() as project:
        app = Workbench(project, banner=OPENING)
        async with app.run_test(size=MEDIUM) as pilot:
            camera = Camera(project, app, pilot)
            async for beat in camera.story():
                if shot := SHOTS.get(beat.cue):
                    await camera.shoot(*shot)
                elif beat.cue == "truth":
                    await film_regression(camera)
            app.narrate("")
            await pilot.press("3")
            await camera.shoot("backlog")
            await pilot.press("4")
            await camera.shoot("timeline", LARGE)
            await film_dialogs(camera)


async def film_regression(camera: Camera) -> None:
    await asyncio.to_thread(blame, camera.project, BROKEN)
    # The verifier should show the failure itself, not the bisection's last steps.
    shown = take_snapshot(camera.project).latest_run
    await camera.pilot.press("v")
    await camera.until(lambda: take_snapshot(camera.project).latest_run != shown)
    await camera.shoot("workbench", LARGE)
    await camera.pilot.press("2")
    camera.app.theme = LIGHT.name  # not by its key, which would be remembered
    await camera.shoot("findings", LARGE)
    camera.app.theme = DARK.name
    await camera.pilot.press("1")


async def film_dialogs(camera: Camera) -> None:
    app, pilot = camera.app, camera.pilot

    def shows(text: str) -> Callable[[], bool]:
        return lambda: text in app.export_screenshot().replace("&#160;", " ")

    await pilot.resize_terminal(*MEDIUM)
    await pilot.press("1", "g", "j", "j", "c", "ctrl+u")
    await camera.until(shows("takes a suggestion"))
    await pilot.press("down", "ctrl+t")
    await camera.until(shows("Tried"))
    await camera.shoot("bind")
    await pilot.press("escape", "G", "W", "space", "space", "f", *"The last line is cut off")
    await camera.shoot("attest")
    await pilot.press("escape", "g", "e", *" and sees it in the list", "tab")
    await pilot.press(*"Add a note called Milk", "enter", *"Tests pass")
    await camera.shoot("editor")
    await pilot.press("escape")


async def film_extraction(size: tuple[int, int]) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "bookshop"
        for name, text in tomllib.loads(BOOKSHOP.read_text(encoding="utf-8")).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        app = Welcome(new_project(folder), "")
        async with app.run_test(size=size) as pilot:
            await pilot.press("I")
            await app.workers.wait_for_complete()
            await pilot.press(*"ppppjDkkk")
            save(app.export_screenshot(title="featledger"), "extract")


async def film_overview(size: tuple[int, int]) -> None:
    with tempfile.TemporaryDirectory() as temporary, chdir(temporary), several_projects() as folders:
        app = Overview(open_folders(folders))
        async with app.run_test(size=size) as pilot:
            async with asyncio.timeout(60):
                while not all(
                    each.snapshot and each.snapshot.notes_read for each in app.projects.rows.values()
                ):
                    await pilot.pause(0.05)
            await pilot.press("n")
            save(app.export_screenshot(title="featledger"), "projects")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    os.environ["TEXTUAL_THEME"] = DARK.name
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])  # for pytest
    FOLDER.mkdir(exist_ok=True)
    asyncio.run(film_animation())
    asyncio.run(film())
    asyncio.run(film_extraction(WIDE))
    save(asyncio.run(film_job(LARGE)), "run")
    save(asyncio.run(film_prove(LARGE)), "prove")
    asyncio.run(film_overview(SMALL))
