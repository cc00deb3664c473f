"""Waving a lint finding away for good."""

import time
from contextlib import suppress

from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change
from featledger.model.errors import StoreError
from featledger.project import Project
from featledger.store.choices import save_dismissed, save_looked


def dismiss(project: Project, key: str, rule: str) -> None:
    """The rule stays silent on this item, however it is reworded."""
    require_person("dismiss a lint finding")

    def apply(draft: Draft) -> None:
        save_dismissed(draft.reading.db, project.name, draft.snapshot.find(key).key, rule)

    change(project, apply)


def mark_looked(project: Project) -> None:
    """Never waits or fails: the workbench calls it on its way out."""
    if not project.read_only:
        with suppress(StoreError), project.store.writing(wait=False) as db:
            save_looked(db, project.name, time.time())
