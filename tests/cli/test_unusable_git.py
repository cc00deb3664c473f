"""A repository that git cannot open is named as that, and never gets a store elsewhere."""

import os
import shutil

import pytest

from featledger.git.gh import outdated
from support import feature

OLD_GIT = """case "$*" in
*--version*) echo git version 2.30.2;;
*) echo --path-format=absolute; pwd; echo .git; echo .git;;
esac"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    def put_first_on_path(name, script):
        path = tmp_path / "bin" / name
        path.parent.mkdir()
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")

    return put_first_on_path


@pytest.fixture
def refused(repo, cli, tmp_path, monkeypatch):
    repo.write_ledger(feature("F1"))
    repo.commit()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def check(words):
        for verb in (["status"], ["audit"], ["init", "--yes"], ["start", "F1"]):
            done = cli(*verb)
            assert done.code == 4 and words in done.err
        assert not (tmp_path / "state").exists()

    return check


def test_a_repository_of_another_owner(refused, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    refused("git config --global --add safe.directory")


def test_a_missing_git(refused, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    refused("Install git")


def test_an_old_git(refused, program):
    program("git", OLD_GIT)
    refused("needs git 2.31 or later, and found 2.30")


def test_a_broken_config(refused, repo):
    repo.write(".git/config", "[core")
    refused("bad config")


def test_a_damaged_repository(refused, repo):
    (repo.root / ".git/HEAD").unlink()
    refused("is damaged")


def test_a_project_outside_git_needs_none(repo, cli, monkeypatch, tmp_path):
    repo.write_ledger(feature("F1"))
    shutil.rmtree(repo.root / ".git")
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    assert cli("status").code == 0


@pytest.mark.parametrize(("version", "too_old"), [("2.4.0", True), ("2.32.0", False), ("DEV", False)])
def test_an_old_gh(program, tmp_path, version, too_old):
    program("gh", f"echo gh version {version}")
    assert bool(outdated(tmp_path)) is too_old
