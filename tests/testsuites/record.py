"""Record what the real test runners print for the commands in cases/.

    python tests/testsuites/record.py NODE_MODULES [RUNNER...]

NODE_MODULES holds jest, vitest, mocha and @playwright/test. node, make, cargo and go come from PATH.
"""

import json
import os
import re
import sys
import tempfile
import threading
import tomllib
from pathlib import Path

from featledger.model.agent_detection import AGENT_VARIABLES
from featledger.process.command import run_command

HERE = Path(__file__).parent


def record(runner, modules, scratch):
    plan = tomllib.loads((HERE / "cases" / f"{runner}.toml").read_text())
    root = scratch / runner
    for name, content in plan["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    (root / "node_modules").symlink_to(modules)
    env = {
        "PATH": f"{modules / '.bin'}{os.pathsep}{os.environ['PATH']}",
        "PLAYWRIGHT_BROWSERS_PATH": str(scratch / "browsers"),
        "GOPROXY": "off",
        "npm_config_registry": "http://registry.invalid",
        "npm_config_update_notifier": "false",
        "RUST_BACKTRACE": "0",
        "CARGO_HOME": str(scratch / "cargo-home"),
    }
    places = {
        root: "/project",
        modules: "/project/node_modules",
        scratch: "/scratch",
        Path.home(): "/home/me",
    }

    def run(command):
        quiet = {"cancel": threading.Event(), "on_output": lambda chunk: None}
        outcome = run_command(command, cwd=root, timeout=120, log=scratch / "log", env=env, **quiet)
        text = outcome.text.replace(os.path.relpath(modules, root), "node_modules")
        text = re.sub(r"(?<=location searched: ).*", "the registry", text)
        for place, name in places.items():
            text = text.replace(str(place), name)
        return {"exit": outcome.exit_code, "lines": text.split("\n")}

    recording = {"version": run(plan["version"])["lines"][0], "runs": {c: run(c) for c in plan["cases"]}}
    text = json.dumps(recording, indent=1, ensure_ascii=False) + "\n"
    (HERE / "recorded" / f"{runner}.json").write_text(text)


if __name__ == "__main__":
    for variable in (*AGENT_VARIABLES, "CI"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as folder:
        for runner in sys.argv[2:] or sorted(path.stem for path in (HERE / "cases").glob("*.toml")):
            record(runner, Path(sys.argv[1]).resolve(), Path(folder).resolve())
