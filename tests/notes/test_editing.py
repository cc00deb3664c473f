import json
from datetime import datetime
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from featledger.model.errors import Refused, UsageError
from featledger.model.notes import Backlog
from featledger.notes.backlog.entry_edit import add_remark
from featledger.notes.backlog.new_entry import add
from featledger.notes.backlog.reader import parse_for_editing
from featledger.notes.backlog.triage import draft_wording, likely_duplicates
from featledger.notes.journal.new_entry import add_note
from featledger.notes.journal.reader import read_journal
from featledger.notes.remarks import DONE, as_words
from featledger.notes.wording import is_placeholder, tidy
from support import corpus

NAME = "BACKLOG.md"
REMARKS = ["DONE", "DROPPED: later | notes, done?", "PROMOTED to F1", "MERGED into “a”", "ANSWER: yes (done)"]
FORMS = [
    "## Export\n> **Status:** open\n## Share\n\n> **Status:** open\n",
    "- [x] a\n1. [ ] b\n+ [ ] c\n    - [ ] d\n- [~] e\n\n```\n- [ ] sample\n```",
    "# Backlog\n\n* one\n  wrapped?\n  * detail\n* two\n\n## Done\n\n* three\n",
    "## Later\n\n### Export all notes ###\n- as CSV\n\n### Share by link\nRead only.\n\n---\n",
    "BL-1 Export\n---\n**Status:** In progress\n\nBL-2 Share\n---\n- Status: `open` (May)\n",
    "| ID | Status | Task |\n|-|-|-|\n| B1 | 🚧 started | one \\| two |\n| B2 | todo | three |\n",
    "Task | Priority | ID\n-|-|-\none | high | 1\ntwo\n",
    "## Crash\n### Cause\na\n### Fix\n- b\n## Slow\n### Cause\nc\n### Fix\nd\n",
    "## 1. Access rules\n**Size:** S | **Status:** open\n## 2. Export notes\nText.\n## Legend\n- S: small\n",
    "## UI\n\n**A.** a\nwrapped\n\n**B.** b\n\nMore.\n\n## Data\n\n**C.** c\n",
]
NOW = datetime(2026, 3, 4, 5, 6)


def entries(data):
    return parse_for_editing(data if isinstance(data, bytes) else data.encode(), NAME).entries


def assert_every_mark_stays_in_its_entry(data, sample=lambda cases: cases):
    before = entries(data)
    ends = [*(entry.line for entry in before[1:]), 10**6]
    cases = [
        (entry, end, remark)
        for entry, end in zip(before, ends, strict=False)
        for remark in (REMARKS[-1:] if entry.done else REMARKS)
    ]
    for entry, end, remark in sample(cases):
        edited = add_remark(data, NAME, [entry], remark)
        pairs = zip(data.splitlines(True), edited.splitlines(True), strict=True)
        changed = [number for number, (old, new) in enumerate(pairs, 1) if old != new]
        assert 1 <= len(changed) <= 2 and entry.line <= changed[0] <= changed[-1] < end
        assert len(edited) >= len(data)
        after = list(entries(edited))
        now = after.pop(entry.n - 1)
        assert after == [other for other in before if other != entry]
        assert (now.text, now.done) == (entry.text, entry.done or "ANSWER" not in remark)
        assert now.remark == remark or remark == "DONE"


@pytest.mark.parametrize("form", FORMS)
def test_a_mark_changes_only_its_entry(form):
    assert entries(form)
    assert_every_mark_stays_in_its_entry(form.encode())


def test_marks_in_real_backlogs():
    ledgers, random = corpus() / "ledgers", Random(0)
    for case in json.loads((ledgers / "backlogs.json").read_text()):
        data = (ledgers / case["file"]).read_bytes()
        assert_every_mark_stays_in_its_entry(data, lambda cases: random.sample(cases, min(4, len(cases))))
        assert likely_duplicates(Backlog(entries=entries(data))) == []
        assert len(entries(add(data, NAME, ["One more"])[0])) == len(entries(data)) + 1


@pytest.mark.parametrize(
    ("text", "remark", "wanted"),
    [
        ("1) [~] a\n   b", "DONE", "1) [x] a\n   b"),
        ("- [ ] a\n  b  \n  - c\n", "DROPPED: no", "- [x] a\n  b — DROPPED: no  \n  - c\n"),
        ("- a\n", "DONE", "- a — DONE\n"),
        ("## B-1 a\n**Status:** open\n", "DONE", "## B-1 a\n**Status:** done\n"),
        ("## B-1 a\n**Status:** Not started\n", "DONE", "## B-1 a\n**Status:**        Done\n"),
        (
            "Task|State\n-|-\na|`in review`\nb|`fixed`\n",
            "DONE",
            "Task|State\n-|-\na|`fixed`    \nb|`fixed`\n",
        ),
    ],
)
def test_marks_as_written(text, remark, wanted):
    assert add_remark(text.encode(), NAME, entries(text)[:1], remark).decode() == wanted


