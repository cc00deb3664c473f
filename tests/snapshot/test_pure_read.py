from contextlib import ExitStack, contextmanager

from featledger.snapshot.build import read_snapshot, take_snapshot
from featledger.store.database import Store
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


def test_the_half_done_write_of_the_next_in_line_for_the_lock_is_not_shown(repo, monkeypatch):
    project = repo.begin(feature("A", False), feature("B", False))
    repo.edit("A", passes=True)
    writing = Store.writing

    @contextmanager
    def followed_by_another(store, wait):
        with writing(store, wait) as db:
            yield db
        uncommitted.enter_context(writing(store))
        repo.edit("B", passes=True)

    monkeypatch.setattr(Store, "writing", followed_by_another)
    with ExitStack() as uncommitted:
        assert [entry.flipped for entry in take_snapshot(project).entries] == [True, False]
