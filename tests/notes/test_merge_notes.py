from datetime import datetime
from random import Random

import pytest

from featledger.notes.journal.new_entry import add_note
from featledger.notes.merge import merge_notes


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("a\n", "a\nmine\n", "a\njob\n", "a\nmine\njob\n"),
        ("a", "a\nmine", "a\njob\n", "a\nmine\njob\n"),
        ("a\n", "\ufeffa\r\nmine\r\n", "a\njob\n", "\ufeffa\r\nmine\r\njob\r\n"),
        ("", "# P\n\nmine\n", "# P\n\njob\n", "# P\n\nmine\n\njob\n"),
        ("- [ ] a?\n", "- [x] a? ANSWER: no\n", "- [ ] a?\n- [ ] b\n", "- [x] a? ANSWER: no\n- [ ] b\n"),
        ("- [ ] mail\n", "- [ ] mail, soon\n", "- [x] mail\n- [ ] b\n", "- [ ] mail, soon\n- [ ] b\n"),
        ("a\nb\nc\n", "b\nc\nd\n", "a\nB\nc\n", "B\nc\nd\n"),
        ("a\n", "a\nmine\none\n", "a\none\ntwo\n", "a\nmine\none\ntwo\n"),
    ],
)
def test_both_sides_lines_stay_and_a_second_merge_adds_nothing(base, ours, theirs, result):
    base, ours, theirs, result = (text.encode() for text in (base, ours, theirs, result))
    assert merge_notes(base, ours, theirs) == result
    assert merge_notes(base, result, theirs) == result


@pytest.mark.parametrize(
    "start", [b"", b"# Progress\n", b"# P\n\n## 2026-01-02\n\nb\n\n## 2026-01-01\n\na\n"]
)
def test_a_jobs_entries_arrive_once_and_its_commits_hold_none_of_the_persons(start):
    random = Random(0)
    for _ in range(20):
        home = head = start
        for n in range(5):
            now = datetime(2026, 2, 1, 0, n // 2)
            if random.random() < 0.6:
                home = add_note(home, "progress.md", f"mine {n}", now)
            laid = home
            worked = add_note(laid, "progress.md", f"job {n}\nDone in turn 1", now, f"F{n} passed")
            commit = merge_notes(laid, head, worked)
            if random.random() < 0.6:
                home = add_note(home, "progress.md", f"mine {n} again", now)
            own = home.count(b"mine")
            home = merge_notes(head, merge_notes(head, home, commit), commit)
            head = commit
            assert b"mine" not in head and home.count(b"mine") == own
            for text in (head, home):
                assert [
                    text.count(b"F%d passed\n\njob %d\nDone in turn 1\n" % (k, k)) for k in range(n + 1)
                ] == [1] * (n + 1)
