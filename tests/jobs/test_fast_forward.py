import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from featledger.git import fast_forward as module
from featledger.git import swap
from featledger.git.fast_forward import InTheWay, Overtaken, fast_forward, finish_interrupted
from featledger.git.repository import find_repository

OLD = {"a": "1\n", "gone/b": "b\n", "was-file": "f\n", "was-folder/c": "c\n", "own": "o\n", "notes": "one\n"}
NEW = {
    "a": "2\n",
    "new/d": "d\n",
    "was-file/e": "e\n",
    "was-folder": "g\n",
    "own": "o\n",
    "notes": "one\njob\n",
}


class Desk:
    """A tree on a branch, and a commit that goes on from there."""

    def __init__(self, repo):
        self.root, self.git = repo.root, repo.git
        commits = []
        for files in (OLD, NEW):
            self.git("rm", "-rq", "--ignore-unmatch", ".")
            self.write(files)
            self.git("add", "-A")
            self.git("commit", "-qm", "A commit")
            commits.append(self.head)
        self.old, self.new = commits
        self.git("reset", "-q", "--hard", self.old)
        self.ref = self.git("symbolic-ref", "HEAD").strip()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    @property
    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {str(path.relative_to(self.root)): path.read_text() for path in paths}

    @property
    def status(self):
        return set(self.git("status", "--porcelain=v2").splitlines())

    def hook(self, script):
        """Runs as the branch moves."""
        path = self.root / ".git/hooks/reference-transaction"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\nexit 0\n")
        path.chmod(0o755)
        return path

    def forward(self):
        def merge(_name, old, own, new):
            return own + new.removeprefix(old)

        fast_forward(find_repository(self.root), self.ref, self.old, self.new, "why", "notes".__eq__, merge)


@pytest.fixture
def desk(repo):
    return Desk(repo)


def test_the_branch_moves_and_the_persons_work_stays_staged_or_not(desk):
    desk.write({"own": "staged\n", "notes": "zero\none\n"})
    desk.git("add", "-A")
    desk.write({"own": "edited\n", "notes": "minus\nzero\none\n", "draft": "x\n"})
    desk.forward()
    assert desk.head == desk.new
    assert desk.files == NEW | {"own": "edited\n", "notes": "minus\nzero\none\njob\n", "draft": "x\n"}
    assert desk.git("diff-files", "--name-only").split() == ["notes", "own"]
    assert desk.git("diff", "--cached", "--name-only").split() == ["notes", "own"]
    assert desk.git("show", ":notes").split() == ["zero", "one", "job"]


@pytest.mark.parametrize(
    "script",
    [
        "echo mine > a",
        "mkdir new; echo mine > new/d; echo new >> .git/info/exclude",
        *(
            pytest.param(script, marks=pytest.mark.slow)
            for script in (
                "echo mine > a; git add a; echo 1 > a",
                "echo mine > a; git update-index --assume-unchanged a",
                "rm a",
                "chmod +x a",
                "echo mine > gone/b",
                "echo mine > new",
                "echo mine > new; git add new; rm new",
                "ln -s gone new",
                "echo mine > was-folder/draft",
                "git rev-parse HEAD > .git/MERGE_HEAD",
            )
        ),
    ],
)
def test_work_in_the_way_is_left_alone(desk, script):
    subprocess.run(["sh", "-ec", f"mkdir -p .git/info; {script}"], cwd=desk.root, check=True)
    before = desk.files, desk.status
    with pytest.raises(InTheWay):
        desk.forward()
    assert (desk.head, desk.files, desk.status) == (desk.old, *before)


@pytest.mark.parametrize(
    "name", ["notes", *(pytest.param(n, marks=pytest.mark.slow) for n in ("new/d", "gone/b"))]
)
def test_a_file_that_is_saved_after_the_look_undoes_it_all(desk, monkeypatch, name):
    run = module._run_swap
    monkeypatch.setattr(module, "_run_swap", lambda *given: desk.write({name: "late\n"}) or run(*given))
    with pytest.raises(Overtaken):
        desk.forward()
    assert (desk.head, desk.files) == (desk.old, OLD | {name: "late\n"})


@pytest.mark.slow
def test_an_append_through_a_descriptor_that_was_open_is_kept(desk):
    with (desk.root / "notes").open("a") as file:
        if not Path(late := f"/proc/{os.getpid()}/fd/{file.fileno()}").exists():
            pytest.skip("no /proc")
        desk.hook(f'[ "$1" = prepared ] && echo late >> {late}')
        desk.forward()
    assert desk.files["notes"] == "one\njob\nlate\n"


@pytest.mark.parametrize("moment", ["prepared", "committed"])
@pytest.mark.parametrize("lock_removed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_kill_of_everything_is_undone_or_finished(desk, monkeypatch, moment, lock_removed):
    hook = desk.hook(f'[ "$1" = {moment} ] && kill -KILL 0')  # the swap's own process group
    monkeypatch.setattr(swap, "_LOCK_SECONDS", 0)
    with monkeypatch.context() as killed, suppress(Overtaken):  # nobody is left to clear up
        killed.setattr(swap, "settle", lambda _: None)
        killed.setattr(module.shutil, "rmtree", lambda *_, **__: None)
        desk.forward()
    hook.unlink()
    assert (desk.root / ".git/index.lock").exists()
    if lock_removed:
        for lock in (desk.root / ".git").rglob("*.lock"):
            lock.unlink()
    finish_interrupted(find_repository(desk.root))
    assert not list((desk.root / ".git").rglob("*.lock"))
    if moment == "prepared":
        assert (desk.head, desk.files, desk.status) == (desk.old, OLD, set())
        desk.forward()
    assert (desk.head, desk.files, desk.status) == (desk.new, NEW, set())


@pytest.mark.slow
def test_line_ends_and_a_sparse_checkout_are_as_git_would_make_them(desk):
    desk.git("config", "core.autocrlf", "true")
    desk.git("update-index", "--skip-worktree", "notes")
    (desk.root / "notes").unlink()
    (desk.root / "a").write_bytes(b"1\r\n")
    desk.forward()
    assert (desk.root / "a").read_bytes() == b"2\r\n"
    assert not (desk.root / "notes").exists()
    assert not desk.status
