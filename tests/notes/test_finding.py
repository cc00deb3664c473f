import json

import pytest

from featledger.notes.find import find_backlog, find_journal, is_note, note_folders
from support import corpus

LEDGER = "plan/prd.json"


@pytest.mark.parametrize(
    ("name", "find"),
    [
        ("BACKLOG.md", find_backlog),
        (".agent/backlog.MD", find_backlog),
        ("plan/progress.txt", find_journal),
        ("PROGRESS.md", find_journal),
        (".claude/codex-progress.md", find_journal),
        ("progress/history.md", find_journal),
        (".harness/handoff/progress-log.md", find_journal),
    ],
)
def test_a_note_is_found_once_it_exists(repo, name, find):
    assert find(repo.root, repo.root / LEDGER) is None
    assert (repo.root / name).parent in note_folders(repo.root, repo.root / LEDGER)
    path = repo.write(name, "")
    assert find(repo.root, repo.root / LEDGER) == path
    assert is_note(name, LEDGER)


def test_beside_the_ledger_wins_and_then_the_usual_name(repo):
    for name in ("progress.md", "plan/a-progress.md", "plan/progress.txt", "plan/claude-progress.md/inside"):
        repo.write(name, "")
    assert find_journal(repo.root, repo.root / LEDGER) == repo.root / "plan/progress.txt"


@pytest.mark.parametrize(
    "name", ["progress.py", "backlog.ts", "src/progress.md", "history.md", "progress/a.md"]
)
def test_other_files_are_not_notes(name):
    assert not is_note(name, LEDGER)


def test_real_projects():
    ledgers = corpus() / "ledgers"
    for case in json.loads((ledgers / "expected.json").read_text()):
        root = ledgers / case["dir"]
        for find, name in ((find_journal, case["journal"]), (find_backlog, case["backlog"])):
            assert find(root, root / case["ledger"]) == (name and root / name)
