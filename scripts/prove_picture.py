"""The prove screen, after a real run on a small project."""

import asyncio
import json
import subprocess
import tempfile
import tomllib
from collections.abc import Container
from pathlib import Path

from featledger.project import Project, open_project
from featledger_tui.app import Workbench

STORY = Path(__file__).with_name("basket.toml")


def build(folder: Path, without: Container[str] = ()) -> Project:
    def git(*words: str) -> None:
        person = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *person, *words], cwd=folder, check=True)

    story, claimed = tomllib.loads(STORY.read_text(encoding="utf-8")), set()
    (folder / "tests").mkdir(parents=True)
    git("init", "-qb", "main")
    for commit in story["commits"]:
        claimed.update(commit.get("claims", ()))
        items = [
            {"id": id, "description": text, "passes": id in claimed, "notes": story["notes"].get(id, "")}
            for id, text in story["items"].items()
            if id not in without
        ]
        (folder / "feature_list.json").write_text(json.dumps(items, indent=2), encoding="utf-8")
        for name, text in commit.get("files", {}).items():
            with (folder / name).open("a", encoding="utf-8") as file:
                file.write(text)
        git("add", "-A")
        git("commit", "-qm", commit["subject"])
    return open_project(folder)


async def film_prove(size: tuple[int, int]) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        app = Workbench(build(Path(temporary) / "shop"))
        async with app.run_test(size=size) as pilot, asyncio.timeout(300):
            while app.main.snapshot is None:
                await pilot.pause(0.05)
            await pilot.press("p")
            while app.main.session.proving.running:
                await pilot.pause(0.05)
            await pilot.pause(0.3)
            await pilot.press(*"jjj")
            return app.export_screenshot(title="featledger")
