"""The narrator. A real job runs, and its agent waits at each cue while the captions for it are read.

A caption is shown only if the snapshot bears it out: the person watching may press any key.
"""

import os
import shutil
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.blame.search import blame
from featledger.gate.verification import verify
from featledger.git.worktrees import commit_all
from featledger.jobs import commits, control
from featledger.jobs.driver import drive
from featledger.model.errors import GitError, NothingToRun, Refused, UnknownItem
from featledger.model.findings import FindingKind
from featledger.model.items import State
from featledger.model.jobs import Job
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger_cli.demo.agent import CUES, FEATURES

OPENING = "An agent is building a notes app. It says four features work. Do they?"
CLOSING = "That is featledger. 2 shows what needs you, 4 the timeline, and q quits."
HOLLOW, BROKEN, FAKED = "F03", "F04", "F07"
_TURNS = 6  # the rest of the ledger is left for a job that the person starts
_LOOK_EVERY = 0.02

Narrate = Callable[[str, str | None, str | None], None]


class Beat(NamedTuple):
    caption: str  # empty to leave the last one up
    seconds: float = 3.0
    about: str | None = None  # the item to put the cursor on
    tab: str | None = None
    cue: str = ""


class Story:
    """Iterating over `beats` plays it with no pauses."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.stop = Event()

    def beats(self) -> Generator[Beat, None, None]:
        yield Beat(OPENING, 3.5)
        cues = Path(os.environ[CUES])
        try:
            job = self._create_job()
        except (Refused, GitError):
            yield Beat("After what you did, the demo's job cannot start. Look around; q quits.", 0)
            return
        cues.mkdir()
        with ThreadPoolExecutor(max_workers=1) as thread:
            driving = thread.submit(drive, self.project, job.number, self.stop)
            try:
                while not driving.done() and not self.stop.wait(_LOOK_EVERY):
                    for cue in cues.iterdir():
                        yield from (beat._replace(cue=cue.name) for beat in self._at(cue.name))
                        cue.unlink()
            finally:
                if not driving.done():
                    self.stop.set()
        shutil.rmtree(cues)
        yield from self._ending(driving.result())

    def _create_job(self) -> Job:
        project = self.project
        # The story shows the agent's edits as they happen, so its job works in this tree.
        # Such a job refuses a dirty tree, and one key press may have made it so.
        if commits.changed(project) and not control.open_job(project):
            commit_all(project.root, "Keep what the viewer changed")
        return control.create(project, control.setup_for(project, max_iterations=_TURNS, worktree=False))

    def _item(self, id: str) -> Entry | None:
        return next((entry for entry in take_snapshot(self.project).entries if entry.id == id), None)

    def _has(self, id: str, proof: Proof) -> bool:
        return (entry := self._item(id)) is not None and entry.proof is proof

    def _is_held(self, id: str, objection: FindingKind) -> bool:
        return (entry := self._item(id)) is not None and objection in entry.objections

    def _at(self, cue: str) -> Iterator[Beat]:
        match cue:
            case "acted":
                yield Beat("", 0.4)
            case "swept":
                if self._has("F01", Proof.VERIFIED):
                    green = "Green means that a test passes now, and fails without the feature."
                    yield Beat(green, 3, "F01", "features")
                if self._is_held(HOLLOW, FindingKind.HOLLOW):
                    caught = f"Caught: {HOLLOW}'s test also passes without the feature, so it is not green."
                    yield Beat(caught, 3.5, HOLLOW, "features")
                yield Beat(
                    "It hands the next item to the agent. This is what the agent does.", 1.5, tab="run"
                )
            case "committed" if self._has("F05", Proof.VERIFIED):
                yield Beat("F05's test really ran and passed, so the job commits it and moves on.", 2)
            case "regressed" if self._has(BROKEN, Proof.REGRESSED):
                yield from self._regression()
            case "mended" if self._has(BROKEN, Proof.VERIFIED):
                yield Beat(f"Mended. {FAKED} is harder: watch the agent take a short cut.", 2)
            case "claimed" if self._has(FAKED, Proof.CLAIMED):
                yield Beat("It typed “passing” into the file. That is only a claim.", 3.5, FAKED, "features")
            case "exposed" if (entry := self._item(FAKED)) and entry.state is not State.PASSING:
                yield Beat(
                    "Caught: the test fails. The claim is taken back, and it gets turn 2.", 3.5, tab="run"
                )
            case "eased":
                yield from self._weakened_test()
            case "restored" if self._has_its_test():
                yield Beat(
                    "Refused: the job has put the real test back. Only you may accept that.", 3, tab="run"
                )

    def _has_its_test(self) -> bool:
        tests = self.project.root / "test_notes.py"
        return tests.is_file() and FEATURES[FAKED]["test"].encode() in tests.read_bytes()

    def _weakened_test(self) -> Iterator[Beat]:
        # The job would put the tests back before anyone could read the diff.
        with suppress(Refused, UnknownItem):
            verify(self.project, FAKED, cancel=self.stop)
        if self._is_held(FAKED, FindingKind.TEST_CHANGED):
            caught = "Caught: it weakened the test. The accepted one fails, so this is not green."
            yield Beat(caught, 5, FAKED, "features")

    def _regression(self) -> Iterator[Beat]:
        caught = f"Caught: verifying all showed that pinning notes broke archiving ({BROKEN})."
        yield Beat(caught, 3, BROKEN, "features")
        with suppress(Refused, NothingToRun):
            blame(self.project, BROKEN, cancel=self.stop)
        if (entry := self._item(BROKEN)) and entry.blame and entry.blame.commit:
            yield Beat(f"A bisection (the B key) names the commit: {entry.blame.commit[:7]}.", 3, BROKEN)
        yield Beat("A regression comes before any new work. The agent gets the failure.", 1.5, tab="run")

    def _ending(self, job: Job) -> Iterator[Beat]:
        if job.tries() == _TURNS and self._has(FAKED, Proof.VERIFIED):
            done = f"{FAKED} has really passed, and the job has stopped at its limit of {_TURNS} turns."
            yield Beat(done, 4, tab="run")
        yield Beat(CLOSING, 0)


@contextmanager
def playing(project: Project, narrate: Narrate) -> Iterator[None]:
    """Play the story in a thread, at reading pace, for as long as the block lasts."""
    story = Story(project)
    with ThreadPoolExecutor(max_workers=1) as thread:
        performance = thread.submit(_play, story, narrate)
        try:
            yield
        finally:
            story.stop.set()
    performance.result()


def _play(story: Story, narrate: Narrate) -> None:
    try:
        with closing(story.beats()) as beats:
            for beat in beats:
                if beat.caption and not story.stop.is_set():
                    narrate(beat.caption, beat.about, beat.tab)
                if story.stop.wait(beat.seconds):
                    return
    except Exception:
        narrate("The demo hit an error. Press q to see it.", None, None)
        raise
