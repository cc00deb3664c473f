"""Backlog.md and ralph-tui from npm, each with our items in its own format."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.programs import ENVIRONMENT, commit_all, git, timed
from bench.project import FIRST_ROW, Item, make_items
from bench.screen import Opening, Screen

BACKLOG, RALPH = "Backlog.md", "ralph-tui"
PACKAGES = ["backlog.md@1.52.0", "ralph-tui@0.11.0", "bun@1.5.0"]
PATIENCE = 15

_BACKLOG_CONFIG = """project_name: "bench"
default_status: "To Do"
statuses: ["To Do", "In Progress", "Done"]
task_prefix: "task"
remote_operations: false
check_active_branches: false
auto_commit: false
auto_open_browser: false
"""
_RALPH_CONFIG = """configVersion = "2.1"
agent = "claude"
command = "{agent}"
tracker = "json"
autoCommit = false
"""


def find_peers(scratch: Path) -> "Peers | None":
    prefix = Path(os.environ.get("PEERS") or scratch).resolve()
    programs = prefix / "node_modules" / ".bin"
    node, installed = shutil.which("node"), (programs / "ralph-tui").exists()
    if not node or not (installed or shutil.which("npm")):
        print("(no peers: Node and npm are needed, and were not found)")
        return None
    if not installed:
        print(f"(installing {', '.join(PACKAGES)})")
        install = ["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", "--no-update-notifier"]
        done = subprocess.run([*install, *PACKAGES], capture_output=True, text=True)
        if done.returncode:
            print(f"(no peers: npm failed)\n{done.stderr}")
            return None
    # Nothing else of the user's PATH is given, so that no real agent can be found.
    own = scratch / "bin"
    own.mkdir()
    for name in ("node", "git"):
        (own / name).symlink_to(shutil.which(name))
    (own / "claude").write_text("#!/bin/sh\necho 1.0.0\n")
    (own / "claude").chmod(0o755)
    path = os.pathsep.join(map(str, [own, programs, os.defpath]))
    quiet = {"DO_NOT_TRACK": "1", "NO_UPDATE_NOTIFIER": "1"}
    return Peers(scratch, ENVIRONMENT | quiet | {"PATH": path, "HOME": str(scratch), "TMPDIR": str(scratch)})


@dataclass
class Peers:
    scratch: Path
    environment: dict[str, str]

    def backlog(self, size: int, *arguments: str) -> tuple[float, str]:
        return timed(["backlog", *arguments], self.backlog_project(size), self.environment, PATIENCE)

    def board(self, size: int) -> Opening:
        screen = Screen(["backlog", "board"], self.backlog_project(size), self.environment)
        return Opening(screen, FIRST_ROW, f"({size // 2})")

    def ralph(self, size: int) -> Opening:
        """In a new folder each time, or it would offer to resume its last session."""
        root = self.scratch / "ralph"
        shutil.rmtree(root, ignore_errors=True)
        (root / ".ralph-tui").mkdir(parents=True)
        (root / ".ralph-tui/config.toml").write_text(_RALPH_CONFIG.format(agent=self.scratch / "bin/claude"))
        stories = [_story(item) for item in make_items(size)]
        (root / "prd.json").write_text(json.dumps({"name": "bench", "userStories": stories}))
        git(root, "init", "-q", "-b", "main")
        command = ["ralph-tui", "run", "--prd", "prd.json", "--no-setup", "--no-notify"]
        first_open = stories[size // 2]["id"]  # it lists those first
        return Opening(Screen(command, root, self.environment), first_open, f"{size // 2}/{size}")

    def backlog_project(self, size: int) -> Path:
        root = self.scratch / f"backlog-{size}"
        if not root.exists():
            (root / "backlog/tasks").mkdir(parents=True)
            (root / "backlog/config.yml").write_text(_BACKLOG_CONFIG)
            for number, item in enumerate(make_items(size), 1):
                (root / f"backlog/tasks/task-{number} - Thing.md").write_text(_task(number, item))
            git(root, "init", "-q", "-b", "main")
            commit_all(root, "Plan")
        return root


def _story(item: Item) -> Item:
    return {
        "id": item["id"],
        "title": item["description"],
        "description": item["verification"],
        "acceptanceCriteria": item["steps"],
        "labels": [item["category"]],
        "priority": 1,
        "passes": item["status"] == "passing",
    }


def _task(number: int, item: Item) -> str:
    criteria = "".join(f"- [ ] #{place} {step}\n" for place, step in enumerate(item["steps"], 1))
    return f"""---
id: TASK-{number}
title: {item["description"]}
status: {"Done" if item["status"] == "passing" else "To Do"}
assignee: []
created_date: '2026-01-01 12:00'
labels:
  - {item["category"]}
dependencies: []
ordinal: {number * 1000}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
{item["verification"]}
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
{criteria}<!-- AC:END -->
"""
