import os
import queue
import subprocess
from contextlib import suppress

import pytest

from featledger import gate
from featledger.model.errors import Refused
from featledger.model.runs import Verdict
from featledger.notes import find_backlog, find_journal, read_backlog, read_journal
from featledger.snapshot import take_snapshot
from featledger_cli.demo.agent import Agent
from featledger_cli.demo.project import demo_project
from featledger_cli.demo.story import BROKEN, EASIER_TEST, FAKED, OPENING, playing, story


def standings(project):
    return {entry.id: entry.standing for entry in take_snapshot(project).entries}


def test_the_story_reaches_its_point_with_no_key_pressed(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "")
    monkeypatch.setenv("FEATLEDGER_ITEM", "X")
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    environment = dict(os.environ)
    with demo_project() as project:
        beats = list(story(Agent(project)))
        snapshot = take_snapshot(project)
        verified = [id for id, standing in standings(project).items() if standing == "verified"]
        assert verified == ["F01", "F02", "F03", "F05", "F06"]
        assert [snapshot.find(id).standing for id in (BROKEN, FAKED)] == ["regressed", "unreviewed"]
        assert snapshot.find(BROKEN).blame.subject == "Pin notes"
        assert [review.changes[0].new for review in snapshot.reviews] == [EASIER_TEST]
        assert "unexpectedly found" in snapshot.find(BROKEN).last_run.log.read_text()
        assert len(read_backlog(find_backlog(project.root, project.ledger)).entries) == 4
        assert FAKED in read_journal(find_journal(project.root, project.ledger)).entries[0].title
        assert subprocess.check_output(["git", "rev-list", "--count", "HEAD"], cwd=project.root) == b"3\n"
    assert sum(beat.caption.startswith("Caught") for beat in beats) == 2
    assert max(len(beat.caption) for beat in beats) <= 76
    assert sum(beat.seconds for beat in beats) < 55
    assert not project.root.parent.exists()
    assert dict(os.environ) == environment


def test_pressing_the_key_answers_the_invitation():
    with demo_project() as project:
        invitations = (beat for beat in story(Agent(project)) if beat.answered)
        presses = (
            lambda: gate.verify(project, FAKED),
            lambda: gate.restore(project, take_snapshot(project).reviews),
            lambda: gate.verify_all(project),
        )
        for press in presses:
            invitation = next(invitations)
            assert not invitation.answered()
            press()
            assert invitation.answered()
        assert take_snapshot(project).find(FAKED).last_run.verdict is Verdict.FAIL


@pytest.mark.parametrize(
    ("meddle", "caught"),
    [
        (lambda project: gate.start(project, "F09"), 2),
        (lambda project: gate.block(project, FAKED, "No"), 2),
        (lambda project: gate.deprecate(project, BROKEN), 1),
    ],
    ids=["start", "block", "deprecate"],
)
def test_the_story_survives_a_person_and_stays_truthful(meddle, caught):
    captions = []
    with demo_project() as project:
        for beat in story(Agent(project)):
            captions.append(beat.caption)
            if not beat.answered:
                with suppress(Refused):
                    meddle(project)
    assert sum(caption.startswith("Caught") for caption in captions) == caught
    assert captions[-1].endswith("q quits.")


def test_quitting_stops_the_agent():
    captions = queue.SimpleQueue()
    with demo_project() as project:
        with playing(project, lambda caption, about: captions.put(caption)):
            assert captions.get(timeout=60) == OPENING
        assert standings(project)[FAKED] == "not_started"
