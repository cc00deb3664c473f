"""One call of the installed `featledger hook`, about nothing of ours, against a bare Python start."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

from bench.figures import Figure, interleaved
from bench.programs import ENVIRONMENT, FEATLEDGER, commit_all
from bench.run import Run

HOOK = [FEATLEDGER, "hook", "claude"]
BARE = [sys.executable, "-c", "pass"]
CONFIG = 'lint = ["*.js: node --check {file}"]\nprotect = ["migrations/", "*.lock"]\n'


def measure(run: Run) -> Iterator[Figure]:
    project = run.new_project()

    def milliseconds(command: list[str], event: bytes = b"") -> float:
        began = time.perf_counter()
        done = subprocess.run(command, cwd=project, env=ENVIRONMENT, input=event, capture_output=True)
        elapsed = time.perf_counter() - began
        # A fault would be quick too.
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b""), done
        return elapsed * 1000

    (project / ".featledger.toml").write_text(CONFIG)
    commit_all(project, "Configure")
    tools = {
        "Edit": {"file_path": str(project / "module_1.py"), "old_string": "1", "new_string": "2"},
        "Bash": {"command": "python -m pytest -q tests | tail -5"},
    }
    for tool, given in tools.items():
        for when, name in (("before", "PreToolUse"), ("after", "PostToolUse")):
            event = {"hook_event_name": name, "cwd": str(project), "tool_name": tool, "tool_input": given}
            call = partial(milliseconds, HOOK, json.dumps(event).encode())
            ours, floor = interleaved(run.rounds(31), call, partial(milliseconds, BARE))
            yield Figure(f"hook {when} {tool}", "ms", ours, floor, beside="bare Python", times=4)
