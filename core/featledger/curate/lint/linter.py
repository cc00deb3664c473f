"""Advice on items: their wording, their checks, and how they sit among the others. It changes nothing."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from featledger.curate.lint.advice import SPOILING_PROOF, Advice, Fault
from featledger.curate.lint.audience import serves_programmers
from featledger.curate.lint.behaviour import behaviour_faults
from featledger.curate.lint.english import READ_CHARACTERS, is_english, is_foreign, words
from featledger.curate.lint.neighbours import Neighbours, repeats_among
from featledger.curate.lint.references import References
from featledger.curate.lint.steps import step_faults
from featledger.model.items import State
from featledger.model.pacing import paced
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.shell.infallible import cannot_fail
from featledger.store.choices import EVERY_ITEM, read_dismissed

_LEAST_WIDESPREAD = 5  # fewer findings are quickly read one by one
_latest: Neighbours | None = None  # an editor asks about one snapshot at every key


def lint(
    project: Project, snapshot: Snapshot, *, with_dismissed: bool = False, with_finished: bool = False
) -> list[Advice]:
    """Advice in file order. It may read the project's files and git's history.

    Rewording a passing item helps no agent, so by default it is told only what spoils its proof.
    """
    silent = set() if with_dismissed or snapshot.store_problem else dismissed(project)
    neighbours, references = _neighbours(snapshot), References(project, snapshot)
    for_programmers = serves_programmers(neighbours.wordings, project.root)
    found: list[Advice] = []
    live = judged = 0
    for entry, wording in paced(list(zip(snapshot.entries, neighbours.wordings, strict=True))):
        if entry.state is State.DEPRECATED:
            continue
        live += 1
        faults = chain(references.faults(entry), _check_faults(wording))
        if with_finished or entry.state is not State.PASSING:
            judged += 1
            faults = chain(
                faults, wording_faults(wording, for_programmers), neighbours.faults(wording, entry.key)
            )
        found += (each for each in _advise(entry, faults) if not is_dismissed(each, silent))
    habits = {
        rule
        for rule, count in Counter(each.rule for each in found).items()
        if count >= _LEAST_WIDESPREAD and 2 * count > (live if rule in SPOILING_PROOF else judged)
    }
    return [replace(each, widespread=each.rule in habits and not each.fix) for each in found]


def lint_wording(
    wording: Wording, snapshot: Snapshot, key: str | None = None, root: Path | None = None
) -> list[Advice]:
    """Advice on a draft of the item `key`, or of a new one. It ignores dismissals."""
    if not (wording.title + wording.description + wording.command).strip():
        return []
    neighbours = _neighbours(snapshot)
    entry = snapshot.entries[neighbours.places[key]] if key in neighbours.places else None
    return _advise(entry, _faults(wording, neighbours, key, serves_programmers(neighbours.wordings, root)))


def lint_drafts(wordings: Sequence[Wording], entries: Sequence[Entry]) -> Iterator[tuple[Wording, Fault]]:
    """The faults of planned items. Their tests are yet to be written, so steps will do for a check."""
    neighbours = Neighbours(entries)
    for_programmers = serves_programmers([*wordings, *neighbours.wordings])
    for wording in wordings:
        if not (wording.steps or wording.command):
            yield wording, Fault("no_check", "It has neither steps nor a command.", "Open the cart; see it")
        faults = _faults(wording, neighbours, None, for_programmers)
        yield from ((wording, each) for each in faults if each.rule != "no_check")
    yield from repeats_among(wordings)


def is_dismissed(advice: Advice, silent: Container[tuple[str, str]]) -> bool:
    return (advice.key, advice.rule) in silent or (EVERY_ITEM, advice.rule) in silent


def dismissed(project: Project) -> set[tuple[str, str]]:
    """The dismissed lint findings, each as its item's key and its rule."""
    with project.store.reading() as db:
        return read_dismissed(db, project.name)


def wording_faults(wording: Wording, for_programmers: bool = False) -> Iterator[Fault]:
    """The faults found by the rules that read English. They say nothing about another language."""
    about = words(f"{wording.title[:READ_CHARACTERS]}\n{wording.description[:READ_CHARACTERS]}")
    steps = [word for step in wording.steps for word in words(step[:READ_CHARACTERS])]
    if is_foreign(about) or is_foreign(steps):
        return
    if is_english(about) or (steps and is_english(about + steps)):
        yield from behaviour_faults(wording, for_programmers)
    if is_english(steps) or is_english(about + steps):
        yield from step_faults(wording)


def _faults(
    wording: Wording, neighbours: Neighbours, key: str | None, for_programmers: bool
) -> Iterator[Fault]:
    yield from _check_faults(wording)
    yield from wording_faults(wording, for_programmers)
    yield from neighbours.faults(wording, key)


def _check_faults(wording: Wording) -> Iterator[Fault]:
    if wording.command and (reason := cannot_fail(wording.command)):
        example = (
            "curl --fail http://localhost:8000/cart" if "curl" in reason else "pytest tests/test_cart.py"
        )
        yield Fault("cannot_fail", f"It proves nothing: {reason}.", example)


def _neighbours(snapshot: Snapshot) -> Neighbours:
    global _latest
    known = _latest
    if known is None or known.entries is not snapshot.entries:
        known = _latest = Neighbours(snapshot.entries)
    return known


def _advise(entry: Entry | None, faults: Iterable[Fault]) -> list[Advice]:
    id, key = (entry.id, entry.key) if entry else ("", "")
    return [Advice(id, key, *fault) for fault in faults]
