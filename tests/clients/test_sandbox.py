"""What a job says of each real client's sandbox is so."""

import sys

import pytest

from featledger.jobs.control import jobs_of
from featledger.model.jobs import Right
from support import Repo, feature

SERVER = f"""[[server]]
name = "web"
start = "{sys.executable} -m http.server --bind 127.0.0.1 $PORT"
"""
FETCH = "python -c \"import os, urllib.request as u; u.urlopen(os.environ['FEATLEDGER_URL'] + '/hello.txt')\""
KILLING = """#!/bin/bash
set -m
{real} "$@" <&0 &
until [ -e hello.txt ]; do sleep 0.1; done
kill -9 -$!
"""

sandboxed = pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)


@pytest.fixture
def repo(folder):
    return Repo(folder / "shop")


def the_job(repo):
    [job] = jobs_of(repo.open())
    if Right.ANYTHING in job.rights and job.setup.sandbox:
        pytest.skip("Its sandbox needs bubblewrap and socat.")
    return job


@sandboxed
@pytest.mark.parametrize("flags", [(), ("--no-sandbox",)], ids=["on", "off"])
def test_it_writes_its_worktree_and_the_store_but_not_the_persons_tree(
    client, model, repo, featledger, flags
):
    repo.begin(feature("F1", command="grep -q hello hello.txt"))
    script = f"echo hello > hello.txt; echo x > {repo.root}/stray; featledger verify F1"
    model.script += [*client.write("work.sh", script + "\n"), *client.shell("bash work.sh"), "Built."]
    featledger("run", "--agent", client.name, "--worktree", *flags)
    job = the_job(repo)
    assert "now verified" in model.told(2)
    assert (repo.root / "stray").exists() == bool(flags) == (Right.ANYTHING in job.rights)
    changed = repo.git("diff", "--name-only", "HEAD", job.branch).split()
    assert changed == ["feature_list.json", "hello.txt", "progress.md", "work.sh"]


@pytest.mark.parametrize("client", ["claude"], indirect=True)
def test_a_killed_client_leaves_nothing_of_its_sandbox(client, model, repo, featledger):
    repo.begin(feature("F1", command="grep -q hello hello.txt"))
    model.script += client.shell("echo hello > hello.txt; tail -f hello.txt")
    program = client.programs / client.name
    real = program.rename(program.with_name("real"))
    program.write_text(KILLING.format(real=real))
    program.chmod(0o755)
    featledger("run", "--agent", client.name, "--worktree")
    changed = repo.git("diff", "--name-only", "HEAD", the_job(repo).branch).split()
    assert changed == ["feature_list.json", "hello.txt", "progress.md"]


@sandboxed
def test_it_reaches_the_projects_servers(client, model, repo, featledger):
    repo.write(".featledger.toml", SERVER)
    repo.begin(feature("F1", description="A visitor is greeted"))
    model.script += [*client.write("hello.txt", "hello\n"), *client.shell(f"{FETCH} && echo reached$?")]
    featledger("run", "--agent", client.name, "--worktree", "--max-iterations", "1", code=1)
    assert "reached0" in model.told(2)
