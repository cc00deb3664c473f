"""What the calls that agents make all day, and the workbench's start, may load and run."""

import json
import subprocess
import sys

import pytest

from featledger.gate.verification import verify
from support import feature

WATCHED = """
import json, sys
started = []
sys.addaudithook(lambda event, details: event == "subprocess.Popen" and started.append(details[1]))
{code}
print(json.dumps([list(sys.modules), started]))
"""
HEAVY = {"ast_grep_py", "markdown_it", "psutil", "pydantic", "watchfiles", "featledger.history.replay"}


def watched(repo, code):
    """The modules that the code loads in a new process, and the commands that it starts."""
    command = [sys.executable, "-c", WATCHED.format(code=code)]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    modules, started = json.loads(done.stdout.splitlines()[-1])
    return set(modules), started


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["list", "--json"], {"tempfile"}), (["start", "B"], set())],
    ids=["list", "start"],
)
def test_a_brief_verb_loads_little_and_starts_git_twice(repo, words, unwanted):
    repo.write("A.txt", "built")
    repo.begin(feature("A", command="grep built A.txt"), feature("B"))
    verify(repo.open(), "A")
    modules, started = watched(repo, f"from featledger_cli.main import main\nassert main({words}) == 0")
    assert modules & {*HEAVY, *unwanted, "difflib", "featledger.notes.journal.reader"} == set()
    assert len(started) == 2, started


def test_the_workbench_loads_nothing_heavy_before_its_first_rows(repo):
    modules, started = watched(repo, "import featledger_tui.app, featledger.watch.watcher")
    assert (modules & HEAVY, started) == (set(), [])


def test_lint_of_plain_commands_and_prose_loads_no_grammar(repo):
    repo.begin(feature("A", "passing", command="grep -q 'built' A.txt", steps=["Open the page."]))
    modules, _ = watched(repo, "from featledger_cli.main import main\nmain(['lint', '--json'])")
    assert "featledger.curate.lint.references" in modules
    assert "ast_grep_py" not in modules
