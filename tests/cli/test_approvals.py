"""What `audit` fails by default, and how a person lets it through."""

import json
import re
import subprocess
import sys

import pytest

from featledger.gate.list_edits import merge, revive
from featledger.model.config import APPROVALS_NAME
from featledger.model.wording import Wording
from support import Repo, feature


@pytest.fixture
def branch(repo, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("GITHUB_BASE_REF", raising=False)
    repo.write("one", "")
    repo.begin(
        feature("F1", "passing", "test -f one"),
        feature("F2", command="test -f two"),
        feature("F3"),
        feature("F4", "passing"),
    )
    repo.git("switch", "-qc", "work")
    return repo


@pytest.fixture
def errors(repo, cli):
    def commit_and_audit(*args):
        repo.commit()
        done = cli("audit", "--json", *args)
        found = {(each["kind"], each["id"]) for each in done.json["findings"] if each["severity"] == "error"}
        assert done.code == bool(found)
        return found

    return commit_and_audit


def lines(repo):
    path = repo.root / APPROVALS_NAME
    return path.read_text().splitlines()[1:] if path.exists() else []


@pytest.mark.slow
def test_our_own_demotion_can_be_committed_but_fails_the_audit_until_approved(branch, cli, errors):
    (branch.root / "one").unlink()
    assert cli("verify", "F1").code == 1
    branch.git("add", "-A")
    assert cli("audit", "--staged").code == cli("hook", "git").code == 0
    assert errors("--rerun") == {("regression", "F1")}
    assert "featledger accept F1" in cli("audit").out
    assert cli("accept", "F1").code == 3 and not lines(branch)
    assert cli("accept", "F1", "--yes").code == 0
    assert "Git lacks its approval" in cli("audit").out
    assert errors() == set()
    assert lines(branch)[0] in cli("audit").out
    assert cli("accept", "F1", "--yes").code == 0 and len(lines(branch)) == 1


@pytest.mark.parametrize("status", ["blocked", "deprecated"])
def test_an_edit_of_the_wording_does_not_approve_a_demotion(branch, cli, errors, status):
    branch.edit("F1", status=status)
    cli("edit", "F1", "--description", "A user does less", "--yes")
    assert errors() == {("regression" if status == "blocked" else status, "F1")}
    assert cli("accept", "F1", "--yes").code == 0
    assert errors() == set()


@pytest.mark.parametrize(
    "words",
    [("deprecate", "F1"), ("reopen", "F1", "F4"), ("attest", "F4", "--note", "Broken", "--failed"),
     ("attest", "F3", "--note", "Saw it")],
)  # fmt: skip
def test_a_persons_verb_approves_what_it_does_and_undo_takes_that_back(branch, cli, errors, words):
    assert APPROVALS_NAME in cli(*words, "--yes").err
    assert cli("undo", "--yes").code == 0
    assert not branch.git("status", "--porcelain")
    assert cli("redo", "--yes").code == 0
    assert errors("--rerun") == set()
    (branch.root / APPROVALS_NAME).unlink()
    assert errors("--rerun")


def test_nothing_is_written_where_the_audit_would_not_object(branch, cli):
    for words in (
        ("attest", "F4", "--note", "Saw it"),
        ("bind", "F3", "--command", "test -f three"),
        ("edit", "F1", "--description", "A user does more"),
        ("edit", "F2", "--priority", "1"),
        ("deprecate", "F2"),
    ):
        assert cli(*words, "--yes").code == 0
    assert not (branch.root / ".featledger").exists()


@pytest.mark.slow
def test_a_persons_rewording_may_pass_later_and_an_agents_next_one_may_not(branch, cli, errors):
    branch.write("two", "")
    cli("bind", "F2", "--command", "test -e two", "--yes")
    cli("edit", "F3", "--description", "A user does less", "--yes")
    branch.commit()
    branch.edit("F3", verification="test -f one")
    branch.edit("F2", status="passing")
    branch.edit("F3", status="passing")
    assert errors() == set()
    branch.edit("F3", description="A user does nothing")
    assert errors() == {("reworded_on_pass", "F3")}
    assert cli("accept", "F3", "--yes").code == 0
    assert errors() == set()


@pytest.mark.parametrize("seen", [True, False])
@pytest.mark.slow
def test_a_removal_a_merge_and_a_revival_are_approved(branch, cli, errors, seen):
    if seen:
        cli("status")
    branch.write_ledger(*(item for item in branch.items() if item["id"] != "F3"))
    assert errors() == {("removed", "F3")}
    cli("accept", "--all" if seen else "F3", "--yes")
    merge(branch.open(), ["F1", "F4"], Wording(description="A user does both", command="test -f one"))
    assert errors() == set()
    revive(branch.open(), ["F1"])
    assert errors() == set()


def test_a_new_claim_needs_something_to_run(branch, cli, errors):
    cli("claim", "F3", "--note", "Trust me")
    assert errors() == set()
    assert errors("--rerun") == {("no_command", "F3")}
    cli("accept", "F3", "--yes")
    assert not lines(branch)


@pytest.mark.slow
def test_an_approval_covers_no_later_demotion(branch, cli, errors):
    cli("reopen", "F1", "--yes")
    branch.commit()
    assert cli("verify", "F1").code == 0
    branch.commit()
    branch.edit("F1", status="not_started")
    assert errors() == {("regression", "F1")}
    branch.edit("F1", status="passing")
    branch.commit()
    branch.git("branch", "-f", "main")
    branch.edit("F1", status="not_started")
    assert errors() == {("regression", "F1")}
    cli("accept", "F1", "--yes")
    assert errors() == set()


@pytest.mark.slow
def test_reopened_claims_merge_cleanly_and_are_no_regression_anywhere(branch, cli, tmp_path):
    def assert_calm(repo):
        status = repo.json("status")
        assert status["gate"]["open"]
        assert not [each for each in status["findings"] if "regression" in each["kind"]]

    assert cli("reopen", "F2", "--yes").code == 3
    assert cli("reopen", "F1", "--yes", "--json").json[0]["state"] == "not_started"
    branch.commit()
    assert cli("report", "--json").json["sections"]["broke"] == []
    branch.git("switch", "-qc", "other", "main")
    cli("reopen", "F4", "--yes")
    branch.commit()
    branch.git("switch", "-q", "main")
    cli("status")
    branch.git("merge", "-q", "work")
    branch.git("merge", "-q", "--no-edit", "other")
    assert len(lines(branch)) == 2
    assert_calm(branch)
    branch.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert_calm(Repo(tmp_path / "clone", init=False))


@pytest.mark.slow
def test_an_approval_leaves_proofs_fresh_and_is_not_for_agents(branch, cli, monkeypatch):
    cli("verify", "F1")
    cli("reopen", "F4", "--yes")
    assert cli("show", "F1", "--json").json["proof"] == "verified"
    for tool, given in (
        ("Bash", {"command": "featledger reopen F1 --yes"}),
        ("Write", {"file_path": str(branch.root / APPROVALS_NAME), "content": ""}),
    ):
        event = {
            "hook_event_name": "PreToolUse",
            "cwd": str(branch.root),
            "tool_name": tool,
            "tool_input": given,
        }
        answer = subprocess.run(
            [sys.executable, "-m", "featledger_cli", "hook", "claude"],
            input=json.dumps(event),
            text=True,
            capture_output=True,
        )
        assert "deny" in answer.stdout
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli("reopen", "F1", "--yes").code == 3


@pytest.mark.parametrize("option", ["--depth=1", "--single-branch"])
def test_a_clone_that_hides_the_base_fails_with_the_command_that_mends_it(
    branch, cli, tmp_path, monkeypatch, option
):
    branch.edit("F1", status="failing")
    branch.commit()
    branch.git("clone", "-q", option, branch.root.as_uri(), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    done = cli("audit", "--json")
    assert done.code == 1 and cli("audit", "--staged").code == 0
    command = re.search("`(git .*?)`", done.json["findings"][0]["message"])[1]
    subprocess.run(command, shell=True, check=True, capture_output=True)
    assert [each["kind"] for each in cli("audit", "--json").json["findings"]] == ["regression"]


def test_a_repository_with_nothing_to_compare_with_passes(repo, errors):
    repo.write_ledger(feature("F1", "passing"))
    assert errors("--rerun") == set()
    repo.git("branch", "-m", "production")
    assert errors("--rerun") == set()


@pytest.mark.parametrize("by_person", [True, False])
@pytest.mark.slow
def test_a_rerun_uses_a_new_command_once_a_person_approved_it(branch, cli, errors, by_person):
    branch.git("mv", "one", "uno")
    if by_person:
        cli("bind", "F1", "--command", "test -f uno", "--yes")
    else:
        branch.edit("F1", verification="test -f uno")
        assert errors("--rerun") == {("rerun_failed", "F1")}
        assert "featledger accept F1" in cli("audit", "--rerun").out
        cli("accept", "F1", "--yes")
    assert errors("--rerun") == set()
    assert lines(branch)[0] in cli("audit", "--rerun").out
    branch.edit("F1", verification="test -d .")
    assert errors("--rerun") == {("rerun_failed", "F1")}


@pytest.mark.parametrize("seen", [True, False])
@pytest.mark.slow
def test_a_rerun_uses_a_new_project_check_once_a_person_approved_it(branch, cli, errors, seen):
    branch.write(".featledger.toml", 'check = "test -f gone"')
    branch.commit()
    branch.git("branch", "-f", "main")
    if seen:
        cli("status")
    branch.write(".featledger.toml", 'check = "test -f one"')
    assert errors("--rerun") == {("check_failed", None)}
    assert cli("accept", "config", "--yes").code == 0
    assert errors("--rerun") == set()
    branch.write(".featledger.toml", 'check = "test -d ."')
    assert errors("--rerun") == {("check_failed", None)}


def test_a_detached_clone_is_not_compared_with_itself(branch, cli, tmp_path, monkeypatch):
    branch.edit("F1", status="failing")
    branch.commit()
    branch.git("clone", "-q", "--depth=1", branch.root.as_uri(), str(tmp_path / "clone"))
    branch.git("-C", str(tmp_path / "clone"), "switch", "-q", "--detach")
    monkeypatch.chdir(tmp_path / "clone")
    assert [(each["kind"], each["severity"]) for each in cli("audit", "--json").json["findings"]] == [
        ("shallow", "error")
    ]


def test_a_rerun_uses_a_new_variable_once_a_person_approved_it(branch, cli, errors):
    branch.edit("F1", verification='test -f "$FILE"')
    branch.write(".featledger.toml", 'env = { FILE = "gone" }')
    branch.commit()
    branch.git("branch", "-f", "main")
    branch.write(".featledger.toml", 'env = { FILE = "one" }')
    assert errors("--rerun") == {("rerun_failed", "F1")}
    cli("accept", "config", "--yes")
    assert errors("--rerun") == set()
