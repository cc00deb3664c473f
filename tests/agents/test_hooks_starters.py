"""The stop hook holds only the conversation that started the item."""

import pytest

from featledger.gate.transitions import block, start
from featledger.gate.verification import verify
from hook_calls import answer, logged, payload
from support import LEDGER, feature

PI_EVENTS = {"PreToolUse": "before", "PostToolUse": "after", "Stop": "stop"}


def tell(repo, host, session, event, tool=None, **given):
    if host != "pi":
        return answer(payload(repo.root, event, tool, session, **given), host)
    tool = "bash" if tool == "Bash" else tool
    sent = {"event": PI_EVENTS[event], "session": session, "cwd": str(repo.root), "tool": tool}
    return answer(sent | {"input": given}, host)


def run(repo, session, command, effect=lambda: None, host="claude"):
    tell(repo, host, session, "PreToolUse", "Bash", command=command)
    effect()
    tell(repo, host, session, "PostToolUse", "Bash", command=command)


def held(repo, host="claude"):
    assert not logged(repo, "fault")
    return [session for session in ("side", "worker") if tell(repo, host, session, "Stop")]


@pytest.fixture
def project(repo):
    return repo.begin(feature("F1", False, "test -f app.py"), feature("F2", False))


@pytest.mark.parametrize(
    "host", ["claude", *(pytest.param(h, marks=pytest.mark.slow) for h in ("codex", "pi"))]
)
@pytest.mark.parametrize("way", ["cli", "mcp", "edit"])
def test_a_side_chat_is_let_go(repo, project, host, way):
    if way == "cli":
        run(repo, "worker", "cd . && .venv/bin/featledger start f1|tail", lambda: start(project, "F1"), host)
    elif way == "mcp":
        start(project, "F1")
        tell(repo, host, "worker", "PostToolUse", "mcp__featledger__start", id="F1")
    else:
        run(repo, "worker", "python mark.py", lambda: repo.edit("F1", in_progress=True), host)
    run(repo, "side", "grep 'featledger start F1' AGENTS.md", host=host)
    assert held(repo, host) == ["worker"]


def test_the_starter_stays_through_a_failed_check_and_anothers_edit(repo, project):
    path = str(repo.root / LEDGER)
    repo.edit("F1", in_progress=True)
    tell(repo, "claude", "worker", "PostToolUse", "Edit", file_path=path)
    verify(project, "F1")
    run(repo, "side", "python note.py", lambda: repo.edit("F2", notes="Later"))
    assert held(repo) == ["worker"]


def test_it_can_be_taken_over_and_a_persons_start_holds_all(repo, project):
    run(repo, "worker", "featledger start F1", lambda: start(project, "F1"))
    run(repo, "side", "featledger start F1")
    assert held(repo) == ["side"]
    block(project, "F1", "Stuck")
    start(project, "F1")
    run(repo, "side", "featledger start F2")
    assert held(repo) == ["side", "worker"]


def test_a_jobs_next_turn_is_held_too(repo, project, monkeypatch):
    run(repo, "worker", "featledger start F1", lambda: start(project, "F1"))
    monkeypatch.setenv("FEATLEDGER_PHASE", "code")
    assert held(repo) == ["side", "worker"]
