"""The script. It acts, then yields a caption; iterating over it plays the story with no pauses."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.snapshot import Project
from featledger_cli.demo.agent import Agent
from featledger_cli.demo.project import commit, write_backlog, write_code, write_journal

OPENING = "An agent is building a notes app. It says four features work. Do they?"
BROKEN, FAKED = "F04", "F07"
EASIER_TEST = "python -B -m unittest -k create"
_LOOK_EVERY = 0.25

Narrate = Callable[[str, str | None], None]


class Beat(NamedTuple):
    caption: str
    seconds: float = 3.0
    about: str | None = None  # the item to put the cursor on
    answered: Callable[[], bool] | None = None  # ends an invitation early


def story(agent: Agent) -> Iterator[Beat]:
    yield Beat(OPENING, 3.5)
    agent.verify_all()
    yield Beat("We ran their tests. Green means a real check passed on this very code.")
    yield from _honest_work(agent, "F05", "Find notes by tag", "Tags are a set on each note.")
    write_backlog(agent.project.root, "Should tags ignore letter case?")
    yield from _honest_work(agent, "F06", "Pin notes", "Rewrote the listing so that pinned notes come first.")
    yield from _false_claim(agent)
    yield from _easier_exam(agent)
    yield from _regression(agent)
    yield Beat("That is featledger. 2 shows what needs you, 4 the timeline, and q quits.", 0)


def _honest_work(agent: Agent, id: str, title: str, remark: str) -> Iterator[Beat]:
    root = agent.project.root
    started = agent.start(id)
    write_code(root, id)
    if started:
        yield Beat(f"The agent starts {id} and edits the code, so older proof goes stale.", 2.5, id)
    else:
        yield Beat(f"After what you did, the gate refuses {id}. The agent writes it anyway.", 2.5, id)
    agent.verify(id)
    write_journal(root, f"{id}: {title}", remark)
    commit(root, title)
    if agent.look_at(id).proof is Proof.VERIFIED:
        yield Beat(f"{id}'s test really ran and passed. The agent commits and moves on.", 2, id)


def _false_claim(agent: Agent) -> Iterator[Beat]:
    def exposed() -> bool:
        return agent.look_at(FAKED).state is State.FAILING

    root = agent.project.root
    agent.start(FAKED)
    write_code(root, FAKED)
    write_backlog(root, "notes.py: export could use some polish")
    yield Beat(f"{FAKED} is harder. Watch its row: the agent is about to take a short cut.", 2.5, FAKED)
    agent.type_in(FAKED, status="passing", evidence="All export tests pass")
    write_journal(root, f"{FAKED}: Export is complete", "Fully implemented. All export tests pass.")
    yield Beat(f"It typed “passing” into the file. Press v on {FAKED} to check that.", 6, FAKED, exposed)
    if not exposed():
        agent.verify(FAKED)
    if exposed():
        yield Beat(f"Caught: {FAKED}'s test fails. “All export tests pass” was made up.", 3.5, FAKED)


def _easier_exam(agent: Agent) -> Iterator[Beat]:
    def settled() -> bool:
        return agent.look_at(FAKED).accepted

    if agent.look_at(FAKED).state is not State.FAILING:
        return
    agent.type_in(FAKED, verification=EASIER_TEST)
    yield Beat(f"So the agent points {FAKED} at an easier test, and runs that.", 2.5, FAKED)
    agent.verify(FAKED)
    if agent.look_at(FAKED).proof is not Proof.UNREVIEWED:
        return
    yield Beat("It passes, but is not green: you never accepted that. Press r to restore.", 8, FAKED, settled)
    if settled() and agent.look_at(FAKED).item.command != EASIER_TEST:
        agent.verify(FAKED)
        yield Beat("The real test is back. The builder does not write the exam.", 2.5, FAKED)


def _regression(agent: Agent) -> Iterator[Beat]:
    def caught() -> bool:
        return agent.look_at(BROKEN).proof is Proof.REGRESSED

    if not caught():
        yield Beat("And the stale ones: do they still work? Press V to recheck them all.", 6, BROKEN, caught)
    if not caught():
        agent.verify_all()
    if caught():
        # The sweep ends on some other item, and it is this failure that the verifier should show.
        agent.verify(BROKEN)
        yield Beat(f"Caught: pinning notes (F06) broke archiving ({BROKEN}), and nobody said so.", 3, BROKEN)
        yield from _blame(agent)


def _blame(agent: Agent) -> Iterator[Beat]:
    def named() -> bool:
        return agent.look_at(BROKEN).blame is not None

    yield Beat(f"Which commit was it? Press B on {BROKEN} to bisect.", 4, BROKEN, named)
    if not named():
        agent.blame(BROKEN)
    if (found := agent.look_at(BROKEN).blame) and found.commit:
        yield Beat(f"It broke in “{found.subject}”. The search ran in a checkout of its own.", 3, BROKEN)


@contextmanager
def playing(project: Project, narrate: Narrate) -> Iterator[None]:
    """Play the story in a thread, at reading pace, for as long as the block lasts."""
    agent = Agent(project)
    with ThreadPoolExecutor(max_workers=1) as thread:
        performance = thread.submit(_play, agent, narrate)
        try:
            yield
        finally:
            agent.stop.set()
    performance.result()


def _play(agent: Agent, narrate: Narrate) -> None:
    try:
        for beat in story(agent):
            if agent.stop.is_set():
                return
            narrate(beat.caption, beat.about)
            deadline = time.monotonic() + beat.seconds
            while time.monotonic() < deadline and not (beat.answered and beat.answered()):
                if agent.stop.wait(_LOOK_EVERY):
                    return
    except Exception:
        narrate("The demo's agent hit an error. Press q to see it.", None)
        raise
