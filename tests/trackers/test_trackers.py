"""Reading exports, and writing an issue as an entry."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from featledger.notes.escapes import escape
from featledger.trackers.entries import Known, entry_text
from featledger.trackers.importer import read_export
from featledger.trackers.issue import GITHUB, JIRA, Issue, TrackerError

LINK = "https://github.com/acme/shop/issues/"
CSV = (
    "Summary,Issue key,Status,Labels,Labels,Description\n"
    '"Pay by card, or ""cash""",SHOP-1,To Do,a,b,"First; line\nSummary,Issue key\n\nlast"\n'
    "Café list,SHOP-12,Done,,,\n"
)
ISSUES = [Issue(JIRA, 'Pay by card, or "cash"', "SHOP-1"), Issue(JIRA, "Café list", "SHOP-12", closed=True)]


def read(content, jira_url=None):
    return read_export(io.BytesIO(content if isinstance(content, bytes) else content.encode()), "x", jira_url)


def delimited(delimiter):
    return CSV.replace(",", delimiter).replace(f"card{delimiter}", "card,")


SAVED = {
    "clean": CSV,
    "bom": "\ufeff" + CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "sep line": "\ufeffsep=;\n" + delimited(";"),
    "title": '[Export] of "Shop,,\nSummary\n,,,,,\n' + CSV,
    "header spelling": CSV.replace("Summary,Issue key,Status", ' SUMMARY , "issue_Key",status\xa0', 1),
    "empty rows": CSV.replace("Café", "\n,,,,,\n \nCafé") + "\n,,\n",
    "long cell": CSV.replace("last", "long " * 100_000),
    "joined": CSV.partition("Café")[0] + '\ufeff"Issue key",Summary,Status\nSHOP-12,Café list,Done\n',
}


@pytest.mark.parametrize("name", SAVED)
def test_a_jira_export_reads_the_same_however_it_was_saved(name):
    assert read(SAVED[name]) == ISSUES


