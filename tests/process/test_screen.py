import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featledger.process.ansi import LINE_CHARACTERS, LineCleaner, screen_lines
from featledger.process.log import RunLog
from featledger.process.tail import TAIL_LINES, OutputTail

PIECES = [b"\x1b", b"[", b"]", b"31", b"m", b"J", b"\r", b"\n", b"\x07", b"\xc2", b"\x9b", b"\\", b"a", b"\t"]


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"a\r\n\nb", ["a", "", "b"]),
        (b"\x1b[1;31mred\x1b[0m\n", ["\x1b[1;31mred\x1b[0m"]),
        (b"10%\r50%\r100%\r\x1b[K\n", ["100%"]),
        (b"spin\x1b[1G\x1b[0Kdone", ["done"]),
        (b"\x1b[2J\x1b[H\x1bc\x1b(B\x1b[?25l\x1b[>4;2ma\x08\x00", ["a"]),
        (b"\x1b]52;c;aGk=\x07a\x1b]0;title\x1b\\b\x1bPq\x1b\\c", ["abc"]),
        (b"GET /items[/id] [bold] [/] \xff", ["GET /items[/id] [bold] [/] \ufffd"]),
        ("a\u202eb\x9bc\td".encode(), ["abc     d"]),
    ],
)
def test_only_text_and_colour_are_kept(data, lines):
    assert screen_lines(data) == lines


def test_a_long_line_is_cut_and_its_colour_ended():
    assert screen_lines(b"\x1b[31m" + b"x" * 100_000) == ["\x1b[31m" + "x" * LINE_CHARACTERS + "…\x1b[0m"]


def test_an_endless_progress_bar_shows_its_last_state():
    cleaner = LineCleaner()
    for step in range(100):
        assert cleaner.feed(b"\rstep %d" % step * 1000) == []
    assert cleaner.flush() == ["step 99"]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_chunks_may_end_anywhere_and_nothing_unsafe_gets_through(chunks):
    cleaner, tail = LineCleaner(), OutputTail()
    lines = [line for chunk in chunks for line in cleaner.feed(chunk)] + cleaner.flush()
    for chunk in chunks:
        tail.feed(chunk)
    assert lines == tail.lines() == screen_lines(b"".join(chunks))
    assert re.sub(r"\x1b\[\d*m", "", "".join(lines)).isprintable()
    assert tail.version == len(chunks)


@pytest.mark.parametrize("shift", range(3))
def test_a_gap_cuts_no_character_in_half(tmp_path, shift):
    data = ("x" * shift + "日本語\n" * 300_000 + "日" * 50_000 + "x" * shift).encode()
    log, tail = RunLog(tmp_path / "log"), OutputTail()
    log.add(data)
    log.save()
    tail.feed(data)
    for text in ((tmp_path / "log").read_text("utf-8"), log.text(), "".join(tail.lines())):
        assert "left out" in text and "\ufffd" not in text


def test_the_tail_counts_what_it_left_out():
    tail = OutputTail()
    tail.feed(b"old\n" * 500 + b"new\n" * (TAIL_LINES - 1) + b"unfinished")
    assert tail.lines() == ["[… 2,000 bytes of output left out …]", *["new"] * (TAIL_LINES - 1), "unfinished"]
