"""The wire: each host's events and answers, faults, finding the project, and what a call loads."""

import io
import json
import subprocess
import sys

import pytest

from featledger.agents.hooks.hosts import HOSTS
from featledger.agents.hooks.project_cache import Search
from featledger_cli.main import main
from hook_calls import answer, logged, payload, wrote
from support import LEDGER, Repo, feature

FLIP = {"old_string": '"not_started"', "new_string": '"passing"'}
PATCH = f"""*** Begin Patch
*** Update File: {LEDGER}
@@
-      "status": "not_started",
+      "status": "passing",
*** End Patch"""
ONE_ITEM = json.dumps([feature("F1")])


@pytest.fixture
def shop(repo, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.chdir(repo.root)
    repo.begin(feature("F1", command="test -f app.py"))
    return repo


def test_every_host_is_briefed_in_its_own_format(shop):
    for host in ("claude", "codex"):
        output = answer(payload(shop.root, "SessionStart"), host)["hookSpecificOutput"]
        assert output["hookEventName"] == "SessionStart" and "F1" in output["additionalContext"]
    assert "F1" in answer({"event": "start", "cwd": str(shop.root)}, "pi")["text"]
    assert len(logged(shop, "briefed")) == 3


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("claude", "Edit", {"file_path": LEDGER, **FLIP}),
        ("claude", "MultiEdit", {"file_path": LEDGER, "edits": [FLIP]}),
        ("claude", "Write", {"file_path": LEDGER, "content": json.dumps([feature("F1", "passing")])}),
        ("claude", "Bash", {"command": "featledger accept --all --yes"}),
        ("codex", "apply_patch", {"command": PATCH}),
        ("codex", "Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("codex", "shell", {"command": ["bash", "-lc", "featledger accept --all --yes"]}),
    ],
)
def test_each_tool_reaches_the_guards(shop, host, tool, given):
    output = answer(payload(shop.root, "PreToolUse", tool, **given), host)["hookSpecificOutput"]
    assert (output["hookEventName"], output["permissionDecision"]) == ("PreToolUse", "deny")
    assert logged(shop, "denied") == [output["permissionDecisionReason"][:600]]


@pytest.mark.parametrize("name", [".featledger.toml", ".claude/settings.json", "db/1.sql", "link.json"])
def test_the_very_first_call_is_guarded_too(repo, name):
    repo.write(".featledger.toml", 'protect = ["db/", ""]\n')
    (repo.root / "link.json").symlink_to(LEDGER)
    repo.begin(feature("F1"))
    assert answer(payload(repo.root, "PreToolUse", "Write", file_path=name, content="[]"))


def test_pi_and_notebooks_are_read_into_the_same_event():
    given = {"path": "a.py", "edits": [{"oldText": "1", "newText": "2"}]}
    event = HOSTS["pi"].read({"event": "before", "cwd": "/shop", "tool": "edit", "input": given})
    assert (event.paths, event.replacements) == (("/shop/a.py",), (("1", "2", False),))
    event = HOSTS["claude"].read(payload("/shop", "PreToolUse", "NotebookEdit", notebook_path="/a.ipynb"))
    assert event.paths == ("/a.ipynb",)


def test_a_flip_by_a_command_that_then_failed_is_caught(shop):
    answer(payload(shop.root, "SessionStart"))
    answer(payload(shop.root, "PreToolUse", "Bash", command="./flip"))
    shop.edit("F1", status="passing")
    output = answer(payload(shop.root, "PostToolUseFailure", "Bash", command="./flip"))["hookSpecificOutput"]
    assert output["hookEventName"] == "PostToolUseFailure" and "F1" in output["additionalContext"]
    assert logged(shop, "ran") == ["./flip"]


def test_other_work_gets_no_opinion_and_shows_as_activity(shop):
    assert wrote(shop, "src/app.py") is None
    assert answer(payload(shop.root, "PreToolUse", "Read", file_path=LEDGER)) is None
    assert answer(payload(shop.root, "Notification")) is None
    assert (logged(shop, "wrote"), logged(shop, "fault")) == (["src/app.py"], [])


