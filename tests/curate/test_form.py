import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featledger.curate.form import from_text, to_text
from featledger.model.errors import UsageError
from featledger.model.wording import Wording

PIECES = [
    "\n",
    "\n",
    "\n  ",
    " ",
    "\r",
    "\t",
    "- ",
    "-",
    "#",
    "---",
    "steps:",
    '="',
    '"',
    ",",
    "é",
    "a",
    "\u2028",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
LIST = st.lists(TEXT, max_size=2).map(tuple)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.builds(Wording, TEXT, TEXT, LIST, TEXT, TEXT, LIST, LIST, TEXT), max_size=2))
def test_any_wording_comes_back_even_with_crlf_and_a_bom(wordings):
    text = to_text(wordings, ["A hint\nof two lines"])
    assert from_text(text) == from_text("\ufeff" + text.replace("\n", "\r\n")) == wordings


def test_it_reads_what_people_type():
    text = "Description:  One\n\ttwo \nsteps:\n  - a\n    b\n  * c\n  -\ndependencies: F1, F2\n"
    assert from_text(text) == [Wording("", "One\ntwo", ("a\nb", "c"), dependencies=("F1", "F2"))]


@pytest.mark.parametrize("text", ["title: a\nstatus: done", "title: a\ntitle: b", "title: a\nmore"])
def test_no_line_is_dropped_in_silence(text):
    with pytest.raises(UsageError, match="Line 2"):
        from_text(text)
