"""Runs every pass over a project, and gathers what they find."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from featledger.curate.folder import Folder
from featledger.curate.source import Sources
from featledger.curate.suite import Suite
from featledger.extract.candidate import Candidate
from featledger.extract.codebase import Codebase
from featledger.extract.comparing import Orphan, against_ledger
from featledger.extract.drafting.candidates import candidates_of
from featledger.extract.finds import Action, Command, Find, Model, Page, Route, Service, Todo
from featledger.extract.frameworks import rule_sets
from featledger.extract.identity import distinct
from featledger.extract.passes import services, todos
from featledger.extract.passes.behaviours import Behaviour, behaviours
from featledger.extract.unexplained import unexplained
from featledger.model.errors import UsageError
from featledger.model.text import plural
from featledger.snapshot import Project
from featledger.snapshot.settings import read_config

Progress = Callable[[int, int, str], None]  # steps done, steps in all, and the one that begins
Kind = TypeVar("Kind", bound=Find)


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
    """It writes nothing. Given a project, it compares what it finds with the ledger."""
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
        try:
            found += list(find(codebase))
        except Exception as error:  # one odd project must not cost the other passes' finds
            codebase.unparsed[f"rule set {name}"] = f"it failed: {type(error).__name__}: {error}"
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
