"""Runs every pass over a project, and gathers what they find."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from featledger.config.loader import read_config
from featledger.extract.candidate import Candidate
from featledger.extract.codebase import Codebase
from featledger.extract.comparison import Orphan, against_ledger
from featledger.extract.drafts.candidates import candidates_of
from featledger.extract.faults import finds_of
from featledger.extract.finds import Action, Command, Entrance, Find, Model, Page, Route, Service, Todo
from featledger.extract.frameworks import rule_sets
from featledger.extract.identity import distinct
from featledger.extract.passes import services, todos
from featledger.extract.passes.behaviours import Behaviour, behaviours
from featledger.model.errors import UsageError
from featledger.model.text import plural
from featledger.model.words import words_of
from featledger.project import Project
from featledger.source.folder import Folder
from featledger.source.trees import Sources
from featledger.testsuites.suite import Suite

Progress = Callable[[int, int, str], None]  # steps done, steps in all, and the one that begins
Kind = TypeVar("Kind", bound=Find)
_BOOKKEEPING = words_of("schema migrations alembic version ar internal metadata prisma drizzle")


@dataclass(frozen=True, slots=True)
class Inventory:
    root: Path
    routes: tuple[Route, ...]
    pages: tuple[Page, ...]
    actions: tuple[Action, ...]
    commands: tuple[Command, ...]
    models: tuple[Model, ...]
    services: tuple[Service, ...]
    tests: tuple[Behaviour, ...]
    todos: tuple[Todo, ...]
    candidates: tuple[Candidate, ...]  # best first; beside a ledger, only the new ones
    known: int  # how many more were kept, dropped or are in the ledger anyway
    untested: tuple[Candidate, ...]  # the negative space, whether or not they are new
    unexplained_tables: tuple[Model, ...]
    orphans: tuple[Orphan, ...]
    unparsed: dict[str, str]  # by file or rule set, why it was not fully read

    @property
    def summary(self) -> str:
        """How many finds of each kind; empty if there are none."""
        kinds: dict[str, Sized] = {
            "route": self.routes,
            "page": self.pages,
            "server action": self.actions,
            "command": self.commands,
            "table": self.models,
            "service": self.services,
            "test": self.tests,
            "TODO": self.todos,
        }
        return ", ".join(plural(len(finds), kind) for kind, finds in kinds.items() if finds)


def extract(where: Path | Project, progress: Progress | None = None) -> Inventory:
    """Finds the features in the code, and compares them with the ledger if given a project. Read-only."""
    if isinstance(where, Project):
        folder = Folder(where.root, where.repository is not None)
    elif where.is_dir():
        folder = Folder.around(where)
    else:
        raise UsageError(f"{where} is not a folder.")
    codebase = Codebase(Sources(folder, read_config(folder.root)))
    ledger = where.ledger if isinstance(where, Project) else None
    passes = rule_sets()
    passes |= {"services": services.find, "comments": partial(todos.find, ledger=ledger)}
    report, total = progress or (lambda *_: None), len(passes) + 2
    found: list[Find] = []
    for done, (name, find) in enumerate(passes.items()):
        report(done, total, name)
        found += finds_of(name, find, codebase)
    report(total - 2, total, "tests")
    suite = Suite(codebase.sources)
    finds = distinct([*found, *behaviours(codebase, suite)])
    report(total - 1, total, "candidates")
    every = candidates_of(finds, suite)
    new, orphans = (
        against_ledger(where, every, finds, codebase) if isinstance(where, Project) else (every, [])
    )
    report(total, total, "done")
    return Inventory(
        root=folder.root,
        routes=_only(Route, finds),
        pages=_only(Page, finds),
        actions=_only(Action, finds),
        commands=_only(Command, finds),
        models=_only(Model, finds),
        services=_only(Service, finds),
        tests=_only(Behaviour, finds),
        todos=_only(Todo, finds),
        candidates=tuple(new),
        known=len(every) - len(new),
        untested=tuple(each for each in every if not each.tested),
        unexplained_tables=tuple(unexplained(finds)),
        orphans=tuple(orphans),
        unparsed=dict(codebase.unparsed),
    )


def _only(kind: type[Kind], finds: Sequence[Find]) -> tuple[Kind, ...]:
    return tuple(find for find in finds if isinstance(find, kind))


def unexplained(finds: Sequence[Find]) -> list[Model]:
    names: set[str] = set()
    for find in finds:
        if isinstance(find, Entrance | Service):
            names.update(find.uses, [find.name if isinstance(find, Service) else find.handler])
        if isinstance(find, Route | Page | Command):
            names.add(find.words if isinstance(find, Command) else find.path)
    # By word, the names that have it. A table of two words needs both in one name.
    holders: dict[str, set[str]] = {}
    for name in names:
        for word in words_of(name):
            holders.setdefault(word, set()).add(name)

    def is_named(text: str) -> bool:
        words = words_of(text)
        return words <= _BOOKKEEPING or bool(set.intersection(*(holders.get(word, set()) for word in words)))

    return [
        find
        for find in finds
        if isinstance(find, Model) and not (is_named(find.name) or is_named(find.table or find.name))
    ]
