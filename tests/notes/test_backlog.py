import json

import pytest

from featledger.model.notes import Backlog
from featledger.notes.backlog.reader import BACKLOG_BYTES, read_backlog
from support import corpus

MIXED = "- [x] a\n1. [ ] b\n+ [ ] c\n    - [ ] d\n- [~] e\n\n```\n- [ ] sample\n```"


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "BACKLOG.md"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_backlog(path)

    return read


def test_every_checkbox_counts_but_not_a_fenced_sample(read):
    backlog = read(MIXED)
    assert [(e.n, e.line, e.text, e.done) for e in backlog.entries] == [
        (n, n, text, text == "a") for n, text in enumerate("abcde", 1)
    ]
    assert backlog.warnings == ()
    assert read("\ufeff" + MIXED.replace("\n", "\r\n")) == backlog


@pytest.mark.parametrize("end", ["```\n- [ ] b\n", "~~~", "````\n```"])
def test_an_open_fence_gets_a_warning(read, end):
    backlog = read("- [ ] a\n\n" + end)
    assert len(backlog.entries) == 1
    assert "line 3" in backlog.warnings[0]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        (
            "# Backlog\nSeen so far.\n- one\n  wrapped\n  - detail\n## Done\n- [x] two",
            ["one wrapped", "+two"],
        ),
        (
            "## Server\n- one\n- ~~two~~\n## Not done\n- three\n## Done\n- four",
            ["one", "+~~two~~", "three", "+four"],
        ),
        (
            "---\ntags:\n- a\n---\n<!--\n- b\n-->\n> - c\n\n- **one** `**/*.py` __init__",
            ["one `**/*.py` __init__"],
        ),
        (
            "- [ ] GET /items[/id] [bold] [/]\n- <div> leaks\n- [ ]",
            ["GET /items[/id] [bold] [/]", "<div> leaks"],
        ),
        (
            "## Rules\n- keep it short\n## Open\n- [ ] one\n- two\n## Notes\n- a.py: three",
            ["one", "two", "a.py: three"],
        ),
        ("## 1. Server\n- [ ] one\n## 2. Client\n- [ ] two", ["one", "two"]),
        (
            "## Later\n### Export all notes\n- as CSV\n### Share by link\nRead only.",
            ["Export all notes", "Share by link"],
        ),
        ("## Export\n**Status:** Done\n## Share\n**Status:** open\n- [ ] a step", ["+Export", "Share"]),
        ("## BL-1 Export\n- [x] a step\n## BL-2 Share\n- [ ] a step", ["+BL-1 Export", "BL-2 Share"]),
        (
            "|ID|Status|Task|\n|-|-|-|\n|B1|`done`|one|\n|B2|not done|two|\n|B3||`<what>`|",
            ["+B1 one", "B2 two"],
        ),
        ("|Status|Count|\n|-|-|\n|open|1|\n\n- [ ] one", ["one"]),
        ("Nothing yet.", []),
    ],
)
def test_styles(read, text, entries):
    assert ["+" * entry.done + entry.text for entry in read(text).entries] == entries


@pytest.mark.parametrize(
    ("text", "path", "question"),
    [
        ("api/errors.py: two error shapes — ask", "api/errors.py", True),
        ("`schema.graphql`: is the field used?", "schema.graphql", True),
        ("slow import (lib/load.ts:33), e.g. on v1.2", "lib/load.ts", False),
        ("see [the page](app/(shop)/[id]/page.tsx).", "app/(shop)/[id]/page.tsx", False),
        ("pin the Dockerfile -- ask", "Dockerfile", True),
        ("これは必要？", None, True),
        ("Node.js calls fs.stat and/or https://example.com/a.html? Then ask", None, False),
    ],
)
def test_path_and_question(read, text, path, question):
    (entry,) = read(f"## Found\n- [ ] {text}").entries
    assert (entry.text, entry.path, entry.question, entry.section) == (text, path, question, "Found")


def test_trouble_is_a_warning(read, tmp_path):
    assert read_backlog(None) == Backlog()
    assert "Could not read" in read_backlog(tmp_path).warnings[0]
    assert "UTF-8" in read("- a".encode("utf-16")).warnings[0]
    assert "UTF-8" in read("- café".encode("latin-1")).warnings[0]
    assert "over 1 MB" in read("- a\n" * BACKLOG_BYTES).warnings[0]


def test_real_backlogs():
    model_labelled = {
        "tables": (53, 25),
        "checkbox list": (27, 24),
        "checkbox list with nested bullets": (14, 0),
        "heading per item": (9, 0),
        "heading per item with sub-checkboxes": (5, 0),
        "tables (unfilled template)": (0, 0),
    }
    ledgers = corpus() / "ledgers"
    for case in json.loads((ledgers / "backlogs.json").read_text()):
        entries = read_backlog(ledgers / case["file"]).entries
        assert (len(entries), sum(entry.done for entry in entries)) == model_labelled[case["style"]]


def test_no_break_spaces_hide_no_entry(read):
    clean = "## Open\n- [ ] api/errors.py: keep which? — ask\n- [x] Café\n"
    assert read(clean.replace(" ", "\xa0")).entries == read(clean).entries != ()
