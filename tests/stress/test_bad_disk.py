import os
import pwd
import resource
import shutil
import tempfile
from functools import partial
from pathlib import Path

import pytest

from featledger.gate import checks
from featledger.gate.transitions import start
from featledger_cli.main import main
from support import LEDGER, Repo, feature

NOBODY = pwd.getpwnam("nobody")
CHANGES = [["start", "F2"], ["verify", "F2"]]


@pytest.fixture
def repo():
    """Not under pytest's folder, which only its owner may enter."""
    folder = Path(tempfile.mkdtemp(dir="/tmp")).resolve()
    folder.chmod(0o755)
    yield Repo(folder / "shop")
    for path in folder.rglob("*"):
        path.chmod(0o755)
    shutil.rmtree(folder)


@pytest.fixture
def project(repo, monkeypatch):
    """F1 is verified and F2 would pass. The ledger is larger than a small write to the store."""
    repo.write("app.py", "pass\n")
    items = [feature(id, command="test -f app.py") for id in ("F1", "F2")]
    project = repo.begin(*items, feature("F3", padding="x" * 80_000))
    # This also does the late imports, which a child without our rights may be unable to read.
    assert main(["verify", "F1", "--ledger", str(project.ledger), "--json"]) == 0
    repo.commit()
    repo.snapshot()
    monkeypatch.setenv("HOME", str(repo.root.parent))
    monkeypatch.delenv("XDG_CONFIG_HOME")
    return project


def room_for(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def give_away(repo):
    if os.geteuid() == 0:
        for path in [repo.root, *repo.root.rglob("*")]:
            os.chown(path, NOBODY.pw_uid, NOBODY.pw_gid)


def as_ordinary_user():
    """Permission bits do not stop root."""
    if os.geteuid() != 0:
        return
    run_check = checks.run_check

    def run_as_root(*args, **options):
        # The runner starts this interpreter, which may lie in root's home.
        os.seteuid(0)
        try:
            return run_check(*args, **options)
        finally:
            os.seteuid(NOBODY.pw_uid)

    checks.run_check = run_as_root
    os.setegid(NOBODY.pw_gid)
    os.seteuid(NOBODY.pw_uid)


def assert_nothing_came_of(done, words, repo):
    assert done.code == 4 and words in done.json["error"]["message"], done
    assert "F2 pass" not in done.err
    assert repo.git("-c", f"safe.directory={repo.root}", "status", "--porcelain") == ""


@pytest.mark.parametrize("args", CHANGES, ids=lambda args: args[0])
@pytest.mark.parametrize(
    ("room", "words"),
    [(0, "the disk may be full"), (60_000, "The file is unchanged"), (82_000, "the disk may be full")],
    ids=["for nothing", "not for the ledger", "for the ledger but not the store"],
)
@pytest.mark.slow
def test_a_full_disk(repo, project, cli, args, room, words):
    assert_nothing_came_of(cli(*args, "--json", prepare=room_for(room)), words, repo)

    assert cli("status", "--json", prepare=room_for(room)).json["total"] == 3
    assert [entry.proof for entry in repo.snapshot().entries] == ["verified", "none", "none"]
    assert cli(*args, "--json").code == 0


def test_a_change_that_cannot_be_taken_back_is_owned_up_to(repo, project, cli):
    # The new status word is shorter, so the new ledger fits and the old one does not.
    done = cli("claim", "F3", "--note", "Saw it", prepare=room_for(project.ledger.stat().st_size - 1))

    assert done.code == 4 and f"The change is in {LEDGER}" in done.err
    assert repo.item("F3")["status"] == "passing"


@pytest.mark.parametrize("args", CHANGES, ids=lambda args: args[0])
@pytest.mark.parametrize("name", [".", LEDGER])
@pytest.mark.slow
def test_a_read_only_folder_or_ledger(repo, project, cli, name, args):
    give_away(repo)
    path = repo.root / name
    path.chmod(path.stat().st_mode & ~0o222)
    user = partial(cli, prepare=as_ordinary_user)

    assert_nothing_came_of(user(*args, "--json"), "Permission denied. The file is unchanged.", repo)
    assert [item["proof"] for item in user("list", "--json").json] == ["verified", "none", "none"]


@pytest.mark.parametrize("with_store", [True, False])
def test_a_read_only_git_folder(repo, project, cli, with_store):
    if not with_store:
        shutil.rmtree(project.store.folder)
    give_away(repo)
    for path in [repo.root / ".git", *repo.root.glob(".git/**/*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    user = partial(cli, prepare=as_ordinary_user)
    words = "read-only" if with_store else "Cannot create the store"

    for args in CHANGES:
        assert_nothing_came_of(user(*args, "--json"), words, repo)
    assert words in user("status", "--json").json["findings"][0]["message"]
    assert [item["proof"] for item in user("list", "--json").json] == ["claimed", "none", "none"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write a file of another owner")
def test_a_write_by_root_keeps_the_owner(repo, project):
    os.chown(project.ledger, NOBODY.pw_uid, NOBODY.pw_gid)
    start(project, "F2")
    assert repo.item("F2")["status"] == "in_progress"
    assert project.ledger.owner() == "nobody"
