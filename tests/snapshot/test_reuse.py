"""What one snapshot hands on to the next, and one process to the next, changes no answer."""

import json
import shutil
import subprocess
import sys

import pytest

from featledger.config import loader
from featledger.gate.verification import verify
from featledger.ledger.reader import parse_ledger
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import ConfigError
from featledger.snapshot.build import take_snapshot
from support import feature


@pytest.mark.parametrize(
    ("old", "new"),
    [(1, 1.0), (1, True), ({"a": "x", "b": "y"}, {"b": "y", "a": "x"}), ("low", "high")],
)
def test_an_edit_shares_only_the_items_that_are_exactly_as_they_were(old, new):
    before, after = (json.dumps([feature("A"), feature("B", priority=each)]).encode() for each in (old, new))
    earlier = parse_ledger(before, "list.json")
    shared, fresh = parse_ledger(after, "list.json", earlier), parse_ledger(after, "list.json")
    assert shared.items == fresh.items != earlier.items
    assert shared.items[0] is earlier.items[0]
    assert shared.document.value[0] is shared.places[0].fields is earlier.places[0].fields


def test_an_open_project_follows_every_change_to_the_evidence(repo):
    repo.begin(feature("A", command="test -d .git"))
    project = repo.open()

    def proof():
        return take_snapshot(project).find("A").proof

    assert proof() == "none"
    verify(repo.open(), "A")
    assert take_snapshot(project).latest_run is take_snapshot(project).latest_run
    assert proof() == "verified"
    repo.write("new.py", "")
    assert proof() == "stale"
    (repo.root / "new.py").unlink()
    for statement, expected in [
        ("DELETE FROM accepted", "unreviewed"),
        ("UPDATE runs SET verdict = 'flaky'", "flaky"),
    ]:
        assert proof() != expected
        with project.store.writing() as db:
            db.execute(statement)
        assert proof() == expected
    shutil.rmtree(project.store.folder)
    assert proof() == "claimed"


def test_a_config_is_validated_again_only_when_its_bytes_are_new(repo, monkeypatch):
    repo.begin(feature("A"))
    repo.snapshot()
    repo.write(CONFIG_NAME, 'timeout = 5\nignore = "*.log"\n[run]\nphases = ["plan"]\n')
    checked = repo.open().read_config()
    with monkeypatch.context() as patch:
        patch.delattr(loader, "parse_config")
        assert repo.open().read_config() == checked
    (cache,) = repo.open().store.folder.glob("config-*.json")
    cache.write_text("[")
    assert repo.open().read_config() == checked
    repo.write(CONFIG_NAME, "timeout = 0")
    with pytest.raises(ConfigError):
        repo.open().read_config()


def test_a_piped_status_change_loads_no_runner_and_no_console(repo):
    repo.begin(feature("A"))
    script = (
        "import sys; from featledger_cli.main import main; main(['start', 'A']);"
        "assert {'featledger.process.command', 'rich.console'}.isdisjoint(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=repo.root, capture_output=True, text=True)
    assert (done.stderr, done.stdout.split()[1:3]) == ("", ["A", "active"])