def test_odd_bytes_are_kept():
    data = b"\xef\xbb\xbf- [ ] caf\xe9\r\n-\xc2\xa0[\xc2\xa0] b\r- [ ] c"
    edited = add_remark(data, NAME, entries(data), "DROPPED: no")
    assert edited.replace(" — DROPPED: no".encode(), b"") == (
        b"\xef\xbb\xbf- [x] caf\xe9\r\n-\xc2\xa0[x] b\r- [x] c"
    )


def test_an_answer_closes_the_question_until_the_agent_asks_again():
    data = "- [ ] a.py:12: which one? — ask".encode()
    data = add_remark(data, NAME, entries(data), "ANSWER: why not b.py?")
    (entry,) = entries(data)
    assert (entry.question, entry.done, entry.path, entry.path_line) == (False, False, "a.py", 12)
    assert draft_wording([entry]).description == "a.py:12: which one? (answer: why not b.py?)"
    assert entries(data + " It is gone — ask".encode())[0].question


def test_entries_are_found_again_by_their_text():
    shown = entries("- [ ] same\n- [ ] other\n- [ ] same\n")
    data = b"- [ ] new\n- [ ] same\n- [ ] other\n- [ ] same\n"
    assert [entry.done for entry in entries(add_remark(data, NAME, shown[1:2], "DONE"))] == [0, 0, 1, 0]
    assert [entry.done for entry in entries(add_remark(data, NAME, shown[::2], "DONE"))] == [0, 1, 0, 1]
    with pytest.raises(Refused, match="reworded or removed"):
        add_remark(b"- [ ] another\n", NAME, shown[1:2], "DONE")


def test_an_edit_that_would_change_another_entry_is_refused():
    data = b"## B-1 Export\n-|-\n"  # with a pipe, the heading would become a table's header
    with pytest.raises(Refused, match="would change how"):
        add_remark(data, NAME, entries(data), "DROPPED: c | d")
    with pytest.raises(Refused, match="would change how"):
        add(b"<!-- never closed\n", NAME, ["new"])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", "# Backlog\n\n- [ ] new\n"),
        ("# Backlog", "# Backlog\n\n- [ ] new\n"),
        ("* [x] a\r\n  * b", "* [x] a\r\n  * b\r\n* [ ] new\r\n"),
        ("9) a\n\n## Done\n- b\n", "9) a\n10) new\n\n## Done\n- b\n"),
        ("## Open\n## Done\n- [x] b\n", "## Open\n\n- [ ] new\n\n## Done\n- [x] b\n"),
        ("## Done\n- [x] b\n", "## Done\n- [x] b\n\n## Inbox\n\n- [ ] new\n"),
        ("- [ ] a\n\n```\n- [ ] b\n", "- [ ] a\n- [ ] new\n\n```\n- [ ] b\n"),
        ("## Done\n### B-1 a\n", "## Done\n### B-1 a\n\n## Inbox\n\n### [ ] new\n"),
        ("```\n- [ ] b\n", "# Backlog\n\n- [ ] new\n\n```\n- [ ] b\n"),
        ("## B-1 a\nText.\n\n---\n", "## B-1 a\nText.\n\n## [ ] new\n\n---\n"),
        ("ID|Task|State\n-|-|-\nB-09|a|Todo\n", "ID|Task|State\n-|-|-\nB-09|a|Todo\n| B-10 | new | Todo |\n"),
    ],
)
def test_a_new_entry_takes_the_files_form(text, wanted):
    assert add(text.encode(), NAME, ["new"])[0].decode() == wanted


PIECES = [
    "# ",
    "[x] ",
    "a|b",
    "\\",
    "\n",
    "- ",
    "1. ",
    "```",
    "<!--",
    "~~",
    " — DONE",
    "(done)",
    " #",
    "Notes",
]


@settings(max_examples=80)
@given(
    st.sampled_from(FORMS), st.lists(st.sampled_from([*PIECES, "https://example.com/a_b?c#d"]), max_size=4)
)
def test_a_persons_text_stays_text(form, pieces):
    text = "".join(pieces)
    assume(not is_placeholder(tidy(text)))
    data, (new,) = add(form.encode(), NAME, [text])
    assert new.text.endswith(as_words(text)) and not new.done
    assert [entry.text for entry in entries(data) if entry != new] == [entry.text for entry in entries(form)]


