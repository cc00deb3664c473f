"""The demo's git project, made in a temporary folder and removed afterwards."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

from featledger import gate
from featledger.model.agents import AGENT_VARIABLES
from featledger.model.errors import GitError
from featledger.snapshot import Project, open_project

_APP = tomllib.loads(resources.files(__package__).joinpath("notes_app.toml").read_text(encoding="utf-8"))
FEATURES: dict[str, dict[str, Any]] = {feature["id"]: feature for feature in _APP["features"]}

_GIT_SETTINGS = {
    "user.name": "Demo agent",
    "user.email": "agent@example.com",
    # Git reads these two from the home folder even when it is given no global config.
    "core.excludesFile": os.devnull,
    "core.attributesFile": os.devnull,
}


@contextmanager
def demo_project() -> Iterator[Project]:
    with tempfile.TemporaryDirectory(prefix="featledger-demo-") as name:
        folder = Path(name).resolve()
        with _own_environment(folder / "bin"):
            _lay_out(folder / "notes")
            project = open_project(folder / "notes")
            # In the story it is the viewer who catches the agent out.
            gate.set_auto_check(project, False)
            yield project


@contextmanager
def _own_environment(programs: Path) -> Iterator[None]:
    """Shut out the user's git, Python and agent settings, and make `python` mean the one that runs us."""
    programs.mkdir()
    (programs / "python").symlink_to(sys.executable)
    before = dict(os.environ)
    for name in before:
        if name.startswith(("GIT_", "PYTHON")) or name in AGENT_VARIABLES:
            del os.environ[name]
    os.environ.update(
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        PATH=os.pathsep.join([str(programs), *os.get_exec_path()]),
    )
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _lay_out(root: Path) -> None:
    root.mkdir()
    for name, text in _APP["files"].items():
        _append(root / name, text)
    for feature in FEATURES.values():
        if "test" in feature:
            test = f"def test_{feature['name']}(self):\n{textwrap.indent(feature['test'], '    ')}"
            _add_method(root / "test_notes.py", test)
        if feature.get("built"):
            write_code(root, feature["id"])
    ledger = {"project": "notes", "features": [_ledger_item(feature) for feature in FEATURES.values()]}
    _append(root / "feature_list.json", json.dumps(ledger, indent=2) + "\n")
    write_journal(root, "First session", "Built the notebook. F01 to F04 are done.")
    _git(root, "init", "--initial-branch=main")
    for setting, value in _GIT_SETTINGS.items():
        _git(root, "config", setting, value)
    commit(root, "Build the notebook")


def _ledger_item(feature: dict[str, Any]) -> dict[str, Any]:
    copied = ("id", "category", "description", "steps", "dependencies")
    item = {name: feature[name] for name in copied if name in feature}
    if "test" in feature:
        item["verification"] = f"python -B -m unittest -k {feature['name']}"
    return item | {"status": "passing" if feature.get("built") else "not_started", "evidence": ""}


def write_code(root: Path, id: str) -> None:
    feature, source = FEATURES[id], root / "notes.py"
    if "rewrites" in feature:
        source.write_text(source.read_text(encoding="utf-8").replace(*feature["rewrites"]), encoding="utf-8")
    _add_method(source, feature["code"])


def write_journal(root: Path, title: str, body: str) -> None:
    _append(root / "progress.md", f"\n## {time.strftime('%Y-%m-%d %H:%M')} {title}\n\n{body}\n")


def write_backlog(root: Path, text: str) -> None:
    _append(root / "BACKLOG.md", f"- [ ] {text}\n")


def commit(root: Path, message: str) -> None:
    _git(root, "add", "--all")
    _git(root, "commit", "--allow-empty", "--message", message)


def _add_method(path: Path, method: str) -> None:
    _append(path, "\n" + textwrap.indent(method, "    "))


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def _git(root: Path, *args: str) -> None:
    try:
        done = subprocess.run(
            ["git", *args], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    except FileNotFoundError as error:
        raise GitError("The demo needs git, which is not on PATH.") from error
    if done.returncode:
        raise GitError(f"git {args[0]} failed in the demo's project: {done.stderr.strip()}")
