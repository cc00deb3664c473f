import os
import subprocess
import sys
from threading import Event

import pytest

from featledger.blame import bisection
from featledger.blame.search import blame
from featledger.gate.listener import Listener
from featledger.gate.verification import verify
from support import Repo, feature

CHECK = "grep -q good state"


def files_of(repo):
    store = str(repo.root / ".git/featledger")
    paths = (path for path in repo.root.rglob("*") if path.is_file() and not str(path).startswith(store))
    return {path: path.read_bytes() for path in paths}


@pytest.mark.slow
def test_the_verb_names_the_commit_and_show_remembers_it(cli, repo, story):
    repo.begin(feature("A", "passing", CHECK), feature("B"))
    commits = story("good", "[b]bad", "worse")
    answer = cli("blame", "a", "--json").json
    assert (answer["id"], answer["commit"], answer["files"]) == ("A", commits[1], ["state"])
    assert cli("show", "A", "--json").json["blame"]["commit"] == commits[1]
    assert f"Broke in {commits[1][:7]} “Make it [b]bad”" in cli("show", "A").out
    assert cli("blame", "B").code == 2


@pytest.mark.slow
def test_the_break_that_still_stands_is_named(story, blamed):
    commits = story("good", "bad", "good", "bad", "bad", "bad")
    assert blamed().commit == commits[3]


@pytest.mark.parametrize("hint", ["run", "ledger"])
@pytest.mark.slow
def test_a_hint_leads_to_a_pass_that_growing_steps_miss(repo, story, monkeypatch, hint):
    monkeypatch.setattr(bisection, "SPARE_RUNS", 0)
    repo.write_ledger(feature("A", "failing", CHECK))
    story("bad")
    repo.edit("A", status="passing" if hint == "ledger" else "failing")
    story("good")
    if hint == "run":
        verify(repo.open(), "A")
        repo.edit("A", status="failing")
    commits = story("bad", "bad", "bad")
    assert blame(repo.open(), "A").commit == commits[0]


def test_skipped_commits_leave_suspects(story, blamed, hang):
    commits = story("exit 0", "no-such-program", hang, "exit 1", name="state.sh")
    answer = blamed("bash state.sh")
    assert answer.commit is None and answer.suspects == commits[1:]
    assert all(commit[:7] in answer.message for commit in commits[1:])


def test_the_commit_inside_a_merged_branch_is_named(repo, story, blamed):
    story("good")
    repo.git("checkout", "-qb", "side")
    commits = story("still good", "bad", "worse")
    repo.git("checkout", "-q", "main")
    story("x", name="other")
    repo.git("merge", "-q", "side", "-m", "Merge")
    answer = blamed()
    assert answer.commit == commits[1] and repo.git("rev-parse", "--short=7", "HEAD") in answer.message


@pytest.mark.parametrize(("at_fork", "words"), [("good", "each side passes"), ("bad", "no commit on either")])
def test_the_merge_is_named_when_its_branch_cannot_be(repo, story, blamed, at_fork, words):
    story(at_fork)
    repo.git("checkout", "-qb", "side")
    story("x", name="left")
    repo.git("checkout", "-q", "main")
    repo.write("right", "x")
    story("good")
    repo.git("merge", "-q", "side", "-m", "Merge")
    answer = blamed(f"{CHECK} && test ! -e left -o ! -e right")
    assert answer.commit == repo.git("rev-parse", "HEAD") and words in answer.message


def test_it_may_have_passed_only_on_a_branch(repo, story, blamed):
    story("bad")
    repo.git("checkout", "-qb", "side")
    commits = story("good", "worse")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "side", "-m", "Merge")
    assert blamed().commit == commits[1]


def test_a_failure_only_in_uncommitted_changes(repo, story, blamed):
    story("good")
    assert "does not fail" in blamed().message
    repo.write("state", "bad")
    answer = blamed()
    assert answer.commit is None and "uncommitted" in answer.message and "state" in answer.files


@pytest.mark.slow
def test_without_git_or_a_pass_it_says_why(repo, story, blamed, tmp_path):
    story("good", "bad", "worse")
    assert "never passed at any commit" in blamed("grep -q best state").message
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), str(tmp_path / "shallow"))
    for name, words in [("shallow", "--unshallow"), ("plain", "not in a git repository")]:
        other = Repo(tmp_path / name, init=False)
        other.write_ledger(feature("A", "passing", CHECK))
        answer = blame(other.open(), "A")
        assert answer.commit is None and words in answer.message


def test_a_flaky_check_gets_no_commit(story, blamed, tmp_path):
    story("one", "two", "three")
    answer = blamed(f"echo >> {tmp_path}/count; test $(wc -l < {tmp_path}/count) -gt 1")
    assert answer.commit is None and "flaky" in answer.message


def test_a_submodule_is_at_each_commits_version(repo, blamed, tmp_path):
    library = Repo(tmp_path / "library")
    library.write("state", "good")
    library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "lib")
    repo.commit()
    repo.write("lib/state", "bad")
    Repo(repo.root / "lib", init=False).commit()
    bump = repo.commit("Bump")
    repo.commit()
    assert blamed("grep -q good lib/state").commit == bump


@pytest.mark.slow
def test_nothing_of_the_users_changes_and_no_hook_runs(repo, story, scratch, tmp_path, monkeypatch):
    repo.begin(feature("A", "passing", f"git tag -f mark && echo x >> .env && {CHECK}"))
    repo.write(".gitignore", ".env\n")
    commits = story("good", "bad")
    repo.write(".env", "KEY=1\n")
    repo.write("state", "half done")
    repo.write(".git/hooks/post-checkout", f"#!/bin/sh\ntouch {repo.root}/hooked\n").chmod(0o755)
    (tmp_path / "config").write_text(f"[core]\nhooksPath = {repo.root}/.git/hooks\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    before = files_of(repo)
    assert blame(repo.open(), "A").commit == commits[1]
    assert files_of(repo) == before and list(scratch.iterdir()) == []


def test_a_cancelled_search_saves_nothing(repo, story, blamed, scratch):
    class Stop(Listener):
        def output(self, chunk):
            cancel.set()

    story("good")
    cancel = Event()
    assert "Cancelled" in blamed("echo up; sleep 60; false", listener=Stop(), cancel=cancel).message
    assert repo.snapshot().find("A").blame is None and list(scratch.iterdir()) == []


def test_a_kill_leaves_the_project_alone_and_the_next_search_tidies_up(
    repo, story, blamed, scratch, tmp_path
):
    os.mkfifo(started := tmp_path / "started")
    story("good")
    repo.begin(feature("A", "passing", f"echo > {started}; sleep 60; false"))
    before = files_of(repo)
    with subprocess.Popen([sys.executable, "-m", "featledger_cli", "blame", "A"], cwd=repo.root) as process:
        started.read_text()
        process.kill()
    assert files_of(repo) == before and list(scratch.iterdir())
    blamed()
    assert list(scratch.iterdir()) == []


def test_the_verb_names_a_timeout_once(cli, repo):
    repo.begin(feature("A", "passing", "tail -f /dev/null"))
    assert "timeout: after " in cli("blame", "A", "--timeout", "0.1").err
