import json

import psutil
import pytest

from featledger.agents.hooks import lint
from hook_calls import answer, logged, payload, wrote
from support import feature

NO_TABS = "! grep -Hn TAB {file}"


def linting(repo, *entries):
    repo.write(".featledger.toml", f"lint = {json.dumps(entries)}\n")
    repo.begin(feature("F1"))


def test_errors_reach_the_agent_for_matching_files_only(repo, tmp_path):
    linting(repo, f"*.py: {NO_TABS}", "docs/: false")
    told = wrote(repo, "src/app.py", "fine\nTAB\n")
    assert told["decision"] == "block" and "src/app.py:2:TAB" in told["reason"]
    assert logged(repo, "lint") == [told["reason"]]
    assert "exit 1" in wrote(repo, "docs/a.md")["reason"]
    assert wrote(repo, "src/app.py") is None
    assert wrote(repo, "notes.txt", "TAB") is None
    assert wrote(repo, "../outside.py", "TAB") is None
    assert wrote(repo, "src/app.py", "TAB", read_only=True) is None


@pytest.mark.parametrize("entry", ["! cat", "*:! cat {file}", '! cat "{file}"', "! cat '{file}'"])
def test_a_name_is_never_code_or_an_option(repo, entry):
    linting(repo, entry)
    assert "its text" in wrote(repo, "-a 'b\" $(touch ran).py", "its text")["reason"]
    assert not (repo.root / "ran").exists()


def test_each_file_of_a_patch_is_linted(repo):
    linting(repo, NO_TABS)
    for name in ("a.py", "moved.py"):
        repo.write(name, "TAB\n")
    lines = ["Begin Patch", "Add File: a.py", "Update File: b.py", "Move to: moved.py", "End Patch"]
    patch = "".join(f"*** {line}\n" for line in lines)
    told = answer(payload(repo.root, "PostToolUse", "apply_patch", command=patch), "codex")
    text = told["hookSpecificOutput"]["additionalContext"]
    assert "a.py:1" in text and "moved.py:1" in text and "b.py" not in text


def test_output_is_cleaned_and_bounded(repo):
    linting(repo, r"printf '\033[31mred\033[0m\033]0;title\a\n'; seq 50000; false")
    text = wrote(repo, "app.py")["reason"]
    assert "\nred\n1\n" in text and "\x1b" not in text and "left out" in text
    assert len(text) < lint.FEEDBACK_CHARACTERS + 100


def test_a_linter_that_is_missing_is_a_fault_and_the_next_still_runs(repo):
    linting(repo, "no-such-linter", NO_TABS)
    assert "no-such-linter" not in wrote(repo, "app.py", "TAB")["reason"]
    assert "no-such-linter was not found" in logged(repo, "fault")[0]


def test_a_linter_that_hangs_is_ended_with_its_children(repo, hang):
    linting(repo, f"tail -f {{file}} & {hang}")
    assert wrote(repo, "hangs-the-linter.py") is None
    assert "timed out" in logged(repo, "fault")[0]
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(repo.root)]


def test_a_command_that_no_person_accepted_does_not_run(repo):
    linting(repo, NO_TABS)
    repo.write(".featledger.toml", 'lint = "touch ran"\n')
    wrote(repo, "app.py")
    assert not (repo.root / "ran").exists()
    assert "no person has accepted" in logged(repo, "fault")[0]
