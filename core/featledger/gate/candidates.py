"""Taking features that the code already has into the ledger, or turning them down."""

from collections.abc import Iterable, Sequence

from featledger.gate.edits import add_in
from featledger.gate.permissions import require_person
from featledger.gate.transaction import Draft, change, require_writable
from featledger.model.snapshot import Entry
from featledger.model.text import plural
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.store.choices import read_extracted, save_extracted


def adopt(project: Project, features: Sequence[tuple[Wording, Sequence[str]]]) -> list[Entry]:
    """Adds candidates, each given with its sources' keys, as accepted items that are not yet passing."""
    require_person("keep a candidate")
    keys: list[str] = []

    def apply(draft: Draft) -> None:
        keys[:] = [add_in(draft, wording, True, may_lack_command=True) for wording, _ in features]
        extracted = read_extracted(draft.reading.db, project.name)
        extracted.kept |= {key: list(sources) for key, (_, sources) in zip(keys, features, strict=True)}
        save_extracted(draft.reading.db, project.name, extracted)
        draft.label = f"keep {plural(len(keys), 'candidate')}"

    snapshot = change(project, apply)
    return [snapshot.find(key) for key in keys]


def turn_down(project: Project, sources: Iterable[str]) -> None:
    require_person("drop a candidate")
    require_writable(project)
    with project.store.writing() as db:
        extracted = read_extracted(db, project.name)
        extracted.dropped = sorted({*extracted.dropped, *sources})
        save_extracted(db, project.name, extracted)
