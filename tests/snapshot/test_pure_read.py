from featledger.snapshot.build import read_snapshot, take_snapshot
from support import feature


def read(project):
    return read_snapshot(project, project.read_config(), "")


def stored(project):
    with project.store.reading() as db:
        return list(db.iterdump())


def test_reading_creates_no_store(repo):
    repo.write_ledger(feature("A", "passing"))
    project = repo.open()
    assert [entry.proof for entry in read(project).entries] == ["claimed"]
    assert not project.store.path.exists()


def test_reading_shows_an_outside_edit_that_only_taking_saves(repo):
    project = repo.begin(feature("A"))
    take_snapshot(project)
    before = stored(project)
    repo.write_ledger(feature("A", "passing"))
    shown = read(project)
    assert (shown.entries[0].flipped, stored(project)) == (True, before)
    assert take_snapshot(project).findings == shown.findings
    assert stored(project) != before
