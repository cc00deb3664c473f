from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from featledger.notes.backlog.entry_edit import add_remark
from featledger.notes.backlog.new_entry import add
from featledger.notes.backlog.reader import parse_for_editing
from featledger.notes.backlog.triage import draft_wording
from featledger.notes.escapes import escape
from featledger.notes.journal.new_entry import add_note
from featledger.notes.journal.reader import read_journal
from featledger.notes.remarks import as_words
from featledger.notes.source import decode

NAME = "BACKLOG.md"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FORMS = ["- [ ] a\n", "- a\n", "## B-1 a\nText.\n", "ID|Task|State\n-|-|-\nB-1|a|open\n"]
PIECES = [
    *"a \\`*_~[]()<>#|-",
    "**",
    "1. ",
    "&amp;",
    "<b>",
    "![x](y)",
    "<!--",
    "`**a**\\*`",
    "[x] ",
    "<1@a.b>",
]
TYPED = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=100)
@given(st.sampled_from(FORMS), TYPED, TYPED)
@pytest.mark.slow
def test_entries_and_remarks_read_back_as_typed_and_render_as_text(form, start, end):
    text, remark = as_words(f"{start}word{end}x"), as_words(f"ANSWER: word{end}{start}")
    data, added = add(form.encode(), NAME, [text])
    data = add_remark(data, NAME, added, remark)

    entry = parse_for_editing(data, NAME).entries[-1]
    assert (entry.text.removeprefix("B-2 "), entry.remark, entry.done) == (text, remark, False)
    parts = [part for token in MARKDOWN.parse(data.decode()) for part in token.children or ()]
    assert {part.type for part in parts} <= {"text", "code_inline"}
    shown = "".join(part.content for part in parts)
    assert bare(f"{text} — {remark}") in bare(shown)


def bare(text):
    return text.replace("`", "").replace(" ", "")


@pytest.mark.parametrize(
    "text",
    [
        "api/my_errors.py: fix it",
        "`List<T>` and ``a`__b__``",
        "see https://example.com/~a/__init__.py?b=*&c=_d",
        r"*args in ~/x, _own, a < b, 2 * 3, x<3, C:\tmp, [API] R&D #12",
    ],
)
def test_what_is_no_markup_is_written_as_typed(text):
    assert escape(text, starts_block=True) == text


@pytest.mark.parametrize("journal", ["## 2026-02-01\na\n", "[2026-02-01 10:00] a\n"])
@pytest.mark.parametrize("text", ["<!-- check this", "<script>", "~~~ x"])
def test_a_note_hides_nothing_after_it(tmp_path, journal, text):
    path = tmp_path / "progress.md"
    path.write_bytes(add_note(journal.encode(), path.name, text, datetime(2026, 3, 4)))
    note = read_journal(path).entries[0]
    assert (note.body or note.title.partition("Note: ")[2]) == text
    html = MARKDOWN.render(path.read_text() + "\n## Later\n")
    assert "<h2>Later</h2>" in html and "<!--" not in html


def test_a_headings_bullets_are_steps_and_its_fields_are_not():
    data = b"## B-1 Export\n- Status: open\n- Click \\<Save>\n### Then\n- [ ] See a file\n## B-2 b\n- c\n"
    assert draft_wording(parse_for_editing(data, NAME).entries[:1]).steps == ("Click <Save>", "See a file")


def test_only_bytes_that_are_not_utf8_are_warned_of():
    assert decode("- \ufffd".encode(), NAME).warnings == ()
    assert "not UTF-8" in decode("- \ufffd".encode() + b"\xe9", NAME).warnings[0]
