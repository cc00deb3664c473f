"""The demo's git project, made in a temporary folder and removed afterwards."""

import json
import os
import shutil
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from featledger.gate.auto_check import set_auto_check
from featledger.git.worktrees import commit_all, create_repository
from featledger.jobs import control
from featledger.model.agent_detection import AGENT_VARIABLES
from featledger.model.errors import GitError, Refused
from featledger.project import Project, open_project
from featledger.store.job_locks import is_alive
from featledger_cli.demo import agent
from featledger_cli.demo.agent import APP, CUES, FEATURES, with_method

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
            set_auto_check(project, False)  # the job does the checking
            try:
                yield project
            finally:
                _end_a_persons_job(project)


def _end_a_persons_job(project: Project) -> None:
    """One that was started from the workbench would outlive it."""
    job = control.open_job(project)
    if job and is_alive(project.store, job.number):
        with suppress(Refused):  # it has just ended
            control.stop(project, job.number)
        while is_alive(project.store, job.number):
            time.sleep(0.05)


@contextmanager
def _own_environment(programs: Path) -> Iterator[None]:
    """Shut out the user's git, Python and agent settings, and make `python` mean the one that runs us."""
    programs.mkdir()
    for name in ("python", "python3"):
        (programs / name).symlink_to(sys.executable)
    (programs / "demo_agent.py").symlink_to(agent.__file__)
    before = dict(os.environ)
    for name in before:
        if name.startswith(("GIT_", "PYTHON")) or name in AGENT_VARIABLES:
            del os.environ[name]
    os.environ.update(
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        PATH=os.pathsep.join([str(programs), *os.get_exec_path()]),
        PYTHONPATH=str(programs),
        XDG_STATE_HOME=str(programs.with_name("state")),  # where a job's worktree would go
        XDG_CACHE_HOME=str(programs.with_name("cache")),
    )
    os.environ[CUES] = str(programs.with_name("cues"))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _lay_out(root: Path) -> None:
    """Commits the plan, and then each feature with its claim."""
    if not shutil.which("git"):
        raise GitError("The demo needs git, which is not on PATH.")
    files = dict(APP["files"])
    copied = ("id", "category", "description", "steps", "notes")
    items = {
        id: {name: feature[name] for name in copied if name in feature} | {"passes": False}
        for id, feature in FEATURES.items()
    }

    def commit(subject: str) -> None:
        ledger = {"project": "notes", "features": list(items.values())}
        for name, text in (files | {"feature_list.json": json.dumps(ledger, indent=2) + "\n"}).items():
            (root / name).write_text(text, encoding="utf-8")
        commit_all(root, subject)

    root.mkdir()
    create_repository(root, _GIT_SETTINGS)
    commit("Plan the notebook")
    for id, feature in FEATURES.items():
        if "rewrites" in feature:
            files["notes.py"] = files["notes.py"].replace(*feature["rewrites"])
        if "code" in feature:
            test = f"def test_{feature['name']}(self):\n{textwrap.indent(feature['test'], '    ')}"
            files["notes.py"] = with_method(files["notes.py"], feature["code"])
            files["test_notes.py"] = with_method(files["test_notes.py"], test)
        items[id]["passes"] = True
        if all(item["passes"] for item in items.values()):
            files["progress.md"] += f"\n## {time.strftime('%Y-%m-%d %H:%M')}\n\nAll features are done.\n"
        commit(f"{id}: {feature['description']}")
