"""Advice on items: their wording, their checks, and how they sit among the others. It changes nothing."""

from collections.abc import Iterable, Iterator

from featledger.curate.lint.advice import RULES, Advice, Fault
from featledger.model.items import State
from featledger.model.view import Entry, Snapshot
from featledger.model.wording import Wording
from featledger.runner import cannot_fail
from featledger.snapshot import Project
from featledger.store.choices import read_dismissed

__all__ = ["RULES", "Advice", "dismissed", "lint", "lint_wording"]


def lint(project: Project, snapshot: Snapshot, *, with_dismissed: bool = False) -> list[Advice]:
    """In file order. It may read the project's files and git's history."""
    silent = set() if with_dismissed else dismissed(project)
    return [
        advice
        for entry in snapshot.entries
        if entry.state is not State.DEPRECATED
        for advice in _advise(entry, _faults(Wording.of(entry.item)))
        if (advice.key, advice.rule) not in silent
    ]


def lint_wording(wording: Wording, snapshot: Snapshot, key: str | None = None) -> list[Advice]:
    """For a draft of the item `key`, or of a new one. It reads no file, so dismissals do not count."""
    return _advise(next((e for e in snapshot.entries if e.key == key), None), _faults(wording))


def dismissed(project: Project) -> set[tuple[str, str]]:
    """Pairs of an item's key and a rule."""
    with project.store.reading() as db:
        return read_dismissed(db, project.name)


def _faults(wording: Wording) -> Iterator[Fault]:
    if wording.command and (reason := cannot_fail(wording.command)):
        example = "curl --fail http://localhost:8000/cart" if "curl" in reason else "pytest tests/test_cart.py"
        yield Fault("cannot_fail", f"It proves nothing: {reason}.", example)


def _advise(entry: Entry | None, faults: Iterable[Fault]) -> list[Advice]:
    id, key = (entry.id, entry.key) if entry else ("", "")
    return [Advice(id, key, *fault) for fault in faults]
