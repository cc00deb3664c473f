"""One call of the installed `featledger hook`, about nothing of ours, against a bare Python start."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.figures import Figure, interleaved
from bench.project import ENVIRONMENT

HOOK = [str(Path(sys.executable).with_name("featledger")), "hook", "claude"]
BARE = [sys.executable, "-c", "pass"]
CONFIG = 'lint = ["*.js: node --check {file}"]\nprotect = ["migrations/", "*.lock"]\n'


def measure(project: Path) -> Iterator[Figure]:
    def milliseconds(command: list[str], event: bytes = b"") -> float:
        began = time.perf_counter()
        done = subprocess.run(command, cwd=project, env=ENVIRONMENT, input=event, capture_output=True)
        elapsed = time.perf_counter() - began
        # A fault would be quick too.
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b""), done
        return elapsed * 1000

    (project / ".featledger.toml").write_text(CONFIG)
    for command in (["add", "-A"], ["-c", "user.name=B", "-c", "user.email=b@example.com", "commit", "-qm."]):
        subprocess.run(["git", *command], cwd=project, env=ENVIRONMENT, check=True)
    tools = {
        "Edit": {"file_path": str(project / "module_1.py"), "old_string": "1", "new_string": "2"},
        "Bash": {"command": "python -m pytest -q tests | tail -5"},
    }
    for tool, given in tools.items():
        for when, name in (("before", "PreToolUse"), ("after", "PostToolUse")):
            event = {"hook_event_name": name, "cwd": str(project), "tool_name": tool, "tool_input": given}
            call = partial(milliseconds, HOOK, json.dumps(event).encode())
            ours, floor = interleaved(31, call, partial(milliseconds, BARE))
            yield Figure(f"hook {when} {tool}", "ms", ours, floor)
            yield Figure(f"hook {when} {tool} / bare Python", "x", ours / floor, target=4)
