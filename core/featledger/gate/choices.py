"""Saving a person's standing choices: dismissed lint findings, agents' rights, and when they last looked."""

import time
from collections.abc import Iterable
from contextlib import suppress

from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change, require_writable
from featledger.model.errors import StoreError
from featledger.model.jobs import Right
from featledger.project import Project
from featledger.store.choices import EVERY_ITEM, save_dismissed, save_looked, save_rights


def dismiss(project: Project, key: str, rule: str) -> None:
    """Silences a lint rule on one item, however the item is reworded later."""
    require_person("dismiss a lint finding")

    def apply(draft: Draft) -> None:
        save_dismissed(draft.reading.db, project.name, draft.snapshot.find(key).key, rule)

    change(project, apply)


def dismiss_rule(project: Project, rule: str) -> None:
    """Silences a lint rule on every item, those yet to be written too."""
    require_person("dismiss a lint rule")
    change(project, lambda draft: save_dismissed(draft.reading.db, project.name, EVERY_ITEM, rule))


def allow_rights(project: Project, rights: Iterable[Right]) -> None:
    """Remembers that the agents of this project's jobs may do this much."""
    require_person("allow an agent's rights")
    require_writable(project)
    with project.store.writing() as db:
        save_rights(db, rights)


def record_look(project: Project) -> None:
    """Saves when the person last looked. It never waits or fails, since the workbench calls it on exit."""
    if not project.read_only:
        with suppress(StoreError), project.store.writing(wait=False) as db:
            save_looked(db, project.name, time.time())
