"""A command and an environment that run the checkout's code, and tell when the user's ran instead."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from featledger.git.repository import list_files
from featledger.process.environment import own_environment

_PRELOAD = Path(__file__).with_name("preload")
_PATH = re.compile(r"(?<![\w./~-])(?:~|\$HOME|\$\{HOME\})?(?:/[\w.@+-]++)++")
_INSTALLERS = ("uv", "poetry", "pdm")
# Installing from the checkout would leave the user's environment pointing at a folder that is about to go.
_WITHOUT_INSTALLING = """#!/bin/sh
case "$1 $2" in "sync "* | "venv "* | "install "* | "pip install" | "pip sync") exit 0 ;; esac
exec {program} "$@"
"""


class Isolation:
    def __init__(self, root: Path, checkout: Path, scratch: Path, env: Mapping[str, str]) -> None:
        self._root = root
        self._checkout = checkout
        self._report = scratch / "users-code"
        # A copy, since featledger itself may be installed inside the user's tree.
        self._preload = shutil.copytree(_PRELOAD, scratch / "preload")
        self._tracked = set(list_files(root))
        spellings = "|".join(map(re.escape, {str(root), str(root).replace(" ", "\\ ")}))
        self._spelled_out = re.compile(rf"(?<![\w.-])(?:{spellings})(?![\w.@+-])")
        self.environment = self._environment(scratch / "bin", env)

    def relocate(self, text: str) -> str:
        """The text with each path into the user's tree turned to the checkout."""
        text = self._spelled_out.sub(lambda _: str(self._checkout), text)
        return _PATH.sub(lambda found: self._through_links(found[0]), text)

    def command(self, command: str) -> str:
        preload = f"PYTHONPATH={shlex.quote(str(self._preload))}:"
        return re.sub(r"\bPYTHONPATH=", lambda _: preload, self.relocate(command))

    def users_code_that_ran(self, output: str) -> str | None:
        """A file that the preloaded scripts reported, or that a stack trace names."""
        if self._report.exists():
            reported = os.fsdecode(self._report.read_bytes())
            self._report.unlink()  # the next run starts afresh
            return reported.partition("\n")[0]
        frames = re.findall(rf"{re.escape(str(self._root))}/([^\n:\"]++)(?::\d|\", line \d)", output)
        return next((str(self._root / name) for name in frames if name in self._tracked), None)

    def _through_links(self, written: str) -> str:
        path = Path(os.path.expanduser(os.path.expandvars(written)))
        for folder in (*reversed(path.parents), path):
            if os.path.realpath(folder) == str(self._root):
                return str(self._checkout / path.relative_to(folder)) + "/" * written.endswith("/")
        return written

    def _environment(self, programs: Path, env: Mapping[str, str]) -> dict[str, str]:
        programs.mkdir()
        for name in _INSTALLERS:
            if program := shutil.which(name):
                (programs / name).write_text(_WITHOUT_INSTALLING.format(program=shlex.quote(program)))
                (programs / name).chmod(0o755)
        moved = {name: self.relocate(value) for name, value in {**own_environment(), **env}.items()}
        has_crate = (self._root / "Cargo.toml").exists()
        return moved | {
            "FEATLEDGER_SCRATCH_ROOT": str(self._root),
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
