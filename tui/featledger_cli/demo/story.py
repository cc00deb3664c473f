"""The narrator, who presses the workbench's own keys and then runs a real job.

The job's agent waits at each cue while the captions for it are read. A caption is shown only if the results
bear it out: the person watching may press any key.
"""

import os
import shutil
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.gate.verification import verify
from featledger.git.worktrees import commit_all
from featledger.jobs import commits, control
from featledger.jobs.driver import drive
from featledger.model.errors import GitError, NothingToRun, Refused, UnknownItem
from featledger.model.findings import FindingKind
from featledger.model.jobs import Job
from featledger.model.proving import Outcome
from featledger.model.runs import PROVEN, Proof
from featledger.model.snapshot import Entry
from featledger.snapshot.build import take_snapshot
from featledger_cli.demo.agent import CUES, FEATURES
from featledger_cli.demo.stage import Stage

OPENING = f"Last night's agent left this list. It says that all {len(FEATURES)} features are done."
CLOSING = "Your turn: 2 lists what needs you, 4 is the timeline, and q quits."
HOLLOW, BROKEN, FAKED, MISSING = "F03", "F04", "F07", "F08"
_LOOK_EVERY = 0.02


class Beat(NamedTuple):
    caption: str  # empty to leave the last one up
    seconds: float = 4.0
    about: str | None = None  # the item to put the cursor on
    tab: str | None = None
    cue: str = ""  # names a turning point


class Story:
    """Iterating over `beats` plays it with no pauses."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.project = stage, stage.project
        self.stop = Event()

    def beats(self) -> Generator[Beat, None, None]:
        self._until(lambda: self.stage.is_up)
        yield Beat(OPENING, cue="opening")
        if not any(entry.item.command for entry in self._entries()):
            yield Beat("But each item is only prose, so each is only a claim. Which are true?")
        yield from self._proving()
        yield from self._job()
        yield Beat(CLOSING, 0, tab="features")

    def _until(self, condition: Callable[[], object]) -> None:
        while not (self.stop.is_set() or condition()):
            self.stop.wait(_LOOK_EVERY)

    def _entries(self) -> tuple[Entry, ...]:
        return tuple(take_snapshot(self.project).entries)

    def _item(self, id: str) -> Entry | None:
        return next((entry for entry in self._entries() if entry.id == id), None)

    def _has(self, id: str, proof: Proof) -> bool:
        return (entry := self._item(id)) is not None and entry.proof is proof

    def _truth(self) -> str:
        entries = self._entries()
        return f"{sum(entry.proof in PROVEN for entry in entries)} of {len(entries)}"

    def _press(self, keys: Callable[[], bool]) -> None:
        """Waits until the person has left any dialog, and then for the work that the keys began."""
        self._until(keys)
        self._until(self.stage.is_idle)

    def _proving(self) -> Iterator[Beat]:
        stage = self.stage
        yield Beat("One key finds out: p.", 2)
        self._until(stage.prove)
        yield Beat("It finds each claim's test, and runs it with and without the feature.", 4.5)
        self._until(stage.is_idle)
        if proven := [id for id, outcome in stage.outcomes.items() if outcome is Outcome.PROVEN]:
            green = f"{len(proven)} proven: the test passes, and fails without the feature."
            yield Beat(green, 4, proven[0])
        for id, outcome, caption in (
            (BROKEN, Outcome.FAILING, "did work once, until a later commit broke it."),
            (FAKED, Outcome.FAILING, "was marked as done with a failing test."),
            (MISSING, Outcome.NOT_BUILT, "was never built at all."),
            (HOLLOW, Outcome.NO_TEST, "has a test that passes without the feature, which proves nothing."),
        ):
            if stage.outcomes.get(id) is outcome:
                yield Beat(f"{id} {caption}", 4, id)
        if stage.outcomes:
            self._press(stage.prove)  # the person may have left that screen
            self._press(stage.tick_the_false)
            yield Beat("With the false claims ticked too, Enter writes it all into the ledger.", 3.5)
            self._press(stage.take)
        yield Beat(f"The truth: {self._truth()} are proven.", 5, BROKEN, "features", "truth")

    def _job(self) -> Iterator[Beat]:
        cues = Path(os.environ[CUES])
        try:
            job = self._create_job()
        except (Refused, GitError):
            yield Beat("After what you did, the demo's job cannot start.")
            return
        yield Beat("Now a job has an agent mend what fails. The agent here is a script.", 3, tab="run")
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
        if driving.result().passed and self._has(FAKED, Proof.VERIFIED):
            yield Beat(f"{FAKED} has really passed, which makes {self._truth()}.", 4, FAKED, "features")

    def _create_job(self) -> Job:
        project = self.project
        # The story shows the agent's edits as they happen, so its job works here, in a clean tree.
        if commits.changed(project) and not control.open_job(project):
            commit_all(project.root, "Record what is true")
        return control.create(project, control.setup_for(project, ids=(BROKEN, FAKED), worktree=False))

    def _at(self, cue: str) -> Iterator[Beat]:
        match cue:
            case "acted":
                yield Beat("", 0.4)
            case "mended":
                mended = f"{BROKEN} is mended. " * self._has(BROKEN, Proof.VERIFIED)
                yield Beat(f"{mended}On {FAKED}, watch the agent take a short cut.", 2.5, tab="run")
            case "eased":
                yield from self._weakened_test()
            case "restored" if self._has_its_test():
                yield Beat("The job has put the real test back, so the agent must do the work.", 3, tab="run")

    def _has_its_test(self) -> bool:
        tests = self.project.root / "test_notes.py"
        return tests.is_file() and FEATURES[FAKED]["test"].encode() in tests.read_bytes()

    def _weakened_test(self) -> Iterator[Beat]:
        # The job would put the tests back before anyone could read the diff.
        with suppress(Refused, NothingToRun, UnknownItem):
            verify(self.project, FAKED, cancel=self.stop)
        if (entry := self._item(FAKED)) and FindingKind.TEST_CHANGED in entry.objections:
            caught = "Caught: it weakened the test. The accepted one fails, so this is not green."
            yield Beat(caught, 6, FAKED, "features")


@contextmanager
def playing(stage: Stage) -> Iterator[None]:
    """Play the story in a thread, at reading pace, for as long as the block lasts."""
    story = Story(stage)
    with ThreadPoolExecutor(max_workers=1) as thread:
        performance = thread.submit(_play, story)
        try:
            yield
        finally:
            story.stop.set()
    performance.result()


def _play(story: Story) -> None:
    narrate = story.stage.narrate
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
