import sqlite3
from contextlib import closing

import pytest

from featledger.gate.transitions import block
from featledger.gate.undo.stack import undo
from featledger_cli.verbs import VERBS
from support import feature

READING = {"status": [], "list": [], "show": ["F1"], "next": [], "review": [], "log": [], "report": []}
READING["extract"] = []
READING["doctor"] = []
READING["hook"] = ["git"]
READING["brief"] = []
READING["completion"] = ["bash"]
READING["schema"] = ["ledger"]
READING["job"] = ["list"]
WRITING = [
    ["init", "--yes"],
    ["plan", "issues.json", "--agent-command", """echo '{"items": ["A user pays"]}'""", "--yes"],
    ["servers", "--yes"],
    ["merge", "Procfile", "Procfile", "issues.json"],
    ["start", "F1"],
    ["verify", "F1"],
    ["verify", "--all"],
    ["blame", "F1"],
    ["prove", "F4", "--yes"],
    ["run", "--agent-command", "true", "--worktree", "--max-iterations", "1"],
    ["audit", "--rerun"],
    ["claim", "F2", "--note", "Saw it"],
    ["bind", "F2", "--command", "test -f app.py", "--yes"],
    ["attest", "F2", "--note", "Saw it", "--yes"],
    ["block", "F1", "--reason", "Later"],
    ["unblock", "F3"],
    ["lesson", "add", "Tidy as you go"],
    ["backlog", "add", "Tidy app.py"],
    ["add", "--description", "A user logs out", "--command", "test -f app.py", "--yes"],
    ["edit", "F2", "--description", "A user logs in", "--yes"],
    ["import", "issues.json"],
    ["lint", "--dismiss", "F1", "too_broad", "--yes"],
    ["deprecate", "F1", "--yes"],
    ["reopen", "F4", "--yes"],
    ["accept", "F5", "--yes"],
    ["accept", "--all", "--yes"],
    ["restore", "F5", "--yes"],
    ["restore", "--all", "--yes"],
    ["undo", "--yes"],
    ["redo", "--yes"],
]


@pytest.fixture
def everything(repo, tmp_path):
    """What there is in the project and its store, and whether any command has run."""
    ran = tmp_path / "ran"
    command = f"touch '{ran}' && test -f app.py"
    repo.write("app.py", "pass\n")
    repo.write("Procfile", "web: ./shop $PORT\n")
    repo.write("issues.json", '[{"title": "Slow search"}]')
    repo.write(".featledger.toml", f'check = "{command}"\n')
    store = repo.begin(
        feature("F1", command=command),
        feature("F2"),
        feature("F3", "blocked"),
        feature("F4", "passing", command),
        feature("F5"),
    ).store
    repo.edit("F5", description="A user can do thing F5, or not")
    for reason in ("One to undo", "One to redo"):
        block(repo.open(), "F3", reason)
    undo(repo.open())

    def look():
        paths = [path for path in repo.root.rglob("*") if path.is_file() and path.parent != store.folder]
        with closing(sqlite3.connect(store.path)) as db:
            return {path: path.read_bytes() for path in paths}, list(db.iterdump()), ran.exists()

    return look


def test_every_verb_is_tried():
    assert {*READING, *(args[0] for args in WRITING), "demo", "mcp", "serve", "sync"} == set(VERBS)


@pytest.mark.parametrize("args", WRITING, ids=lambda args: " ".join(args[:2]))
@pytest.mark.slow
def test_a_verb_that_writes_or_runs_is_refused(cli, everything, args):
    before = everything()

    done = cli(*args, "--read-only", "--json")

    assert done.code == 3 and "read-only" in done.json["error"]["message"]
    assert everything() == before
    assert cli(*args, "--json").code == (1 if args[0] in ("blame", "prove") else 0)  # nothing broke
    assert everything() != before


@pytest.mark.slow
def test_the_reading_verbs_work(cli, everything):
    before = everything()
    assert [cli(verb, *args, "--read-only").code for verb, args in READING.items()] == [0] * len(READING)
    assert everything() == before
