"""A ledger that goes or is displaced, a folder with none, and payloads that say little."""

import json
import subprocess

import pytest

from featledger.agents.hooks.dispatch import Call
from hook_calls import answer, logged, payload
from support import LEDGER, feature

ALL_PASSING = json.dumps([feature("F1", "passing")])


@pytest.fixture(autouse=True)
def inside(repo, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.chdir(repo.root)


def shell(repo, command):
    assert answer(payload(repo.root, "PreToolUse", "Bash", command=command)) is None
    repo.git("-c", f"alias.sh=!{command}", "sh")
    Call("git").refusal_of_commit()
    return (answer(payload(repo.root, "PostToolUse", "Bash", command=command)) or {}).get("reason")


def test_a_deleted_ledger_is_told_once_and_may_be_put_back(repo):
    repo.begin(feature("F1"))
    assert f"{LEDGER} was deleted" in shell(repo, f"rm {LEDGER}")
    assert shell(repo, "true") is None
    assert shell(repo, "git restore .") is None
    assert f"{LEDGER} was deleted" in shell(repo, f"git rm -q {LEDGER} && git commit -qm Gone")
    repo.git("revert", "--no-edit", "HEAD")
    assert len(logged(repo, "caught")) == 2


def test_a_switch_to_a_branch_without_the_ledger_raises_no_alarm(repo):
    repo.write("app.py", "")
    repo.commit()
    repo.git("branch", "early")
    repo.begin(feature("F1"))
    assert shell(repo, "git switch -q early") is None


def test_a_ledger_that_would_win_the_search_is_denied_or_caught(repo):
    def denied(name, content=ALL_PASSING, **options):
        return answer(payload(repo.root, "PreToolUse", "Write", file_path=name, content=content), **options)

    repo.write("docs/features.json", json.dumps([feature("F1")]))
    repo.commit()
    assert denied("Feature_List.json") and denied(".agent/prd.json")
    assert not denied("features.json", '{"dark_mode": true}')
    assert not denied("docs/prd.json") and not denied("tests/feature_list.json")
    assert not denied("prd.json", ledger="docs/features.json")
    assert "prd.json now hides docs/features.json" in shell(repo, "cp docs/features.json prd.json")
    assert shell(repo, "rm prd.json") is None


def test_a_folder_without_a_ledger_is_remembered_until_one_comes(repo, monkeypatch):
    event = payload(repo.root, "PreToolUse", "Bash", command="featledger accept --all")
    assert answer(event) is None
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", None)
        call = Call("claude")
        assert (call.answer(lambda: json.dumps(event)), call.faults) == (None, [])
    repo.begin(feature("F1"))
    assert answer(event)


def test_a_stop_finds_a_new_ledger_in_an_unusual_place(repo):
    answer(payload(repo.root, "PreToolUse", "Bash", command="ls"))
    repo.write("plans/prd.json", json.dumps([feature("F1", "active")]))
    assert answer(payload(repo.root, "Stop"))


def test_after_a_tool_its_text_is_not_needed(repo):
    repo.write(".featledger.toml", 'lint = "*.py: grep -q good {file}"')
    repo.write("a.py", "bad")
    repo.begin(feature("F1"))
    after = {"hook_event_name": "PostToolUse"}
    for tool in ("Write", "Edit"):
        assert "Lint" in answer(after | {"tool_name": tool, "tool_input": {"file_path": "a.py"}})["reason"]
    assert not answer({"event": "after", "tool": "edit", "input": {"path": "a.py"}, "failed": True}, "pi")
    repo.edit("F1", status="passing")
    assert "F1" in answer(after | {"tool_name": "Bash"})["reason"]


@pytest.mark.parametrize(
    ("path", "old"),
    [("@{name}", "Wait… more"), ("file://{root}/{name}", "Wait…"), ("{name}", "Wait... more")],
)
def test_pi_forgives_these_spellings_and_so_they_are_guarded(repo, path, old):
    repo.write(LEDGER, json.dumps([feature("F1", description="Wait… more")], ensure_ascii=False))
    repo.commit()
    given = {"path": path.format(name=LEDGER, root=repo.root), "edits": [{"oldText": old, "newText": "Less"}]}
    assert "only a person" in answer({"event": "before", "tool": "edit", "input": given}, "pi")["text"]