@pytest.mark.parametrize(
    ("words", "stdin"),
    [
        (["claude"], ""),
        (["claude"], "[]"),
        (["claude"], "{}"),
        (["claude"], '{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": 3}'),
        (["pi"], '{"event": "before", "tool": "bash", "input": {"command": null}}'),
        (["gemini"], "{}"),
        ([], "{}"),
        (["claude", "--fast"], "{}"),
        (["claude", "--ledger"], "{}"),
    ],
)
def test_a_fault_is_logged_and_gives_no_opinion(shop, monkeypatch, capsys, words, stdin):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
    assert main(["hook", *words]) == 0
    assert capsys.readouterr().out == ""
    assert len(logged(shop, "fault")) == 1


def test_an_unreadable_ledger_traps_nobody(shop):
    shop.write(LEDGER, "{")
    assert [answer(payload(shop.root, event)) for event in ("SessionStart", "Stop")] == [None, None]
    assert len(logged(shop, "fault")) == 2


def test_without_a_ledger_nothing_is_said_or_left_behind(repo):
    assert wrote(repo, "app.py") is None and answer(payload(repo.root, "Stop")) is None
    assert not (repo.root / ".git/featledger").exists()


def test_git_is_refused_with_exit_1(shop, capsys):
    assert main(["hook", "git"]) == 0
    shop.edit("F1", status="passing")
    shop.git("add", "-A")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        assert main(["hook", "git"]) == main(["--json", "hook", "git"]) == 1
    out, err = capsys.readouterr()
    assert "F1" in err and "F1" in json.loads(out)["text"]


def recalled(monkeypatch, *search):
    """The place as a second call finds it, which may start no process."""
    first = Search(*map(str, search)).place()
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", None)
        again = Search(*map(str, search)).place()
    assert vars(again) == vars(first)
    return again


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize(("name", "named"), [(f".agent/{LEDGER}", False), ("my-plan.json", True)])
def test_the_project_is_found_again_from_a_subfolder(tmp_path, monkeypatch, in_git, name, named):
    repo = Repo(tmp_path / "shop", init=in_git)
    ledger, deep = repo.write(name, ONE_ITEM), repo.write("src/deep/app.py", "").parent
    place = recalled(monkeypatch, deep, *[name] * named)
    project = repo.open(ledger=ledger)
    assert (place.root, place.ledger) == (str(repo.root), str(ledger))
    assert (place.store, place.activity_log) == (str(project.store.folder), project.activity_log)


def test_a_linked_worktree_has_its_own_ledger_and_shares_the_store(shop, tmp_path, monkeypatch):
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    place = recalled(monkeypatch, tmp_path / "linked")
    assert (place.ledger, place.store) == (str(tmp_path / "linked" / LEDGER), str(shop.open().store.folder))


def test_an_agent_that_left_the_project_is_still_held_to_it(shop, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.root))
    assert answer(payload(other.root, "PreToolUse", "Edit", file_path=str(shop.root / LEDGER), **FLIP))
    assert not (other.root / ".git/featledger").exists()


def test_what_was_found_gives_way_to_a_new_config_a_better_ledger_and_damage(repo):
    def place():
        return Search(str(repo.root)).place()

    repo.write("docs/prd.json", ONE_ITEM)
    assert place().protected == ()
    repo.write(".featledger.toml", '\ufeffProtect = "a.lock"\r\n')
    assert len(place().protected) == 1
    better = repo.write(LEDGER, ONE_ITEM)
    assert place().ledger == str(better)
    [cache] = (repo.root / ".git/featledger/places").iterdir()
    cache.write_text('{"key"')
    assert place().ledger == str(better)


def test_a_call_about_an_unrelated_file_loads_nothing_heavy(shop):
    def loaded(event):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "featledger_cli", "hook", "claude"],
            input=json.dumps(event),
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stdout) == (0, "")
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}

    shop.write(".featledger.toml", 'lint = "*.js: node --check"\nprotect = ["migrations/"]\n')
    shop.commit()
    write = {"tool": "Write", "file_path": str(shop.write("app.py", "")), "content": ""}
    heavy = {"pydantic", "git", "textual", "rich", "argparse"}
    assert loaded(payload(shop.root, "PreToolUse", **write)) & heavy == set()  # the very first call too
    answer(payload(shop.root, "SessionStart"))
    for tool in (write, {"tool": "Bash", "command": "pytest -q"}):
        for event in ("PreToolUse", "PostToolUse"):
            names = loaded(payload(shop.root, event, **tool))
            assert "featledger" in names
            assert names & {*heavy, "sqlite3", "subprocess", "dataclasses", "typing", "pathlib"} == set()
    assert logged(shop, "fault") == []
