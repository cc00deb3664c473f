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
        ("## UI\n- **Speed:** a\n- **Hue:** b\n## DB\n- **Speed:** c", ["Speed: a", "Hue: b", "Speed: c"]),
        ("## UI\n**B-1 a**\n- Status: done\n\n**B-2 b**\n- Status: open", ["+B-1 a", "B-2 b"]),
        ("## Logs ✅ COMPLETE\n- a\n### Low priority\n- b\n- ~~c~~ Gone", ["+a", "b", "+~~c~~ Gone"]),
        ("## Export\n> **Status:** done\n## Share\n\n> **Status:** open", ["+Export", "Share"]),
        ("## Crash\n### Cause\na\n### Fix\n- b\n## Slow\n### Cause\nc\n### Fix\nd", ["Crash", "Slow"]),
        ("## Crash\n### Ursache\na\n## Slow\n### Ursache\nc", ["Crash", "Slow"]),
        ("## Web\n### High\n- a\n## App\n### High\n- b", ["a", "b"]),
        (
            "## 1. Write the access rules\na\n## 2. Export notes as PDF\nb\n## 3. Release notes\nc\n"
            "## Notes\nd",
            ["1. Write the access rules", "2. Export notes as PDF", "3. Release notes"],
        ),
        (
            "## A\n**Status:** implemented\n## B ✅ DONE (May)\n**Size:** S\n"
            "## C\n**Size:** S | **Status:** open",
            ["+A", "+B ✅ DONE (May)", "C"],
        ),
        (
            "- a ✅ DONE in May\n- b\n  - **Status**: Implemented\n- c is NOT DONE",
            ["+a ✅ DONE in May", "+b", "c is NOT DONE"],
        ),
        ("## Workflow\n1. Pick one\n2. Test it\n## Server\n- one\n## Glossary\n- **PR**: a change", ["one"]),
        ("## Ablauf\n1. Pick one\n## Server\n- [ ] one\n- [ ] two", ["one", "two"]),
        ("Legend:\n- [ ] open\n- [x] done\n## Server\n- [ ] one", ["one"]),
        ("|Priority|Description|\n|-|-|\n|P0|now|\n\n- one", ["one"]),
        ("- [ ] one\n  - Acceptance:\n    - [ ] it opens", ["one"]),
        ("## UI\n**A.** a\n\n**B.** b\n\nMore.\n## Data\n**C.** c", ["A. a", "B. b", "C. c"]),
        ("## B-1 a\n- [x] step\n## B-2 b\nText.\n- [ ] a.py: slow", ["+B-1 a", "B-2 b", "a.py: slow"]),
        ("## B-1 a\n## B-2 b\n## Done\n### B-3 c", ["B-1 a", "B-2 b", "+B-3 c"]),
        ("## Phase 1\n**Goal:** x\n- [ ] a\n## Phase 2\n**Goal:** y\n- [ ] b", ["a", "b"]),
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


@pytest.mark.parametrize(
    "text",
    [
        "## Export\n**Priority:** P1\n### Acceptance criteria\n- [ ] it\n  opens\n- [ ] it saves\n"
        "### Notes\n- x",
        "## B-1 Export (high)\n**Done when:**\n\n1. it opens\n2. it saves\n\nMore.",
        "## High priority\n- Export\n  - Acceptance: it opens\n  - Acceptance: it saves\n  - x",
        "|ID|Task|Priority|Acceptance|\n|-|-|-|-|\n|1|Export|High|- it opens<br>- it saves|",
    ],
)
def test_an_entry_has_its_body_criteria_and_priority(read, text):
    (entry,) = read(text).entries
    assert (entry.criteria, entry.priority) == (("it opens", "it saves"), 1)
    assert "it saves" in entry.body


def test_lines_outside_entries_are_kept_as_unread(read):
    backlog = read("# Backlog\n> Hello.\n## Rules\n1. Test\n\n---\n## Open\n- [ ] one\n  - why")
    assert backlog.unread == ((2, "> Hello."), (3, "## Rules"), (4, "1. Test"))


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
