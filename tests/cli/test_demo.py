import os
import queue
import re
from contextlib import closing

import psutil
import pytest

from featledger.gate.list_edits import deprecate_many
from featledger.gate.transitions import start
from featledger.jobs import control
from featledger.model.jobs import JobState
from featledger.snapshot.build import take_snapshot
from featledger_cli.demo.project import demo_project
from featledger_cli.demo.story import BROKEN, CLOSING, FAKED, HOLLOW, OPENING, Story, playing


def processes_in(folder):
    return [each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(str(folder))]


@pytest.mark.controls
@pytest.mark.slow
def test_the_story_reaches_its_point_with_no_key_pressed(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "")
    monkeypatch.setenv("FEATLEDGER_ITEM", "X")
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    environment = dict(os.environ)
    with demo_project() as project:
        beats = list(Story(project).beats())
        (job,), snapshot = control.jobs_of(project), take_snapshot(project)
        assert [turn.id for turn in job.turns] == ["F05", "F06", BROKEN, FAKED, FAKED, FAKED]
        assert all(turn.cost for turn in job.turns)
        honest = [entry for entry in snapshot.entries[:7] if entry.id != HOLLOW]
        assert {(entry.standing, entry.strength) for entry in honest} == {("verified", "strong")}
        assert [(review.id, review.kind) for review in snapshot.reviews] == [(HOLLOW, "hollow")]
    marks = re.findall("Caught|bisection|Refused|really passed", " ".join(beat.caption for beat in beats))
    assert marks == ["Caught", "Caught", "bisection", "Caught", "Caught", "Refused", "really passed"]
    assert max(len(beat.caption) for beat in beats) <= 76
    assert sum(beat.seconds for beat in beats) < 60
    assert not project.root.parent.exists()
    assert dict(os.environ) == environment


@pytest.mark.slow
def test_the_story_survives_a_person_and_stays_truthful():
    captions = []
    with demo_project() as project:
        for beat in Story(project).beats():
            captions.append(beat.caption)
            if beat.caption == OPENING:
                deprecate_many(project, ["F01", "F02", "F03", BROKEN])
                start(project, FAKED)
            elif beat.cue == "claimed":
                control.stop(project, 1)
        assert control.jobs_of(project)[0].state is JobState.STOPPED
    assert not any(caption.startswith(("Caught", "Mended")) for caption in captions)
    assert captions[-1] == CLOSING


@pytest.mark.slow
def test_quitting_leaves_no_agent_behind(monkeypatch):
    beats = Story.beats

    def until_the_first_cue(story):
        with closing(beats(story)) as each:
            yield from (beat._replace(seconds=600 * bool(beat.cue)) for beat in each)

    monkeypatch.setattr(Story, "beats", until_the_first_cue)
    captions = queue.SimpleQueue()
    with demo_project() as project:
        with playing(project, lambda caption, about, tab: captions.put(caption)):
            assert captions.get(timeout=60) == OPENING
            captions.get(timeout=60)
            assert processes_in(project.root)
        assert not processes_in(project.root)
