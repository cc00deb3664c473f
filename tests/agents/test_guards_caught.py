"""After a tool call."""

import pytest

from featledger.agents.hooks.after_tool import caught, note_what_is_there
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.locate import describe
from featledger.agents.hooks.prefilter import may_be_caught
from featledger.gate.review import accept
from featledger.gate.transitions import bind, block, start
from featledger.gate.undo.stack import undo
from featledger.gate.verification import verify
from support import LEDGER, feature


@pytest.fixture
def project(repo):
    repo.write(".featledger.toml", 'protect = ["tests/", ".env"]')
    repo.write(".gitignore", ".env")
    repo.write(".env", "A=1")
    repo.write("tests/a.py", "assert works()")
    project = repo.begin(*(feature(id, command="test -d .git") for id in "ABCD"), feature("E", "passing"))
    note_what_is_there(project)
    return project


def told(project):
    event = Event("after", str(project.root), command="sed")
    return caught(project, event) if may_be_caught(describe(project), event) else None


def test_each_change_is_told_once_and_stays(repo, project):
    for id, fields, expected in [
        ("A", {"status": "passing"}, "`featledger verify A`"),
        ("B", {"status": "active"}, "`featledger start B`"),
        ("C", {"description": "Less"}, 'description: "A user can do thing C"'),
        ("D", {"evidence": "Trust me"}, "D was given evidence"),
        ("E", {"status": "failing"}, "E was passing"),
    ]:
        repo.edit(id, **fields)
        repo.snapshot()  # the workbench saw it first
        reason = told(project)
        assert expected in reason
        assert reason.count("\n- ") == 1
        assert not may_be_caught(describe(project), Event("after", "/"))
    assert repo.item("A")["status"] == "passing"
    items = repo.items()
    repo.write(LEDGER, "{")
    assert "no longer be read" in told(project)
    repo.write_ledger(*items, feature("F"))
    assert told(project) is None
    repo.write_ledger(*items[:3], items[4])
    assert "D was removed" in told(project)


def test_a_flip_is_told_again_when_repeated_and_a_commit_does_not_hide_it(repo, project):
    repo.edit("A", status="passing")
    assert told(project)
    repo.edit("A", status="not_started")
    assert told(project) is None
    repo.edit("A", status="passing")
    repo.write("tests/a.py", "")
    repo.commit()
    reason = told(project)
    assert "verify A" in reason
    assert "tests/a.py is protected" in reason


def test_the_gate_and_a_person_raise_no_alarm(repo, project):
    start(project, "A")
    bind(project, "B", "test -f .env", confirmed=False)
    bind(project, "E", "test -f .env", confirmed=False)
    block(project, "C", "Later")
    assert told(project) is None
    verify(project, "A")
    repo.edit("D", description="Better words")
    repo.write(".featledger.toml", 'protect = ["tests/", ".env", ".gitignore"]')
    accept(project, [review for review in repo.snapshot().reviews if review.id not in ("B", "E")])
    repo.commit()
    assert told(project) is None
    undo(project)
    repo.write("tests/a.py", "A person's edit between two calls")
    note_what_is_there(project)
    assert told(project) is None


def test_what_a_switch_or_a_merge_brings_raises_no_alarm(repo, project):
    repo.git("switch", "-qc", "theirs")
    repo.edit("A", status="passing", description="Their words")
    repo.write("tests/a.py", "theirs")
    repo.commit()
    repo.git("switch", "-q", "main")
    note_what_is_there(project)
    for command in ("switch -q theirs", "switch -q main", "merge -q theirs"):
        repo.git(*command.split())
        assert told(project) is None


def test_protected_files_are_told_once_and_may_be_put_back(repo, project):
    repo.write("tests/a.py", "")
    repo.write("tests/conftest.py", "")
    repo.write("tests/__pycache__/a.pyc", "")
    (repo.root / ".env").unlink()
    reason = told(project)
    assert [line.split()[1] for line in reason.splitlines()[1:-1]] == [
        ".env",
        "tests/a.py",
        "tests/conftest.py",
    ]
    (repo.root / "tests/a.py").touch()
    assert told(project) is None
    repo.git("restore", "tests")
    repo.write(".env", "A=1")
    (repo.root / "tests/conftest.py").unlink()
    assert told(project) is None
    repo.write(".featledger.toml", "")
    assert ".featledger.toml is protected" in told(project)
    repo.write("tests/a.py", "")
    assert "tests/a.py" in told(project)
