import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import feature

# What bash does for the Tab key, with the cursor at the end of the line.
TAB = """
eval "$(featledger completion bash)"
for COMP_LINE in "$@"; do
  COMP_POINT=${#COMP_LINE} COMP_TYPE=9
  $(complete -p featledger | sed 's/.*-F \\([^ ]*\\).*/\\1/') featledger 2>/dev/null
  echo "${COMPREPLY[*]}"
done
"""


@pytest.fixture
def tab(repo):
    def press(*lines):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        command = ["bash", "-c", TAB, "bash", *(f"featledger {line}" for line in lines)]
        done = subprocess.run(
            command, cwd=repo.root, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        return [line.split() for line in done.stdout.splitlines()]

    return press


@pytest.mark.slow
def test_tab_offers_verbs_flags_actions_and_ids(repo, tab):
    repo.write_ledger(feature("F1"), feature("$(touch ran)"), feature("F3"))
    repo.write("sub/file", "")
    assert tab("./su", "sta", "verify --fo", "job p", "verify ") == [
        ["./sub/"],
        ["status", "start"],
        ["--force"],
        ["pause", "prompts"],
        ["F1", "@2", "F3"],
    ]
    assert not (repo.root / ".git" / "featledger").exists()


@pytest.mark.slow
def test_tab_offers_the_actions_of_each_verb_that_has_some(tab):
    assert tab("backlog d", "lesson a") == [["done", "drop"], ["add", "accept"]]


def test_tab_follows_a_named_ledger_and_offers_no_ambiguous_id(repo, tab, monkeypatch):
    monkeypatch.setenv("HOME", str(repo.root))
    repo.write("mine.json", json.dumps([feature("A"), feature("B"), feature("A")]))
    assert tab("--ledger ./mine.json unb", "start --ledger ~/mine.json ") == [["unblock"], ["@1", "B", "@3"]]


def test_tab_is_quiet_about_a_broken_ledger(repo, tab):
    repo.write("feature_list.json", "{")
    assert tab("start ") == [[]]
