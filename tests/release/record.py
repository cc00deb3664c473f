"""Records what a release stores and offers, in a new folder that the tests beside this file then check.

From the repository's root, with the release installed in a virtual environment of its own:

    PYTHONPATH=tests .venv/bin/python -m release.record PATH/TO/.venv/bin NAME

A release's folder is never recorded again: it stands for what its users have.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from release import archive, interface, stories
from support import Done, Repo


def record(programs, folder):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(home), GIT_CONFIG_NOSYSTEM="1", LANG="C.UTF-8")
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        record_stories(home, folder)
        record_interface(home, folder)


def record_stories(home, folder):
    for story in stories.STORIES:
        repo = Repo(home / story.__name__ / "shop")
        os.environ["XDG_STATE_HOME"] = str(repo.root.parent / "state")
        story(repo)
        verbs = ("job", "list", "log", "insight") if story is stories.worked else ("job",)
        archive.pack(
            repo.root, folder / story.__name__, {verb: stories.featledger(repo, verb) for verb in verbs}
        )


def record_interface(home, folder):
    os.environ["PATH"] = f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"
    asks = {
        "tour": interface.take_tour,
        "commands": partial(interface.commands_among, interface.texts()),
        "keys": interface.stored_keys,
    }
    answers = {name: ask(Repo(home / name), partial(run, home / name)) for name, ask in asks.items()}
    missed = flags_missed_by(answers["tour"], home)
    assert not missed, f"The tour leaves out {missed}"
    (folder / "interface.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n", "utf-8")


def flags_missed_by(steps, home):
    verbs = re.findall(r"^  ([a-z]+)  +[A-Z]", run(home, "help", "all").out, re.MULTILINE)
    offered = {
        (verb, word)
        for verb in verbs
        for word in (verb, *re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", run(home, verb, "--help").out))
        if word not in ("--help", "--json", "--ledger", "--read-only", "mcp")  # mcp has a test of its own
    }
    return offered - {(step.split()[0], word) for step in steps for word in step.split()}


def run(root, *args):
    done = subprocess.run(["featledger", *args], cwd=root, input="", capture_output=True, text=True)
    return Done(done.returncode, done.stdout, done.stderr)


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute(), Path(__file__).with_name("recorded") / sys.argv[2])
