"""A crash or another program at the worst moment of a write costs no text."""

import fcntl
import os
import subprocess
import sys

import pytest

from featledger import files
from featledger.gate.transitions import block
from support import LEDGER, feature

ENTRIES = "".join(f"- [ ] entry {number}\n" for number in range(9))


@pytest.fixture
def torn(repo, cli, monkeypatch):
    """A backlog whose rewrite stopped half way."""
    repo.begin(feature("F1"))
    path = repo.write("docs/BACKLOG.md", ENTRIES)

    def half(handle, start, text):
        os.pwrite(handle, text[: len(text) // 2], start)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(files, "_overwrite", half)
        files.replace_if_unchanged(path, ENTRIES.encode(), b"- [ ] first\n" + ENTRIES.encode())
    assert ENTRIES not in path.read_text()
    return path


def test_a_note_torn_by_a_crash_is_finished_by_the_next_change(torn, cli):
    with torn.open("a") as file:
        file.write("- [ ] appended\n")
    assert cli("backlog", "add", "last").code == 0
    assert torn.read_text() == f"- [ ] first\n{ENTRIES}- [ ] appended\n- [ ] last\n"
    assert list(torn.parent.iterdir()) == [torn]


def test_a_torn_note_that_a_person_rewrote_is_left_alone(torn, cli):
    torn.write_text(mine := ENTRIES.replace("entry", "my own entry"))
    assert cli("backlog", "add", "last").code == 0
    assert torn.read_text() == f"{mine}- [ ] last\n"


@pytest.mark.parametrize("by_rename", [False, True])
def test_a_write_between_our_comparison_and_our_rename_is_kept(repo, monkeypatch, by_rename):
    project, exchange = repo.begin(feature("F1"), feature("F2", notes="old")), files.exchange
    if not exchange(str(repo.write("../one", "")), repo.write("../other", "")):
        pytest.skip("this file system cannot swap two files")

    def after_their_write(one, other):
        monkeypatch.setattr(files, "exchange", exchange)
        written = repo.write("theirs" if by_rename else LEDGER, other.read_text().replace("old", "new"))
        written.replace(other)
        return exchange(one, other)

    monkeypatch.setattr(files, "exchange", after_their_write)
    block(project, "F1", "Later")
    assert (repo.item("F1")["status"], repo.item("F2")["notes"]) == ("blocked", "new")


def test_a_write_at_the_last_moment_is_kept_where_files_cannot_be_swapped(repo, monkeypatch):
    project, replace = repo.begin(feature("F1"), feature("F2", notes="old")), os.replace

    def after_their_write(one, other):
        if other == project.ledger:
            monkeypatch.setattr(os, "replace", replace)
            repo.edit("F2", notes="new")
        replace(one, other)

    monkeypatch.setattr(files, "exchange", lambda *_: False)
    monkeypatch.setattr(os, "replace", after_their_write)
    block(project, "F1", "Later")
    assert (repo.item("F1")["status"], repo.item("F2")["notes"]) == ("blocked", "new")
    assert repo.git("status", "--porcelain").split() == ["M", LEDGER]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")
@pytest.mark.parametrize(
    ("step", "script", "expected"),
    [("pwrite", "echo theirs > $0", "theirs\n"), ("ftruncate", "echo theirs >> $0", "short\ntheirs\n")],
)
def test_a_note_written_after_our_last_look_is_kept(tmp_path, monkeypatch, step, script, expected):
    (path := tmp_path / "progress.md").write_text(ENTRIES)
    ours, others = getattr(os, step), []

    def after_their_try(handle, *arguments):
        was_held = is_exclusive(handle)
        others.append(subprocess.Popen(["sh", "-c", script, path]))
        # Until it has written, or waits for our lease, which then no longer reads as exclusive.
        while others[0].poll() is None and (not was_held or is_exclusive(handle)):
            os.sched_yield()
        return ours(handle, *arguments)

    monkeypatch.setattr(os, step, after_their_try)
    assert files.replace_if_unchanged(path, ENTRIES.encode(), b"short\n")
    assert others[0].wait() == 0 and path.read_text() == expected


def is_exclusive(handle):
    return fcntl.fcntl(handle, fcntl.F_GETLEASE) == fcntl.F_WRLCK
