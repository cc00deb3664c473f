"""A real git repository to tell stories in."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

LEDGER = "feature_list.json"


def corpus():
    """The folder of real ledgers, or a skip."""
    folder = os.environ.get("FEATLEDGER_CORPUS")
    if not folder:
        pytest.skip("FEATLEDGER_CORPUS names no folder of real ledgers")
    return Path(folder)


def sized(usual, full):
    """A count for `make check`, or the full one for `make stress`, which runs the tests marked `sized`."""
    return full if os.environ.get("FEATLEDGER_STRESS") else usual


def feature(id, status="not_started", command=None, **fields):
    """An item with a status word, or with `passes` when the status is a boolean."""
    item = {"id": id, "description": f"A user can do thing {id}"}
    item["passes" if isinstance(status, bool) else "status"] = status
    if command is not None:
        item["verification"] = command
    return item | fields


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Repo:
    def __init__(self, root, init=True):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if init:
            self.git("init", "-q", "-b", "main")

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def write_ledger(self, *items):
        return self.write(LEDGER, json.dumps({"features": items}, indent=2) + "\n")

    def begin(self, *items):
        """Commit a ledger with whatever else was written, and open the project."""
        self.write_ledger(*items)
        self.commit("Plan")
        return self.open()

    def items(self):
        return json.loads((self.root / LEDGER).read_text())["features"]

    def item(self, id):
        return next(item for item in self.items() if item["id"] == id)

    def edit(self, id, **fields):
        """Change an item as an agent would: behind our back."""
        self.write_ledger(*(item | fields if item["id"] == id else item for item in self.items()))

    def open(self, **options):
        from featledger.project import open_project

        return open_project(self.root, **options)

    def snapshot(self):
        from featledger.snapshot.build import take_snapshot

        return take_snapshot(self.open())

    def cli(self, *args, env=None, cwd=None):
        return subprocess.run(
            [sys.executable, "-m", "featledger_cli", *args],
            cwd=cwd or self.root,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)
