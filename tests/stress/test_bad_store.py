import multiprocessing
import shutil
import signal
import sqlite3
from contextlib import ExitStack, closing

import pytest

from featledger.gate.verification import verify
from featledger.store import database
from support import feature


@pytest.fixture
def project(repo):
    """F1 is verified, F2 would pass, and F3 was reworded outside."""
    repo.write("app.py", "pass\n")
    project = repo.begin(*(feature(id, command="test -f app.py") for id in ("F1", "F2", "F3")))
    verify(project, "F1")
    repo.edit("F3", description="A user can do thing F3, or not")
    return project


def sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(statement)

    return damage


def overwrite(start, end=None):
    def damage(path):
        data = bytearray(path.read_bytes())
        data[start:end] = b"\xa5" * len(data[start:end])
        path.write_bytes(data)

    return damage


CORRUPTION = [
    pytest.param(overwrite(0, 100), id="header"),
    pytest.param(overwrite(4096), id="pages"),
    pytest.param(sql("UPDATE branches SET memory = substr(memory, 1, 20)"), id="cut marks"),
    pytest.param(sql("UPDATE accepted SET body = '{oops'"), id="cut wording"),
    pytest.param(sql("UPDATE branches SET data = substr(data, 1, 20)"), id="cut ledger copy"),
]
DAMAGE = [
    pytest.param(sql("UPDATE branches SET memory = '{}'"), "delete it", id="misshapen marks"),
    pytest.param(sql("UPDATE accepted SET body = '{\"a\": 1}'"), "delete it", id="misshapen wording"),
    pytest.param(sql("UPDATE branches SET memory = CAST(x'ff' AS TEXT)"), "delete it", id="not text"),
    pytest.param(sql("DROP TABLE runs"), "delete it", id="lost table"),
    pytest.param(sql("PRAGMA user_version = 999"), "newer featledger", id="newer"),
    pytest.param(sql("UPDATE runs SET verdict = 'later'"), "newer featledger", id="new value"),
    pytest.param(
        sql("UPDATE branches SET memory = json_set(memory, '$.later', 1)"), "newer featledger", id="new field"
    ),
]


@pytest.mark.parametrize(("damage", "words"), DAMAGE)
@pytest.mark.slow
def test_an_unusable_store_is_named_and_the_ledger_can_still_be_read(repo, project, cli, damage, words):
    damage(project.store.path)
    repo.edit("F3", description="A user can do thing F3, or else")  # so that our copy of the ledger is read
    before = project.ledger.read_bytes()

    for args in (["start", "F2"], ["verify", "F2"]):
        done = cli(*args, "--json")
        assert (done.code, done.json["error"]["code"]) == (4, "store")
        assert words in done.err and str(project.store.path) in done.err
    status = cli("status", "--json")
    assert status.code == 0 and words in status.json["findings"][0]["message"]
    assert [item["proof"] for item in cli("list", "--json").json] == ["claimed", "none", "none"]
    assert cli("next", "--json").json["id"] == "F2"
    assert project.ledger.read_bytes() == before

    project.store.path.unlink()
    assert cli("start", "F2", "--json").code == 0


@pytest.mark.parametrize("damage", CORRUPTION)
@pytest.mark.slow
def test_a_corrupt_store_is_set_aside_unless_read_only(repo, project, cli, damage):
    damage(project.store.path)
    repo.edit("F3", description="A user can do thing F3, or else")
    damaged = project.store.path.read_bytes()

    assert "is corrupt" in cli("status", "--read-only", "--json").json["findings"][0]["message"]
    assert project.store.path.read_bytes() == damaged

    assert [cli("status").code, cli("start", "F2").code] == [0, 0]
    assert [path.read_bytes() for path in project.store.folder.glob("corrupt-*.db")] == [damaged]
    assert "created again" in cli("review").out


def test_show_works_without_the_store(project, cli):
    overwrite(0, 100)(project.store.path)
    assert cli("show", "F1", "--json").json.get("proof") == "claimed"


def test_a_newer_store_is_left_untouched(project, cli):
    sql("PRAGMA user_version = 999")(project.store.path)
    before = project.store.path.read_bytes()

    assert [cli(*args).code for args in (["status"], ["start", "F2"], ["verify", "F2"])] == [0, 4, 4]
    assert project.store.path.read_bytes() == before


def test_a_store_that_a_newer_version_creates_while_we_wait_is_not_downgraded(repo, cli):
    store = repo.begin(feature("F1")).store
    lock = database._lock

    def overtaken(db, wait):
        sql("PRAGMA user_version = 999")(store.path)
        lock(db, wait)

    done = cli("start", "F1", prepare=lambda: setattr(database, "_lock", overtaken))

    assert done.code == 4 and "newer featledger" in done.err
    with closing(sqlite3.connect(store.path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (999,)


@pytest.mark.parametrize(("mode", "proof"), [("NORMAL", "verified"), ("EXCLUSIVE", "claimed")])
def test_a_locked_store(project, cli, fork, monkeypatch, mode, proof):
    monkeypatch.setattr(database, "LOCK_PATIENCE_SECONDS", 0.05)
    before = project.ledger.read_bytes()

    def hold():
        db = sqlite3.connect(project.store.path, isolation_level=None)
        db.executescript(f"PRAGMA locking_mode = {mode}; BEGIN IMMEDIATE; DELETE FROM choices")
        held.set()
        signal.pause()

    # A connection must not cross a fork, so the holder is a process of its own.
    held = multiprocessing.get_context("fork").Event()
    holder = fork(hold)
    assert held.wait(60)

    for args in (["start", "F2"], ["verify", "F2"]):
        done = cli(*args)
        assert done.code == 4 and "is locked by another program" in done.err
    assert cli("list", "--json").json[0]["proof"] == proof
    assert project.ledger.read_bytes() == before
    holder.end()
    assert cli("start", "F2").code == 0


def test_a_deleted_store_starts_again_with_claims(project, cli):
    shutil.rmtree(project.store.folder)
    assert cli("list", "--json").json[0]["proof"] == "claimed"
    assert cli("verify", "F1").code == 0
    assert cli("list", "--json").json[0]["proof"] == "verified"


def test_a_store_deleted_during_a_run(repo, launch, pause):
    check = pause()
    project = repo.begin(feature("F1", command=check.command))

    verifying = launch("verify", "F1")
    with check:
        shutil.rmtree(project.store.folder)

    done = verifying()
    assert done.code == 4 and "deleted during the run" in done.err
    assert repo.item("F1")["status"] == "not_started"


def test_a_pass_from_a_deleted_store_is_not_given_to_another_run(repo, launch, pause):
    good, bad = pause("good"), pause("bad")
    project = repo.begin(
        feature("F1", command=good.command), feature("F2", "passing", f"{bad.command} && test -f gone.py")
    )

    first = launch("verify", "F1")
    with ExitStack() as second_waits:
        with good:
            shutil.rmtree(project.store.folder)
            launch("verify", "F2", "--timeout", "60")
            second_waits.enter_context(bad)
        first()
        assert repo.snapshot().find("F2").proof == "claimed"