REFUSED = {
    "line 6: the encoding is not UTF-8": CSV.encode("cp1252"),
    "UTF-16": CSV.encode("utf-16"),
    "Line 1 has: Zusammenfassung, Vorgangsschlüssel": "Zusammenfassung;Vorgangsschlüssel\nSummary;A-1\n",
    "with a Summary column": "Issue key,Status\nSHOP-1,Done\n",
    "line 7: a quote": CSV + '"Open,SHOP-2,To Do,,,\nNext,SHOP-3,To Do,,,\n',
    "line 3: a quote": 'Title\nSummary,Issue key\n"A "b" c",SHOP-2\n',
    "line 7: this row has 2 cells": CSV + "Short,SHOP-2\n",
    "line 7: this row has 7 cells": CSV + "One, two,SHOP-2,To Do,,,\n",
    "the Issue key is 'two'": CSV + "One, two,SHOP-2,To Do,,\n",
    "the Summary is empty": CSV + ",SHOP-2,To Do,,,\n",
    "over 20,000 issues": "Summary\n" + "A\n" * 20_001,
    "is empty": "\ufeff\n",
    "line 2: this is not valid JSON": '[{"title": "A"}]\n[{"title": ',
    "nested too deeply": "[" * 100_000,
    "issue 2 is not an object": '[{"title": "A"}, 3]',
    "has no title, number or url": '[{"state": "OPEN"}]',
    "its title is not text": '[{"title": ["A"]}]',
    "not a whole number": '[{"number": true}]',
    "not the address of a GitHub issue": '[{"title": "A", "url": "javascript:x()"}]',
    "an error from GitHub: Not Found": '{"message": "Not Found", "status": "404"}',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_export_is_refused_with_its_cause(cause):
    with pytest.raises(TrackerError, match=cause):
        read(REFUSED[cause])


def test_an_endless_input_is_refused_at_the_limit():
    with open("/dev/zero", "rb") as zeros, pytest.raises(TrackerError, match="over 50 MB"):
        read_export(zeros, "x")


@pytest.mark.parametrize(
    ("cells", "done"),
    [
        ("Live,Done,", True),
        ("Fixed in review,In Progress,", False),
        ("Live,,Fixed", True),
        ("Open,,Unresolved", False),
        ("Won't Do,,", True),
        ("Cancelled,,", True),
        ("Not done,,", False),
    ],
)
def test_what_jira_calls_done(cells, done):
    assert read(f"Summary,Status,Status Category,Resolution\nA,{cells}\n")[0].closed is done


@pytest.mark.parametrize("tail", ["", "/", "/browse/", "/browse/SHOP-9"])
def test_a_jira_link(tail):
    assert read(CSV, f"https://example.com/jira{tail}")[0].link == "https://example.com/jira/browse/SHOP-1"


@pytest.mark.parametrize(
    ("record", "issue"),
    [
        ({"title": "A"}, Issue(GITHUB, "A")),
        ({"number": 3, "closed": True}, Issue(GITHUB, "Issue 3", "#3", closed=True)),
        ({"url": LINK + "3", "body": "A\r\nB", "closedAt": None}, Issue(GITHUB, "A", "#3", LINK + "3")),
        (
            {"title": "A", "url": "https://api.github.com/repos/acme/shop/issues/3", "state": "closed"},
            Issue(GITHUB, "A", "#3", LINK + "3", closed=True),
        ),
        ({"title": "A", "body": None, "pull_request": {}}, Issue(GITHUB, "A", pull_request=True)),
    ],
)
def test_any_of_githubs_fields_will_do(record, issue):
    assert read(json.dumps([record])) == [issue]


@pytest.mark.parametrize(
    "shape", ["[A][B]", "[A]\n[]\n\ufeff[B]\n", "[[A],[B]]", "A\nB", '{"items": [A, B]}']
)
def test_pages(shape):
    text = shape.replace("A", '{"number": 1}').replace("B", '{"number": 2}')
    assert [issue.key for issue in read(text)] == ["#1", "#2"]


PIECES = [*"ab1 .\\`*_~[]()<>&#;!|-+", "amp", "<b>", "[x]", "](u)", "(GitHub #1)", f"({LINK}1)", "\n"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_a_title_stays_text_and_is_never_taken_for_a_mark(title):
    issue = Issue(GITHUB, title, "#12")
    text = entry_text(issue)

    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(f"- [ ] {escape(text)}")
    assert len(tokens) == 7
    assert {part.type for part in tokens[3].children} <= {"text", "code_inline"}
    shown = "".join(part.content for part in tokens[3].children).removeprefix("[ ]")
    title = title.replace("(GitHub #1)", "[GitHub #1]").replace(f"({LINK}1)", f"[{LINK}1]")
    assert "".join(shown.replace("`", "").split()) == "".join(title.replace("`", "").split()) + "(GitHub#12)"
    assert issue in Known([escape(text)])
    assert Issue(GITHUB, "Another", "#1") not in Known([text])


def test_a_plain_title_is_written_as_it_is():
    title = "[API] user_id > 3 & `a[0] * <b>` fails (again)"
    assert escape(entry_text(Issue(JIRA, title, "SHOP-1"))) == f"{title} (Jira SHOP-1)"


@pytest.mark.parametrize(
    ("there", "issue", "known"),
    [
        (f"A ({LINK}12)", Issue(GITHUB, "A", "#1", LINK + "1"), False),
        (f"A ({LINK}1)", Issue(GITHUB, "A", "#12"), False),
        (f"A ({LINK}1)", Issue(GITHUB, "A", "#1", "https://github.com/acme/api/issues/1"), False),
        (f"A ({LINK}1)", Issue(GITHUB, "B", "#1", LINK.replace("acme", "Acme") + "1"), True),
        (f"A ({LINK}1)", Issue(GITHUB, "B", "#1"), True),
        (f"A ({LINK}1)", Issue(GITHUB, "A"), True),
        ("A (GitHub #1)", Issue(GITHUB, "B", "#1", LINK + "1"), True),
        ("A (GitHub)", Issue(GITHUB, "A", "#1"), True),
        ("Not A (GitHub)", Issue(GITHUB, "A"), False),
        ("A (Jira SHOP-1)", Issue(JIRA, "B", "SHOP-1", "https://example.com/browse/SHOP-1"), True),
        ("A (Jira SHOP-12), see SHOP-1", Issue(JIRA, "A", "SHOP-1"), False),
    ],
)
def test_which_issue_a_mark_stands_for(there, issue, known):
    assert (issue in Known([there])) is known
