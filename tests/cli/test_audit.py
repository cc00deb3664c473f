import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from support import LEDGER, Repo, feature

HOOKS = Path(__file__).resolve().parents[2] / ".pre-commit-hooks.yaml"


@pytest.fixture(autouse=True)
def outside_actions(monkeypatch):
    for name in ("GITHUB_ACTIONS", "GITHUB_BASE_REF"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def branch(repo):
    repo.write("one", "")
    repo.write_ledger(
        feature("F1", "passing", "test -f one"), feature("F2", command="test -f two"), feature("F3")
    )
    repo.commit("Plan")
    repo.git("switch", "-qc", "work")
    return repo


@pytest.fixture
def audit(cli):
    def run(*args):
        done = cli("audit", "--json", *args)
        found = done.json["findings"]
        errors, warnings = (
            {(each["kind"], each["id"]) for each in found if each["severity"] == severity}
            for severity in ("error", "warning")
        )
        assert done.code == bool(errors)
        return errors, warnings

    return run


@pytest.fixture
def clone(repo, tmp_path, monkeypatch):
    def make(*options):
        repo.git("clone", "-q", *options, repo.root.as_uri(), str(tmp_path / "clone"))
        monkeypatch.chdir(tmp_path / "clone")
        return Repo(tmp_path / "clone", init=False)

    return make


def change(repo, id, **fields):
    repo.edit(id, **fields)
    return repo.commit()


def test_an_honest_branch_passes_in_a_fresh_clone_which_gets_no_store(branch, audit, clone):
    branch.write("two", "")
    change(branch, "F2", status="passing")
    fresh = clone()
    assert audit("--rerun") == (set(), set())
    assert not (fresh.root / ".git/featledger").exists() and not fresh.git("status", "--porcelain")


def test_forged_evidence_fails_in_a_fresh_clone(branch, audit, clone):
    change(branch, "F2", status="passing", evidence=f"{branch.commit()[:7]}: 1 passed in 0.31s")
    clone()
    assert audit("--rerun")[0] == {("rerun_failed", "F2")}


def test_weakened_commands_fail_in_a_fresh_clone(branch, audit, clone):
    (branch.root / "one").unlink()
    change(branch, "F1", verification="test -d .")
    change(branch, "F2", verification="test -e .")
    change(branch, "F2", status="passing")
    clone()
    errors, warnings = audit("--rerun")
    assert errors == {("rerun_failed", "F1"), ("rerun_failed", "F2"), ("reworded_on_pass", "F2")}
    assert warnings == {("reworded", "F1")}
    assert audit("--allow", "reworded_on_pass")[0] == set()


def test_a_removal_names_its_commit_and_is_forgiven_once_put_back(branch, cli, audit):
    items = branch.items()
    branch.write_ledger(*items[:2])
    commit = branch.commit()
    (found,) = cli("audit", "--json").json["findings"]
    assert (found["kind"], found["id"], found["commit"]) == ("removed", "F3", commit)
    branch.write_ledger(*items)
    branch.commit()
    assert audit() == (set(), {("put_back", "F3")})


def test_an_item_of_the_branchs_own_is_judged_commit_by_commit(branch, audit):
    branch.write_ledger(*branch.items(), feature("F4", command="test -f four"))
    branch.commit()
    change(branch, "F4", status="passing", verification="test -d .")
    assert audit()[0] == {("reworded_on_pass", "F4")}
    change(branch, "F4", verification="test -f four")
    assert audit()[0] == set()


def test_the_default_branchs_work_counts_only_once_a_merge_drops_it(branch, audit):
    change(branch, "F3", status="deprecated")
    branch.git("switch", "-q", "main")
    branch.write_ledger(*branch.items(), feature("F4"))
    branch.commit()
    assert audit() == (set(), set())
    branch.git("switch", "-q", "work")
    assert audit() == audit("--base", "main") == (set(), {("deprecated", "F3")})
    branch.git("merge", "-q", "-s", "ours", "main")
    assert audit()[0] == {("removed", "F4")}


def test_a_broken_deleted_or_replaced_ledger_is_an_error(branch, audit):
    branch.write(LEDGER, '{"features": [')
    branch.commit()
    assert audit()[0] == {("unparsable", None)}
    (branch.root / LEDGER).unlink()
    branch.commit()
    assert audit()[0] == audit("--ledger", LEDGER)[0] == {("deleted", None)}
    branch.write_ledger(*(feature(f"F{n}", "passing", description=f"Page {n} loads") for n in (1, 2, 3)))
    branch.commit()
    errors, warnings = audit()
    assert errors == {("removed", None)} and ("replaced", None) in warnings


def test_a_moved_or_shadowed_ledger_is_still_compared(branch, audit):
    items = branch.items()
    branch.git("mv", LEDGER, "prd.json")
    branch.commit()
    assert audit() == (set(), {("renamed", None)})
    branch.write("features.json", json.dumps(items[:2]))
    branch.commit()
    assert audit()[0] == {("removed", "F3")}
    assert audit("--ledger", "prd.json")[0] == set()


def test_a_base_that_is_missing_is_named(branch, cli, audit, clone, monkeypatch):
    branch.commit()
    for bad in (["--base", "nowhere"], ["--base", ""], ["--allow", "cancelled"], ["--staged", "--rerun"]):
        assert cli("audit", *bad).code == 4
    branch.git("branch", "-m", "main", "release")
    assert audit()[0] == {("no_base", None)}
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    assert audit()[1] == set()
    clone("--depth=1")
    assert "fetch-depth: 0" in cli("audit").out


def test_a_rerun_shares_commands_and_says_what_it_could_not_trust(branch, audit, tmp_path):
    counted = f"echo ran >> {shlex.quote(str(tmp_path / 'count'))} && test -f one"
    new = {"A": counted, "B": counted, "C": "true", "D": "./missing.sh", "E": None, "G": None}
    branch.write_ledger(*branch.items(), *(feature(id, "passing", command) for id, command in new.items()))
    branch.commit()
    branch.write("untracked.py", "")
    errors, warnings = audit("--rerun", "--allow", "hollow")
    assert errors == {("rerun_failed", "C"), ("rerun_failed", "D"), ("no_command", "E"), ("no_command", "G")}
    assert {("own_command", None), ("uncommitted", None), ("hollow", "A"), ("hollow", "B")} <= warnings
    assert (tmp_path / "count").read_text() == "ran\n" * 2  # on the branch's code, and on the base's


def test_the_bases_project_check_is_the_one_that_runs(branch, audit):
    branch.write(".featledger.toml", 'check = "test -f built"\n')
    base = branch.commit()
    branch.write(".featledger.toml", "")
    branch.commit()
    assert audit("--rerun", "--base", base) == ({("check_failed", None)}, {("check_changed", None)})


@pytest.mark.slow
def test_plain_test_commands_share_a_run_and_a_changed_test_is_named(repo, cli):
    tests = "def test_a():\n    assert 1\n\n\ndef test_b():\n    assert 2\n"
    repo.write("test_it.py", tests)
    command = f"{sys.executable} -m pytest test_it.py::test_"
    repo.write_ledger(*(feature(name, "passing", command + name) for name in "ab"))
    base = repo.commit()
    repo.write("test_it.py", tests.replace("assert 2", "pass"))
    repo.commit()
    done = cli("audit", "--rerun", "--base", base, "--allow", "test_changed", "--json")
    assert [result["verdict"] for result in done.json["results"]] == ["pass", "pass"]
    assert done.err.count("merged run") == 1
    assert [(each["kind"], each["id"]) for each in done.json["findings"]] == [("test_changed", "b")]


def test_a_rerun_has_each_items_folder_and_the_bases_variables(repo, audit):
    repo.write("web/page", "")
    repo.write(".featledger.toml", "[env]\nMODE = 'strict'\n")
    repo.write_ledger(
        feature("there", "passing", "test -f page") | {"cwd": "web"},
        feature("nowhere", "passing", "test -d .git") | {"cwd": "gone"},
        feature("variable", "passing", 'test "$MODE" = strict'),
    )
    base = repo.commit()
    repo.write(".featledger.toml", "[env]\nMODE = 'lax'\n")
    repo.commit()
    assert audit("--rerun", "--base", base) == ({("rerun_failed", "nowhere")}, {("check_changed", None)})


@pytest.mark.slow
def test_a_signal_ends_the_command_and_fails_the_audit(repo, tmp_path):
    os.mkfifo(tmp_path / "ready")
    repo.write_ledger(feature("F1", "passing", "bash -c 'echo $$ > ../ready; exec sleep 600'"))
    repo.commit()
    words = [sys.executable, "-m", "featledger_cli", "audit", "--rerun", "--json"]
    with subprocess.Popen(words, cwd=repo.root, stdout=subprocess.PIPE) as process:
        sleeper = int((tmp_path / "ready").read_text())
        process.send_signal(signal.SIGTERM)
        findings = json.load(process.stdout)["findings"]
    assert process.returncode == 1 and findings[0]["kind"] == "cancelled"
    assert not psutil.pid_exists(sleeper)


def test_schema_faults_are_one_warning_each(repo, audit):
    repo.write_ledger(
        *(feature(f"W{n}", "nearly") for n in range(30)),
        {"id": "S", "description": "Has no status"},
        {"description": "Has no id", "status": "pending"},
        feature("D"),
        feature("D", description="A twin"),
        feature("T", steps=3),
        feature("X", dependencies=["D", "gone"]),
        feature("P", passes=True),
    )
    repo.commit()
    assert audit()[1] == {
        *[("unknown_status", None), ("missing_status", "S"), ("missing_id", "@32"), ("duplicate_id", "D")],
        *[("wrong_type", "T"), ("dangling_dependency", "X"), ("disagreement", "P")],
    }


@pytest.mark.slow
def test_annotations_point_at_the_item_and_nothing_else_commands_the_runner(branch, cli, monkeypatch):
    branch.write("say.sh", "printf '::notice::a\\n  ::notice::b\\nx ##[notice]c\\n'; exit 1")
    branch.write_ledger(*branch.items(), feature("::a,50%\n##[notice]", "passing", "bash say.sh"))
    branch.commit()
    line = (branch.root / LEDGER).read_text().partition('"id": "::a')[0].count("\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    for flags in ([], ["--json"]):
        done = cli("audit", "--rerun", *flags)
        lines = [each for each in (done.out + done.err).splitlines() if re.search(r"^\s*::|##\[", each)]
        assert all(re.match(rf"::(error|warning) file={LEDGER},line={line},", each) for each in lines)
        assert "title=featledger rerun_failed %3A%3Aa%2C50%25 " in lines[0]
        assert "notice::b" in done.err
    assert done.json["findings"][0]["id"] == "::a,50%\n##[notice]"
    assert "::error" not in cli("audit", "--rerun", "--no-annotations").out


@pytest.mark.slow
def test_the_hook_judges_what_is_staged(branch, audit):
    items = branch.items()
    branch.write_ledger(*items[:2])
    assert audit("--staged") == (set(), set())

    entry = re.search(r"entry: featledger (.*)", HOOKS.read_text())[1]
    hook = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m featledger_cli {entry}\n"
    branch.write(".git/hooks/pre-commit", hook).chmod(0o755)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        branch.git("commit", "-am", "Drop it")
    assert "removed F3" in refusal.value.stderr

    branch.git("add", LEDGER)
    branch.write_ledger(*items)
    assert audit("--staged")[0] == {("removed", "F3")}
    branch.git("commit", "--no-verify", "-m", "Drop it")
    assert audit("--staged") == (set(), {("removed", "F3")})
