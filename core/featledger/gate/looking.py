"""Remembering when a person last looked, so that the next opening can say what happened since."""

import time
from contextlib import suppress

from featledger.model.errors import StoreError
from featledger.snapshot.project import Project
from featledger.store.choices import save_looked


def mark_looked(project: Project) -> None:
    """Never waits or fails: the workbench calls it on its way out."""
    if not project.read_only:
        with suppress(StoreError), project.store.writing(wait=False) as db:
            save_looked(db, project.name, time.time())
