"""A command and an environment that run the checkout's code, and tell when the user's ran instead."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from featledger.git.repository import list_files
from featledger.process.borrowed import borrowed_at
from featledger.process.environment import command_environment
from featledger.process.relocation import Relocation, with_preload

_PRELOAD = Path(__file__).with_name("preload")
_INSTALLERS = ("uv", "poetry", "pdm")
# Installing from the checkout would leave the user's environment pointing at a folder that is about to go.
_WITHOUT_INSTALLING = """#!/bin/sh
case "$1 $2" in "sync "* | "venv "* | "install "* | "pip install" | "pip sync") exit 0 ;; esac
exec {program} "$@"
"""


def copy_preload(folder: Path) -> Path:
    """A copy is loaded, since featledger itself may be installed inside the user's tree."""
    return shutil.copytree(_PRELOAD, folder, dirs_exist_ok=True)


class Isolation:
    def __init__(self, root: Path, checkout: Path, scratch: Path, env: Mapping[str, str]) -> None:
        self._root = root
        self._checkout = checkout
        self._report = scratch / "users-code"
        self._preload = copy_preload(scratch / "preload")
        self._tracked = set(list_files(root))
        self._borrowed = borrowed_at(root)  # a job's worktree has the person's tree behind it in turn
        self._relocations = [
            *([self._borrowed.relocate] if self._borrowed else []),
            Relocation(root, checkout),
        ]
        self.environment = self._environment(scratch / "bin", env)

    def relocate(self, text: str) -> str:
        """The text with each path into the user's tree turned to the checkout."""
        for relocation in self._relocations:
            text = relocation(text)
        return text

    def command(self, command: str) -> str:
        return with_preload(self.relocate(command), self._preload)

    def users_code_that_ran(self, output: str) -> str | None:
        """A file that the preloaded scripts reported, or that a stack trace names."""
        if self._report.exists():
            reported = os.fsdecode(self._report.read_bytes())
            self._report.unlink()  # the next run starts afresh
            return reported.partition("\n")[0]
        frames = re.findall(rf"{re.escape(str(self._root))}/([^\n:\"]++)(?::\d|\", line \d)", output)
        return next((str(self._root / name) for name in frames if name in self._tracked), None)

    def _environment(self, programs: Path, env: Mapping[str, str]) -> dict[str, str]:
        programs.mkdir()
        for name in _INSTALLERS:
            if program := shutil.which(name):
                (programs / name).write_text(_WITHOUT_INSTALLING.format(program=shlex.quote(program)))
                (programs / name).chmod(0o755)
        variables, roots = command_environment(env), [str(self._root)]
        if borrowed := self._borrowed:
            variables, roots = borrowed.environment(variables), [*roots, borrowed.home]
            variables["PYTHONPATH"] = variables["PYTHONPATH"].removeprefix(str(borrowed.preload)).lstrip(":")
        moved = {name: self.relocate(value) for name, value in variables.items()}
        has_crate = (self._root / "Cargo.toml").exists()
        return moved | {
            "FEATLEDGER_SCRATCH_ROOTS": "\n".join(roots),
            "FEATLEDGER_SCRATCH_CHECKOUT": str(self._checkout),
            "FEATLEDGER_SCRATCH_REPORT": str(self._report),
            "PATH": f"{programs}:{moved.get('PATH', os.defpath)}",
            "PYTHONPATH": ":".join(filter(None, (str(self._preload), moved.get("PYTHONPATH")))),
            # Python takes bytecode for fresh if the source has the same size and the same second.
            "PYTHONDONTWRITEBYTECODE": "1",
            "NODE_OPTIONS": f'{moved.get("NODE_OPTIONS", "")} --require "{self._preload}/report.cjs"',
            "CARGO_TARGET_DIR": str(self._checkout / "target") if has_crate else "target",
            "UV_NO_SYNC": "1",
            "PIP_DRY_RUN": "1",
            "POETRY_VIRTUALENVS_CREATE": "false",
        }
