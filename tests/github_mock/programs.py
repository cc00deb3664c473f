"""Makes a fake GitHub in a folder, with a `gh` for it in the folder's `bin`.

The folder gets hub.json (the model), gh-token (empty it to log out) and gh-calls (one command a line).
The test makes hub.git, the bare repository.
"""

import os
import shlex
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from github_mock import model

# `make github` sets it to a folder with bin/gh and node_modules.
TOOLS = os.environ.get("FEATLEDGER_GITHUB") and Path(os.environ["FEATLEDGER_GITHUB"]).absolute()


def stand_in(folder):
    model.create(folder / "hub.json", "https://github.invalid")
    code = "import sys; from github_mock.stand_in import main; main(*sys.argv[1:])"
    command = [sys.executable, "-SP", "-c", code, folder / "hub.json"]
    _write_gh(folder, {"PYTHONPATH": Path(__file__).parents[1]}, command)


@contextmanager
def real_gh(folder):
    """Gives the server, whose `requests` are the log."""
    from github_mock.server import HOST, serving  # its libraries take a second to load

    model.create(folder / "hub.json", f"http://{HOST}")
    with serving(folder / "hub.json", TOOLS / "node_modules") as server:
        _write_gh(folder, server.environment(), [TOOLS / "bin" / "gh"])
        yield server


def _write_gh(folder, variables, command):
    """The program gets an empty environment and a home of its own, so it knows no real login."""
    variables = {"HOME": folder / "gh-home", "PATH": Path(shutil.which("git")).parent} | variables
    words = shlex.join([*(f"{name}={value}" for name, value in variables.items()), *map(str, command)])
    here, program = shlex.quote(str(folder)), folder / "bin" / "gh"
    (folder / "gh-token").write_text("made-up\n")
    (folder / "gh-calls").touch()
    program.parent.mkdir(exist_ok=True)
    program.write_text(
        f"#!/bin/sh\nprintf '%s\\n' \"$*\" >> {here}/gh-calls\nread -r token < {here}/gh-token\n"
        f'exec env -i GH_TOKEN="$token" {words} "$@"\n'
    )
    program.chmod(0o755)
