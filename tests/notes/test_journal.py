import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featledger.model.notes import Journal, JournalEntry
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.journal.reader import JOURNAL_BYTES, read_journal
from featledger.notes.source import MAX_LINES
from support import corpus

PIECES = [
    "#",
    "## ",
    "\n",
    "- ",
    "[ ] ",
    "```",
    "|a|b|\n|-|-|\n",
    "=== ",
    "Session 1",
    "2026-02-06",
    ">",
    "  ",
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("notes") / "progress.md"

    def read(text):
        path.write_bytes(text.encode())
        return read_journal(path)

    return read


def titles(journal):
    return [entry.title for entry in journal.entries]


@pytest.mark.parametrize(
    "marker",
    [
        "## 2026-02-0{} - Search",
        "### Session {}: search",
        "## Session: 2026-02-06 0{}:30",
        "## Search (February {}, 2026)",
        "=== Iteration {} ===",
        "--- 2026/02/0{} ---",
        "Session {}",
        "[2026-02-0{}] Search",
    ],
)
@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1)])
def test_newest_first_whichever_way_the_file_runs(read, marker, order):
    text = "# Progress\n\n" + "".join(f"{marker.format(n)}\nwork {n}\n\n---\n" for n in order)
    journal = read(text)
    assert [entry.body for entry in journal.entries] == ["work 3", "work 2", "work 1"]
    assert read("\ufeff" + text.replace("\n", "\r\n")) == journal


@pytest.mark.parametrize(
    ("title", "when"),
    [
        ("2026-02-06T02:14:09Z", "2026-02-06 02:14"),
        ("Iteration 1 - Fri Feb  6 02:14:09 UTC 2026", "2026-02-06 02:14"),
        ("6 Feb 2026, 2:14 PM", "2026-02-06 14:14"),
        ("Session 2\n**Date:** 2026-02-06", "2026-02-06"),
        ("Session 2 2026-13-40", ""),
    ],
)
def test_when(read, title, when):
    assert read(f"## {title}\nwork").entries[0].when == when


def test_standing_sections_follow_and_subheadings_stay_inside(read):
    body = "### Done\n- 2026-01-01 [/] was the deadline\n```\n## Session 9\n```"
    journal = read(f"## Codebase Patterns\n- x\n## US-001\n{body}\n## US-002\nb\n## Next Steps\nc")
    assert titles(journal) == ["US-002", "US-001", "Codebase Patterns", "Next Steps"]
    assert journal.entries[1] == JournalEntry("US-001", body)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 2026-02-03\n## 2026-02-01\n## 2026-02-02", ["2026-02-03", "2026-02-02", "2026-02-01"]),
        ("## 2026-02-01\na\n## Fixed search\nb", ["Fixed search", "2026-02-01"]),
        ("## 2026-02-01\n```\n## 2026-02-02\nb", ["2026-02-02", "2026-02-01"]),
        ("## Session 2\na\n## History\n### Session 1\nb", ["Session 2", "Session 1"]),
        ("# Progress\n- one\n- two\n", ["two", "one"]),
        ("one\nmore\n\ntwo\n", ["two", "one"]),
        ("## Current State\na\n## Search\nb\n## Export\nc", ["Export", "Search", "Current State"]),
        ("", []),
    ],
)
def test_untidy_journals_lead_with_their_latest_text(read, text, expected):
    assert titles(read(text)) == expected


def test_the_features_of_a_session_are_part_of_its_entry(read):
    features = "### Feature #14\na\n### Feature #15\nb"
    journal = read(f"# Report - Session 1\n{features}\n# Report - Session 2\n{features}")
    assert journal.entries == tuple(JournalEntry(f"Report - Session {n}", features) for n in (2, 1))
    assert titles(read(f"# Progress since 2026-02-01\n{features}"))[:2] == ["Feature #15", "Feature #14"]


def test_a_huge_journal_is_read_from_its_end(read):
    journal = read("".join(f"## Session {n}\n{'x' * (JOURNAL_BYTES // 10)}\n" for n in range(30)))
    assert titles(journal)[0] == "Session 29" and len(journal.entries) <= 10
    assert "last 1 MB" in journal.warnings[0]


def test_a_journal_of_very_many_lines_is_read_from_its_end(read):
    journal = read("".join(f"## Session {n}\n" + "x\n" * (MAX_LINES // 4) for n in range(9)))
    assert titles(journal)[:3] == ["Session 8", "Session 7", "Session 6"] and len(journal.entries) == 4
    assert "20,000 lines" in journal.warnings[0]


def test_trouble_is_a_warning(tmp_path):
    assert read_journal(None) == Journal()
    assert "Could not read" in read_journal(tmp_path / "gone.md").warnings[0]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_can_be_read_as_either_note(read, pieces):
    text = "".join(pieces)
    journal = read(text)
    assert all(entry.body in text for entry in journal.entries)
    assert all(1 <= entry.line <= text.count("\n") + 1 for entry in read_backlog(journal.path).entries)


def test_real_journals_all_show_something():
    ledgers = corpus() / "ledgers"
    for case in json.loads((ledgers / "expected.json").read_text()):
        if case["journal"]:
            assert read_journal(ledgers / case["dir"] / case["journal"]).entries, case["dir"]
