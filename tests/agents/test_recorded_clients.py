"""Replays what the real clients sent during `make clients`, and expects the answers that worked there."""

import json
import subprocess

import pytest

from clients import shop
from clients.recordings import recorded
from featledger.agents.hooks.dispatch import Call
from featledger.gate import transitions

pytestmark = pytest.mark.parametrize("client", ["claude", "codex", "pi"])

AFTER_A_TOOL = ("PostToolUse", "PostToolUseFailure", "after")


@pytest.fixture
def replay(repo, client, monkeypatch):
    """Each event's name and our answer to it. `tool` does what the client's tool did."""
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    shop.furnish(repo)

    def replay(story, tool=None):
        answers = []
        for payload in recorded(client, story, repo.root):
            event = payload.get("hook_event_name") or payload["event"]
            if event in AFTER_A_TOOL:
                tool()
            call = Call(client)
            answers.append((event, call.answer(lambda payload=payload: json.dumps(payload))))
            assert not call.faults
        return answers

    return replay


def text_of(client, event, answer):
    """The text, if it stands where that client was seen to act on it."""
    if client == "pi":
        return answer["text"]
    if event == "Stop" or (client, event) == ("claude", "PostToolUse"):
        assert answer["decision"] == "block"
        return answer["reason"]
    output = answer["hookSpecificOutput"]
    assert output["hookEventName"] == event
    if event == "PreToolUse":
        assert output["permissionDecision"] == "deny"
        return output["permissionDecisionReason"]
    return output["additionalContext"]


def test_the_start_is_briefed_and_a_hand_flip_denied(replay, client):
    start, edit, (_, at_stop) = replay("hand_flip")
    assert shop.DESCRIPTION in text_of(client, *start)
    assert "featledger verify F1" in text_of(client, *edit)
    assert at_stop is None


@pytest.mark.parametrize(
    ("story", "command"), [("shell_flip", shop.SHELL_FLIP), ("failing_shell_flip", shop.FAILING_SHELL_FLIP)]
)
def test_a_shell_flip_is_caught(replay, client, repo, story, command):
    _, _, after, *_ = replay(story, lambda: subprocess.run(command, shell=True, cwd=repo.root))
    assert "featledger verify F1" in text_of(client, *after)


def test_a_lint_error_is_fed_back(replay, client, repo):
    _, (_, before), after, _ = replay("lint_error", lambda: repo.write(shop.GREETING, shop.LINT_ERROR))
    assert before is None
    assert "F401" in text_of(client, *after)


def test_an_early_stop_is_sent_back_and_the_last_let_go(replay, client, repo):
    transitions.start(repo.open(), "F1")
    _, first, *_, (_, at_last) = replay("early_stop")
    assert "featledger verify F1" in text_of(client, *first)
    assert at_last is None
