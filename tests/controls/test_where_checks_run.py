"""An item's cwd, a sub-project's folder, and the `env` and `setup` settings."""

import json
import sqlite3
from contextlib import closing

import pytest

from featledger.blame.search import blame
from featledger.gate.dry_run import try_command
from featledger.gate.review import restore
from featledger.gate.verification import verify
from featledger.model.config import Config
from featledger.model.items import digest
from featledger.project import open_project
from featledger.store.cwd_migration import rehash_items_with_cwd
from featledger.testsuites.folder import check_folder
from support import LEDGER, feature

HERE = "test -f here.txt"


def result(project, id="A"):
    return verify(project, id).results[0]


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"command": HERE, "cwd": "web"}, "pass"),
        ({"command": HERE, "workingDirectory": "./web/"}, "pass"),
        ({"command": {"command": HERE, "dir": "web"}}, "pass"),
        ({"command": [{"command": HERE, "cwd": "web"}, {"command": "test -d web"}]}, "pass"),
        ({"command": f"cd web && {HERE}", "cwd": "web"}, "pass"),
        ({"command": f"test -f {LEDGER}", "cwd": "web"}, "fail"),
        ({"command": HERE, "cwd": ".."}, "error"),
        ({"command": HERE, "cwd": "outside"}, "error"),
        ({"command": HERE, "cwd": "gone"}, "error"),
    ],
)
def test_an_items_cwd_is_honoured_inside_the_project(repo, fields, verdict):
    repo.write("web/here.txt", "")
    (repo.root / "outside").symlink_to(repo.root.parent)
    assert result(repo.begin(feature("A", **fields))).verdict == verdict


@pytest.mark.parametrize("command", [HERE, "grep -q a here.txt", "sh run.sh", "./run.sh"])
def test_a_check_meant_for_a_subfolder_is_an_error_and_writes_nothing(repo, command):
    repo.write("web/here.txt", "a")
    repo.write("web/run.sh", "")
    project = repo.begin(feature("A", command=command, passes=True))
    before = (repo.root / LEDGER).read_bytes()
    assert result(project).verdict == "error"
    assert '"cwd" to "web"' in repo.snapshot().find("A").last_run.reason
    assert (repo.root / LEDGER).read_bytes() == before


def test_a_file_that_moved_to_a_subfolder_is_a_failure(repo):
    here = repo.write("here.txt", "")
    project = repo.begin(feature("A", command=HERE))
    here.unlink()
    repo.write("web/here.txt", "")
    assert result(project).verdict == "fail"


def test_an_edit_of_cwd_waits_for_review_and_can_be_restored(repo):
    project = repo.begin(feature("A", command=HERE))
    repo.snapshot()
    repo.edit("A", cwd="web")
    (review,) = repo.snapshot().reviews
    assert [(change.field, change.new) for change in review.changes] == [("cwd", "web")]
    restore(project, [review])
    assert "cwd" not in repo.item("A")


def test_an_approval_and_a_proof_from_before_cwd_counted_are_carried_over(repo):
    repo.write("web/here.txt", "")
    project = repo.begin(feature("A", command=HERE, cwd="web"))
    verify(project, "A")
    item = repo.snapshot().find("A").item
    with closing(sqlite3.connect(project.store.path, isolation_level=None)) as db:
        hashes = digest(item.title, item.description, HERE), item.spec_hash
        db.execute("UPDATE accepted SET exam = ? WHERE exam = ?", hashes)
        db.execute("UPDATE runs SET exam = ? WHERE exam = ?", hashes)
        rehash_items_with_cwd(db)
    assert repo.snapshot().find("A").proof == "verified"


def test_a_sub_projects_check_runs_from_the_folder_that_it_is_written_for(repo):
    for name in ("apps/web/package.json", "apps/web/tests/a.py", "apps/web/run.sh", "run.sh", "tools/x.sh"):
        repo.write(name, "")
    repo.write("Makefile", "")
    repo.write(f"apps/web/{LEDGER}", json.dumps([feature("A", command="test -f tests/a.py")]))
    repo.commit()
    home = repo.root / "apps/web"
    (home / "run.sh").unlink()
    assert result(open_project(home)).verdict == "pass"
    for command in ("npm test", "pytest tests/a.py::test_a", "pytest", "./run.sh"):
        assert check_folder(repo.root, home, command, "") == home, command
    for command in ("pytest apps/web/tests", "cd apps/web && npm test", "tools/x.sh", "make test"):
        assert check_folder(repo.root, home, command, "") == repo.root, command


@pytest.mark.slow
def test_env_reaches_every_check_and_setup_every_scratch_checkout(repo):
    settings = 'check = "test $PORT = 81"\nsetup = "echo $PORT > port"\n[env]\nPORT = 81\n'
    repo.write(".featledger.toml", settings)
    repo.write(".gitignore", "port\n")
    app = repo.write("app.txt", "")
    project = repo.begin(feature("A", command="grep -qx $PORT port && test -f app.txt"))
    assert try_command(project, "test $PORT = 81").verdict == "pass"
    assert (result(project).verdict, (repo.root / "port").exists()) == ("fail", False)
    app.unlink()
    broke = repo.commit()
    assert blame(project, "A").commit == broke


def test_env_and_setup_are_reviewed_and_leave_other_configs_hashes_alone(repo):
    assert Config(check="make").spec_hash == digest("config", "make")
    config = repo.write(".featledger.toml", '[env]\nMODE = "real"\n')
    project = repo.begin(feature("A", command=HERE))
    repo.snapshot()
    config.write_text('setup = "make"\n[env]\nMODE = "fake"\n')
    (review,) = repo.snapshot().reviews
    assert [change.field for change in review.changes] == ["env", "setup"]
    restore(project, [review])
    assert project.read_config() == Config(env={"MODE": "real"})
