"""Advice on items: their wording, their checks, and how they sit among the others. It changes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from featledger.curate.lint.advice import Advice, Fault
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
from featledger.store.choices import read_dismissed

_latest: Neighbours | None = None  # an editor asks about one snapshot at every key


def lint(project: Project, snapshot: Snapshot, *, with_dismissed: bool = False) -> list[Advice]:
    """Advice on every item, in file order. It may read the project's files and git's history."""
    silent = set() if with_dismissed or snapshot.store_problem else dismissed(project)
    neighbours, references = _neighbours(snapshot), References(project, snapshot)
    found: list[Advice] = []
    for entry in paced(snapshot.entries):
        if entry.state is not State.DEPRECATED:
            faults = chain(references.faults(entry), _faults(Wording.of(entry.item), neighbours, entry.key))
            found += _advise(entry, (fault for fault in faults if (entry.key, fault.rule) not in silent))
    return found


def lint_wording(wording: Wording, snapshot: Snapshot, key: str | None = None) -> list[Advice]:
    """Advice on a draft of the item `key`, or of a new one. It reads no file, so ignores dismissals."""
    if not (wording.title + wording.description + wording.command).strip():
        return []
    neighbours = _neighbours(snapshot)
    entry = snapshot.entries[neighbours.places[key]] if key in neighbours.places else None
    return _advise(entry, _faults(wording, neighbours, key))


def lint_drafts(wordings: Sequence[Wording], entries: Sequence[Entry]) -> Iterator[tuple[Wording, Fault]]:
    """The faults of planned items. Their tests are yet to be written, so steps will do for a check."""
    neighbours = Neighbours(entries)
    for wording in wordings:
        if not (wording.steps or wording.command):
            yield wording, Fault("no_check", "It has neither steps nor a command.", "Open the cart; see it")
        yield from ((wording, each) for each in _faults(wording, neighbours, None) if each.rule != "no_check")
    yield from repeats_among(wordings)


def dismissed(project: Project) -> set[tuple[str, str]]:
    """The dismissed lint findings, each as its item's key and its rule."""
    with project.store.reading() as db:
        return read_dismissed(db, project.name)


def wording_faults(wording: Wording) -> Iterator[Fault]:
    """The faults found by the rules that read English. They say nothing about another language."""
    about = words(f"{wording.title[:READ_CHARACTERS]}\n{wording.description[:READ_CHARACTERS]}")
    steps = [word for step in wording.steps for word in words(step[:READ_CHARACTERS])]
    if is_foreign(about) or is_foreign(steps):
        return
    if is_english(about) or (steps and is_english(about + steps)):
        yield from behaviour_faults(wording)
    if is_english(steps) or is_english(about + steps):
        yield from step_faults(wording)


def _faults(wording: Wording, neighbours: Neighbours, key: str | None) -> Iterator[Fault]:
    if wording.command and (reason := cannot_fail(wording.command)):
        example = (
            "curl --fail http://localhost:8000/cart" if "curl" in reason else "pytest tests/test_cart.py"
        )
        yield Fault("cannot_fail", f"It proves nothing: {reason}.", example)
    yield from wording_faults(wording)
    yield from neighbours.faults(wording, key)


def _neighbours(snapshot: Snapshot) -> Neighbours:
    global _latest
    known = _latest
    if known is None or known.entries is not snapshot.entries:
        known = _latest = Neighbours(snapshot.entries)
    return known


def _advise(entry: Entry | None, faults: Iterable[Fault]) -> list[Advice]:
    id, key = (entry.id, entry.key) if entry else ("", "")
    return [Advice(id, key, *fault) for fault in faults]
