import os

import pytest

from featledger.notes.backlog.reader import read_backlog
from featledger.notes.find import find_backlog, find_journal
from featledger.notes.journal.reader import read_journal
from featledger.notes.source import MAX_LINES

WIDE_TABLE = "|a" * 300 + "\n" + "|-" * 300 + "\n" + "x\n" * 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [("- a\n" + "\n" * MAX_LINES, "20,000 lines"), (WIDE_TABLE, "table cells")],
    ids=["lines", "cells"],
)
def test_a_small_backlog_that_is_too_much_work_is_refused(tmp_path, text, cause):
    (tmp_path / "BACKLOG.md").write_text(text)
    backlog = read_backlog(tmp_path / "BACKLOG.md")
    assert backlog.entries == () and cause in backlog.warnings[0]


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")])
@pytest.mark.parametrize(
    ("name", "find", "read"),
    [("BACKLOG.md", find_backlog, read_backlog), ("progress.md", find_journal, read_journal)],
)
def test_a_pipe_or_a_device_in_a_notes_place_is_named_and_not_opened(tmp_path, make, name, find, read):
    make(tmp_path / name)
    note = read(find(tmp_path, tmp_path / "feature_list.json"))
    assert note.entries == () and "a pipe, a device" in note.warnings[0]
