"""Waving a lint finding away for good."""

from featledger.gate.draft import Draft, change
from featledger.gate.person import require_person
from featledger.snapshot.project import Project
from featledger.store.choices import save_dismissed


def dismiss(project: Project, key: str, rule: str) -> None:
    """The rule stays silent on this item, however it is reworded."""
    require_person("dismiss a lint finding")

    def apply(draft: Draft) -> None:
        save_dismissed(draft.reading.db, project.name, draft.snapshot.find(key).key, rule)

    change(project, apply)
