import asyncio
import os
from contextlib import asynccontextmanager, closing

import psutil
import pytest

from featledger.gate.list_edits import deprecate_many
from featledger.jobs import control
from featledger.model.jobs import JobState
from featledger.snapshot.build import take_snapshot
from featledger_cli.demo.project import demo_project
from featledger_cli.demo.stage import Stage
from featledger_cli.demo.story import BROKEN, CLOSING, FAKED, HOLLOW, MISSING, OPENING, Story, playing
from featledger_tui.app import Workbench

pytestmark = [pytest.mark.slow, pytest.mark.controls]


@asynccontextmanager
async def on_stage(project):
    app = Workbench(project, banner=OPENING)
    async with app.run_test(size=(80, 24)) as pilot:
        yield Stage(app), pilot


async def beats_of(stage):
    beats = Story(stage).beats()
    while beat := await asyncio.to_thread(next, beats, None):
        yield beat


async def until(pilot, condition):
    async with asyncio.timeout(120):
        while not condition():
            await pilot.pause(0.05)


def shows(app, text):
    return any(text in strip.text for strip in app.screen._compositor.render_strips())


def processes_in(folder):
    return [each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(str(folder))]


async def test_the_story_reaches_its_point_with_no_key_pressed(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "")
    monkeypatch.setenv("FEATLEDGER_ITEM", "X")
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    environment = dict(os.environ)
    beats = []
    with demo_project() as project:
        assert {(each.state, each.item.command) for each in take_snapshot(project).entries} == {
            ("passing", None)
        }
        async with on_stage(project) as (stage, pilot):
            async for beat in beats_of(stage):
                beats.append(beat)
                if beat.caption:
                    stage.narrate(beat.caption, beat.about, beat.tab)
                    await until(pilot, lambda beat=beat: shows(pilot.app, beat.caption))
        (job,), entries = control.jobs_of(project), take_snapshot(project).entries
    assert [turn.id for turn in job.turns] == [BROKEN, FAKED, FAKED]
    unproven = {entry.id: entry.standing for entry in entries if entry.standing != "verified"}
    assert unproven == {HOLLOW: "claimed", MISSING: "not_started", "F09": "claimed"}
    captions = iter(beat.caption for beat in beats)
    points = ["all 9", "4 proven", "broke it", "failing test", "never built", "proves nothing", "4 of 9"]
    for point in [*points, "Caught", "real test back", "6 of 9"]:
        assert any(point in caption for caption in captions), point
    assert sum(beat.seconds for beat in beats) < 70  # which leaves 20 s for the real work
    assert not project.root.parent.exists()
    assert dict(os.environ) == environment


async def test_the_story_survives_a_person_and_stays_truthful():
    captions = []
    with demo_project() as project:
        async with on_stage(project) as (stage, pilot):
            async for beat in beats_of(stage):
                captions.append(beat.caption)
                if beat.caption == OPENING:
                    await asyncio.to_thread(deprecate_many, project, ["F02", BROKEN, "F05", "F06"])
                    await until(pilot, lambda: shows(pilot.app, "deprecated"))
                elif beat.about == MISSING:
                    await pilot.press("q")
                elif beat.cue == "mended":
                    control.stop(project, 1)
        assert control.jobs_of(project)[0].state is JobState.STOPPED
    assert not any(BROKEN in caption or "really passed" in caption for caption in captions)
    assert "The truth: 1 of 9 are proven." in captions and captions[-1] == CLOSING


async def test_no_key_is_pressed_into_what_a_person_is_typing():
    with demo_project() as project:
        async with on_stage(project) as (stage, pilot):
            await until(pilot, lambda: stage.is_up)
            await pilot.press("slash")
            assert not await asyncio.to_thread(stage.prove)
            await pilot.press("escape", "e")
            await until(pilot, lambda: pilot.app.screen is not pilot.app.main)
            assert not await asyncio.to_thread(stage.take)
            assert not pilot.app.main.session.proving.running


async def test_quitting_leaves_no_agent_behind(monkeypatch):
    beats, cues = Story.beats, []

    def until_the_agent_acts(story):
        with closing(beats(story)) as each:
            for beat in each:
                cues.append(beat.cue)
                yield beat._replace(seconds=600 * (beat.cue == "acted"))

    monkeypatch.setattr(Story, "beats", until_the_agent_acts)
    with demo_project() as project:
        app = Workbench(project, banner=OPENING)
        with playing(Stage(app)):
            async with app.run_test() as pilot:
                await until(pilot, lambda: "acted" in cues)
                assert processes_in(project.root)
        assert not processes_in(project.root)