def test_what_cannot_be_read_back_is_not_written():
    with pytest.raises(UsageError, match="says nothing"):
        add(b"", NAME, [" \n"])
    with pytest.raises(Refused, match="UTF-8"):
        add("- a".encode("utf-16"), NAME, ["new"])
    with pytest.raises(Refused, match="over 1 MB"):
        add(b"", NAME, ["a" * 10**6])


def test_likely_duplicates():
    listed = entries(
        "- a.py: the retry loop never stops\n- b.py: the retry loop never stops\n"
        "- a.py:7: retry loops never stop — ask\n- [x] a.py: the retry loop never stops\n"
        "- the import of notes fails with error 404 on each slow try\n"
        "- the import of notes fails with error 500 on each slow try\n"
    )
    assert likely_duplicates(Backlog(entries=listed)) == [(listed[0], listed[2])]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", "# Progress\n\n## @ - Note\n\nHi\n"),
        ("### Session 1\r\na", "### Session 1\r\na\r\n\r\n### @ - Note\r\n\r\nHi\r\n"),
        (
            "\ufeff## 2026-02-02\nb\n## 2026-02-01\na",
            "\ufeff## @ - Note\n\nHi\n\n## 2026-02-02\nb\n## 2026-02-01\na",
        ),
        ("=== Session 1 ===\na\n\n", "=== Session 1 ===\na\n\n=== @ - Note ===\n\nHi\n"),
        ("[2026-02-01 10:00] a\n", "[2026-02-01 10:00] a\n[@] Note: Hi\n"),
    ],
)
def test_a_note_takes_the_journals_style(text, wanted):
    assert add_note(text.encode(), "progress.md", "Hi", NOW).decode() == wanted.replace(
        "@", "2026-03-04 05:06"
    )


def test_a_note_is_one_entry_whatever_it_says(tmp_path):
    path = tmp_path / "progress.md"
    path.write_bytes(add_note(b"## 2026-02-01\na\n", path.name, "## 2026-09-09\nSession 4\n```\nx", NOW))
    assert [entry.when for entry in read_journal(path).entries] == ["2026-03-04 05:06", "2026-02-01"]


@pytest.mark.parametrize("newest_first", [True, False])
def test_a_note_goes_to_the_newest_end_of_a_huge_journal(newest_first):
    sessions = sorted(range(1, 40), reverse=newest_first)
    data = "".join(f"## Session {n}\n{'word ' * 10_000}\n\n" for n in sessions).encode()
    note = b"## 2026-03-04 05:06 - Note\n\nHi\n"
    assert add_note(data, "progress.md", "Hi", NOW) == (note + b"\n" + data if newest_first else data + note)


def test_a_note_leaves_an_unmarked_journal_reading_as_it_did(tmp_path):
    path = tmp_path / "progress.md"
    path.write_bytes(add_note(b"one\ntwo\n", path.name, "Hi", NOW))
    assert [entry.title for entry in read_journal(path).entries] == ["2026-03-04 05:06 - Note", "two", "one"]


def test_a_comment_in_a_cell_is_still_a_cell():
    assert [entry.text for entry in entries("ID|Note|Task\n-|-|-\n1|<!-- x -->|one\n")] == ["1 one"]


@pytest.mark.parametrize("field", ["", "**Status:** open\n"])
def test_closing_an_entry_leaves_a_status_in_its_code_block(field):
    data = f"## BUG-1 Saving fails\n\n```\nstatus: 500\n```\n\n{field}".encode()
    edited = add_remark(data, "BACKLOG.md", parse_for_editing(data, "BACKLOG.md").entries, DONE)
    assert b"status: 500" in edited and b"open" not in edited
    assert parse_for_editing(edited, "BACKLOG.md").entries[0].done


def test_next_steps_under_a_finished_heading_are_open():
    data = "## Phase 1 ✅ COMPLETE\n\n- Log in\n\n**Next steps:**\n\n- Log out\n- Reset a password\n".encode()
    assert [entry.done for entry in parse_for_editing(data, "BACKLOG.md").entries] == [True, False, False]


def test_one_status_bullet_does_not_make_a_group_one_entry():
    data = b"## Auth\n\n- Log in\n- Status: show a spinner\n- Log out\n\n## Search\n\n- Rank hits\n"
    texts = [entry.text for entry in parse_for_editing(data, "BACKLOG.md").entries]
    assert texts == ["Log in", "Status: show a spinner", "Log out", "Rank hits"]
