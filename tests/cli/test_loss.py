"""No flag or verb costs a person a file, a field or a store without a word."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from featledger import api
from featledger.store import database
from support import LEDGER, feature

SECRET = "Zq7" + "xW2mKp9Lr4Tv"


@pytest.fixture
def project(repo):
    repo.write(".featledger.toml", "timeout = 99\n")
    return repo.begin(feature("A", command="test -d .git"), feature("B"))


def everything(repo):
    return {path: (path.stat().st_mtime_ns, path.stat().st_mode) for path in repo.root.rglob("*")}


@pytest.mark.parametrize("flag", [["report", "--output"], ["verify", "A", "--junit"]])
@pytest.mark.parametrize(
    "text",
    ["def test_cart(): ...\n", "# Shop: 1 of 2 passing\n", "<!doctype html>\n", '<testsuites name="pytest">'],
)
def test_only_our_own_reports_are_overwritten(repo, project, cli, flag, text):
    theirs = repo.write("theirs", text)
    assert cli(*flag, "theirs").code == 4
    assert theirs.read_text() == text


def test_our_own_reports_are_overwritten(project, cli):
    for words in (
        ["report", "--output", "r.md"],
        ["report", "--output", "r.html"],
        ["verify", "A", "--junit", "r"],
    ):
        assert [cli(*words).code, cli(*words).code] == [0, 0]


@pytest.mark.slow
def test_read_only_leaves_no_trace(repo, project, cli):
    def read():
        before = everything(repo)
        for words in (
            ["status"],
            ["show", "A"],
            ["report"],
            ["log"],
            ["review"],
            ["job"],
            ["bind", "--suggest"],
        ):
            assert cli(*words, "--read-only").code in (0, 1)
        assert cli("report", "--output", "r.md", "--read-only").code == 3
        api.Ledger(repo.root, read_only=True).status()
        proof = cli("list", "--read-only", "--json").json[0]["proof"]
        assert everything(repo) == before
        return proof

    assert read() == "none"
    cli("verify", "A")
    repo.edit("B", description="Something else")
    assert read() == "verified"


def test_read_only_sees_what_a_live_writer_has_committed(repo, project, cli):
    with project.store.reading():
        cli("verify", "A")
        assert cli("list", "--read-only", "--json").json[0]["proof"] == "verified"


def test_an_older_store_is_read_as_it_is_and_then_made_private(repo, project, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database, "_MIGRATIONS", database._MIGRATIONS[:3])
        with project.store.writing() as db:
            db.execute(
                """INSERT INTO runs VALUES
                (1, ?, 'A', 'A', '', 'x', '', '', '', '', 1, 1, 'fail', ?, 'x.log', 1)""",
                (LEDGER, f"exit 1: pg://app:{SECRET}@db"),
            )
    project.store.folder.chmod(0o755)
    project.store.path.chmod(0o644)
    before = everything(repo)

    with (reader := repo.open(read_only=True)).store.reading() as db:
        (run,) = reader.runs(db).of("A")
    assert (run.summary, run.line) == ("", "exit 1: pg://app:***@db")
    assert everything(repo) == before

    assert cli("review", "--json").json == []
    assert SECRET.encode() not in project.store.path.read_bytes()
    assert [path.stat().st_mode & 0o077 for path in (project.store.folder, project.store.path)] == [0, 0]


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "not_started", "passes": True},
        {"status": "failing", "passes": "true", "blocked_reason": ""},
        {"status": "deferred", "passes": True, "started": True},
        {"status": "todo", "blocked": True},
        {"passes": False, "blocker": None},
        {},
    ],
)
def test_unblock_and_undo_restore_the_bytes(repo, cli, fields):
    project = repo.begin({"id": "A", "description": "A user logs in"} | fields, feature("B", "blocked"))
    before = project.ledger.read_bytes()
    for words in (
        [["block", "A", "--reason", "Later"], ["unblock", "A"]],
        [["block", "A", "--reason", "Later"], ["undo", "--yes"]],
        [["start", "A"], ["undo", "--yes"]],
        [["claim", "A", "--note", "Seen"], ["undo", "--yes"]],
        [["deprecate", "A", "--yes"], ["undo", "--yes"]],
    ):
        assert [cli(*each).code for each in words] == [0, 0]
        assert project.ledger.read_bytes() == before, words
        assert cli("review", "--json").json == []


@pytest.mark.parametrize("loss", ["file", "folder", "corrupt"])
def test_a_recreated_store_says_so_until_a_person_accepts(project, cli, loss):
    def kinds():
        return [finding["kind"] for finding in cli("status", "--json").json["findings"]]

    cli("verify", "A")
    assert "store" not in kinds()
    store = project.store
    if loss == "corrupt":
        with closing(sqlite3.connect(store.path, isolation_level=None)) as db:
            db.execute("UPDATE branches SET memory = '{'")
        damaged = store.path.read_bytes()
        assert "was set aside" in cli("start", "B").err
        assert [path.read_bytes() for path in store.folder.glob("corrupt-*.db")] == [damaged]
    else:
        store.path.unlink() if loss == "file" else shutil.rmtree(store.folder)

    assert cli("verify", "A").code == 0
    assert "store" in kinds()
    assert cli("accept", "store", "--yes").code == 0
    assert "store" not in kinds()


@pytest.mark.parametrize("flag", [["report", "--output"], ["verify", "A", "--junit"]])
def test_an_empty_file_takes_a_report_unless_git_tracks_it(repo, project, cli, flag):
    theirs = repo.write("shop/__init__.py", "")
    repo.commit()
    assert cli(*flag, "shop/__init__.py").code == 4 and not theirs.read_text()
    made = repo.write("made-by-mktemp", "")
    assert cli(*flag, made.name).code == 0 and made.read_text()
