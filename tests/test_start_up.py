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
OPEN_WORKBENCH = """
from featledger_cli.main import main
from featledger_cli.verbs import workbench
from featledger.views.session import LiveSession

def leave_once_all_is_read(session, snapshot, consider=LiveSession.consider):
    consider(session, snapshot)
    if snapshot.timeline:
        sys.modules["textual.app"].active_app.get().exit()

LiveSession.consider, workbench.require_screen = leave_once_all_is_read, lambda _: None
sys.modules["os"].environ["TEXTUAL_DRIVER"] = "textual.drivers.headless_driver:HeadlessDriver"
assert main([]) == 0
"""
HEAVY = {"ast_grep_py", "markdown_it", "psutil", "pydantic", "watchfiles", "featledger.history.replay"}
NOT_FOR_BRIEF_VERBS = {
    *["dataclasses"] * (sys.version_info < (3, 14)),  # from then on, argparse loads it for its colours
    *("difflib", "rich", "shutil", "tempfile"),
    *("featledger.history.versions", "featledger.model.approvals", "featledger.model.proving"),
    *("featledger.notes.journal.reader", "featledger.snapshot.findings.items"),
}


def watched(repo, code):
    """The modules that the code loads in a new process, and the commands that it starts."""
    command = [sys.executable, "-c", WATCHED.format(code=code)]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    modules, started = json.loads(done.stdout.splitlines()[-1])
    return set(modules), started


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["list", "--json"], {"featledger.store.events", "featledger.gate.writes"}),
        (["start", "B"], {"featledger.views.shapes"}),
        (["block", "B", "--reason", "Waits for a key"], {"featledger.views.shapes"}),
    ],
    ids=["list", "start", "block"],
)
def test_a_brief_verb_loads_little_and_starts_git_twice(repo, words, unwanted):
    repo.write("A.txt", "built")
    repo.begin(feature("A", command="grep built A.txt"), feature("B"))
    verify(repo.open(), "A")
    modules, started = watched(repo, f"from featledger_cli.main import main\nassert main({words}) == 0")
    assert modules & {*HEAVY, *NOT_FOR_BRIEF_VERBS, *unwanted} == set()
    assert len(started) == 2, started


def test_masking_a_plain_sentence_compiles_no_shape_of_a_secret(repo):
    code = """
import os, re
from featledger.model.secrets import mask
os.environ.clear()
compiled, real = [], re.compile
re.compile = lambda pattern, flags=0: compiled.append(pattern) or real(pattern, flags)
mask("Waits for the designer")
assert compiled and not [each for each in compiled if "<secret>" in each], compiled
"""
    watched(repo, code)


def test_the_workbench_loads_nothing_heavy_before_its_first_rows(repo):
    modules, started = watched(repo, "import featledger_tui.app, featledger.watch.watcher")
    assert (modules & HEAVY, started) == (set(), [])


def test_an_open_workbench_does_without_openssl_and_textuals_palette(repo):
    repo.write("A.txt", "built")
    repo.begin(feature("A", command="grep built A.txt"), feature("B"))
    verify(repo.open(), "A")
    modules, _ = watched(repo, OPEN_WORKBENCH)
    assert "featledger.history.replay" in modules
    assert modules & {"_ssl", "_hashlib", "textual.command", "textual.widgets._input"} == set()


def test_what_was_left_out_of_textual_can_still_be_imported(repo):
    later = (
        "import ssl, textual.command\nssl.create_default_context(), textual.command.CommandPalette.is_open"
    )
    watched(repo, f"from featledger_tui.lean import import_textual\nimport_textual()\n{later}")


def test_textual_uses_its_palette_only_where_a_palette_is_asked_for():
    from textual import app, command

    taken = {
        name for name, value in vars(app).items() if getattr(value, "__module__", "") == command.__name__
    }
    methods = {name: each.__code__ for name, each in vars(app.App).items() if hasattr(each, "__code__")}
    users = {name for name, code in methods.items() if taken & set(code.co_names)}
    assert users == {"action_command_palette", "search_commands", "search_themes"}


def test_lint_of_plain_commands_and_prose_loads_no_grammar(repo):
    repo.begin(feature("A", "passing", command="grep -q 'built' A.txt", steps=["Open the page."]))
    modules, _ = watched(repo, "from featledger_cli.main import main\nmain(['lint', '--json'])")
    assert "featledger.curate.lint.references" in modules
    assert "ast_grep_py" not in modules
