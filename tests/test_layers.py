"""The import layers, read from the source and confirmed in running processes."""

import ast
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

from featledger.gate.transitions import block
from featledger.gate.undo.stack import undo
from featledger_cli.verbs import VERBS
from support import feature

ROOT = Path(__file__).resolve().parents[1]

# A part of the core imports only from itself and from earlier lines.
LAYERS = [
    {"model"},
    {"views.labels", "files", "shell", "notes"},
    {"ledger"},
    {"store"},
    {"process"},
    {"servers"},
    {"config"},
    {"git"},
    {"project"},
    {"source", "history"},
    {"testsuites", "comparison"},
    {"snapshot"},
    {"controls"},
    {"gate", "watch"},
    {"curate", "audit", "blame", "report"},
    {"proving", "trackers"},
    {"extract", "agents"},
    {"jobs"},
    {"planning", "proving.writing"},
    {"views"},
    {"api", "schemas"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
FRONT_END = {"textual", "rich", "argparse", "featledger_tui", "featledger_cli"}

HEADLESS = {
    "undo": ["--yes"],
    "redo": ["--yes"],
    "init": ["--yes"],
    "servers": [],
    "merge": ["feature_list.json"] * 3,
    "status": [],
    "list": [],
    "show": ["A"],
    "next": [],
    "start": ["A"],
    "verify": ["A"],
    "blame": ["A"],
    "prove": [],
    "audit": [],
    "claim": ["B", "--note", "Tried it"],
    "bind": ["B", "--command", "test -d .git"],
    "add": ["--description", "A user logs in", "--yes"],
    "edit": ["A", "--description", "A user logs out", "--yes"],
    "block": ["A", "--reason", "Later"],
    "unblock": ["C"],
    "deprecate": ["A", "--yes"],
    "reopen": ["D", "--yes"],
    "attest": ["B", "--note", "Tried it", "--yes"],
    "review": [],
    "run": ["--agent-command", "true"],
    "plan": ["issues.json", "--agent-command", """echo '{"items": ["A user pays"]}'""", "--yes"],
    "job": [],
    "backlog": [],
    "lesson": [],
    "import": ["issues.json"],
    "sync": [],
    "lint": ["--dismiss", "A", "too_broad", "--yes"],
    "log": [],
    "extract": [],
    "doctor": [],
    "report": [],
    "hook": ["git"],
    "brief": [],
    "completion": ["bash"],
    "schema": ["config"],
    "accept": ["--all", "--yes"],
    "restore": ["--all", "--yes"],
}


# A new interpreter that loads what most verbs share, and then forks for each command line that it is sent.
FORKING = """
import json, os, sys
import featledger.api
from featledger_cli.main import main

for line in sys.stdin:
    if not os.fork():
        folder, words = json.loads(line)
        os.chdir(folder)
        answer = os.dup(1)
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        os.write(answer, json.dumps([main(words), list(sys.modules)]).encode() + b"\\n")
        os._exit(0)
    assert os.wait()[1] == 0
"""


@pytest.fixture(scope="module")
def run_afresh():
    """Runs a command line in a folder, and gives its exit code and the packages loaded by its end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", FORKING], text=True, **pipes) as parent:

        def run(folder, *words):
            print(json.dumps([str(folder), words]), file=parent.stdin, flush=True)
            code, names = json.loads(parent.stdout.readline())
            return code, {name.partition(".")[0] for name in names}

        yield run


def modules(package):
    """Each module's dotted name, with its syntax tree."""
    folder = ROOT / package
    return [
        (".".join(path.relative_to(folder.parent).with_suffix("").parts), ast.parse(path.read_bytes()))
        for path in sorted(folder.rglob("*.py"))
    ]


@pytest.fixture(scope="module")
def core():
    return modules("core/featledger")


def imports(module, tree):
    """Every dotted name that a module imports, at the top or inside a function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            source = importlib.util.resolve_name(source, module.rpartition(".")[0])
            yield from (f"{source}.{alias.name}" for alias in node.names)


def part_of(name):
    package, part, module, *_ = [*name.split("."), "", ""]
    part = f"{part}.{module}" if f"{part}.{module}" in DEPTH else part
    return part if package == "featledger" and part in DEPTH else None


def breaks_layers(module, name):
    own, other = part_of(module), part_of(name)
    if other is None or other == own:
        return False
    return own is None or DEPTH[other] >= DEPTH[own]


def loaded_packages(done):
    """The packages in the report that Python prints under PYTHONPROFILEIMPORTTIME."""
    lines = [line for line in done.stderr.splitlines() if line.startswith("import time:")]
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_every_part_of_the_core_has_a_layer(core):
    homeless = [module for module, _ in core if part_of(module) is None]
    assert homeless == ["featledger.__init__"]


def test_the_core_imports_only_from_earlier_layers(core):
    broken = [
        f"{module} imports {name}"
        for module, tree in core
        for name in imports(module, tree)
        if breaks_layers(module, name) or name.partition(".")[0] in FRONT_END
    ]
    assert broken == []


@pytest.mark.parametrize(
    "source",
    ["from featledger import gate", "def late():\n import featledger.git", "from ..store import x"],
)
def test_a_breach_would_be_noticed(source):
    module = "featledger.ledger.find"
    assert [breaks_layers(module, name) for name in imports(module, ast.parse(source))] == [True]


def runs_git(module, tree):
    """Whether it imports a way to start git, or writes an argument list for it."""
    starters = ("featledger.git.command.", "git.")
    lists = (node.elts for node in ast.walk(tree) if isinstance(node, ast.List | ast.Tuple) and node.elts)
    return any(f"{name}.".startswith(starters) for name in imports(module, tree)) or any(
        getattr(words[0], "value", None) == "git" for words in lists
    )


def test_only_the_git_package_runs_git(core):
    everything = [*core, *modules("tui/featledger_cli"), *modules("tui/featledger_tui")]
    running = {".".join(module.split(".")[:2]) for module, tree in everything if runs_git(module, tree)}
    assert running == {"featledger.git"}


@pytest.mark.parametrize("source", ["import git", "from featledger.git import command", "run(['git', 'gc'])"])
def test_running_git_would_be_noticed(source):
    assert runs_git("featledger.jobs.driver", ast.parse(source))


def test_the_core_prints_nothing(core):
    printing = [
        module
        for module, tree in core
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and node.id == "print"
    ]
    # The supervisor is a program of its own, and its stdout is the check's output.
    assert set(printing) <= {"featledger.process.supervisor"}


def test_the_workbench_does_not_import_the_command_line():
    names = {name for module, tree in modules("tui/featledger_tui") for name in imports(module, tree)}
    assert "featledger_cli" not in {name.partition(".")[0] for name in names}


def test_loading_the_whole_core_loads_no_front_end(core):
    plugin = "featledger.testsuites.runners._pytest_fork_plugin"  # only the project's pytest loads it
    names = ", ".join(module.removesuffix(".__init__") for module, _ in core if module != plugin)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", f"import {names}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "featledger" in loaded_packages(done)
    assert loaded_packages(done) & FRONT_END == set()


@pytest.mark.parametrize("verb", sorted(VERBS.keys() - {"demo", "mcp", "serve"}))
@pytest.mark.parametrize(
    ("flags", "unwanted"), [([], {"textual"}), (["--json"], {"textual", "rich"})], ids=["text", "json"]
)
def test_a_headless_verb_loads_no_textual_and_for_json_no_rich(repo, run_afresh, verb, flags, unwanted):
    repo.write("A.txt", "built")
    repo.write_ledger(
        feature("A", command="grep built A.txt"),
        feature("B"),
        feature("C", "blocked"),
        feature("D", "passing"),
    )
    repo.write("issues.json", '[{"title": "Slow search"}]')
    if verb == "run":
        repo.begin(feature("A", command="grep built A.txt"))
    if verb in ("undo", "redo"):
        for reason in ("One to undo", "One to redo"):
            block(repo.open(), "C", reason)
        undo(repo.open())
    code, packages = run_afresh(repo.root, verb, *HEADLESS[verb], *flags)
    # Nothing is broken, has a test, or names a tracker.
    assert code == {"blame": 1, "prove": 1, "sync": 4}.get(verb, 0)
    assert "featledger_cli" in packages
    assert packages & unwanted == set()


def test_a_verb_that_loads_rich_would_be_noticed(repo, run_afresh):
    repo.write_ledger(feature("A"))
    assert "rich" in run_afresh(repo.root, "status")[1]
