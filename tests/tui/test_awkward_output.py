"""A check's output stays text, and stays inside the verifier panel and the log viewer."""

import pytest
from rich.cells import cell_len

from featledger_tui.dialogs.log import LogViewer
from support import feature

MARKUP = "GET /items[/id] [bold] [/]"
WIDE = ["日本語の説明" * 9, "x" + "🎉👩‍💻" * 25, "e\u0301" * 90, "❤️⚠️" * 30]


def assert_borders_line_up(person, width):
    assert {cell_len(line) for line in person.lines()} == {width}
    boxed = [line for line in person.lines() if line.startswith(("│", "╭", "╰"))]
    assert len(boxed) > 10
    assert {line[-1] for line in boxed} == {"│", "╮", "╯"}


async def views(person, project, last_words):
    """Stops at the zoomed panel, then at the log viewer."""
    await person.press("v")
    await person.sees("✗ fail")
    await person.press("L", "z")
    await person.sees(last_words)
    yield
    entry = person.deck.tab.entry()
    await person.app.push_screen(LogViewer(project, entry.key, entry.id))
    await person.sees(" lines ")
    yield


async def test_markup_escapes_and_invalid_bytes(repo, workbench):
    noise = (
        f"gone\rkept {MARKUP}\x1b[2J\x1b[H\x1b]0;title\x07 ".encode()
        + b"\xff\x9b\n\x1b[38;5m\x1b[48;2;1mover\n"
    )
    repo.write("noise", noise)
    project = repo.begin(feature("[/]", command="cat noise; test -f '[bold]'"))
    async with workbench(project, size=(80, 24)) as person:
        async for _ in views(person, project, "kept"):
            text = person.text()
            assert f"│ kept {MARKUP} \ufffd\ufffd " in text
            assert "$ cat noise; test -f '[bold]'" in text
            assert "gone" not in text and "title" not in text
            assert "".join(person.lines()).isprintable()
            assert_borders_line_up(person, 80)
        assert "Log of [/]" in person.text()


@pytest.mark.parametrize("width", [80, 81])
async def test_wide_characters(repo, workbench, width):
    repo.write("noise", "\n".join(["top", *WIDE, "over"]))
    project = repo.begin(feature("機能", command="cat noise; test -f " + "無" * 40))
    async with workbench(project, size=(width, 24)) as person:
        async for _ in views(person, project, "│ top"):
            assert_borders_line_up(person, width)
            joined = "".join(line.strip("│ ") for line in person.lines())
            assert [text for text in WIDE if text not in joined] == []
