import os

import pytest
from rich.cells import cell_len

from featledger.gate.verification import verify
from featledger.snapshot.build import runs_of
from featledger_tui.dialogs.log import LogViewer
from featledger_tui.widgets.log_text import LogText
from support import feature


@pytest.fixture
def project(repo):
    repo.write("check.sh", "cat ../output; test ! -e ../broken")
    return repo.begin(feature("F1", command="sh check.sh"))


@pytest.fixture
def run(repo, project, tmp_path):
    def run(output):
        (tmp_path / "output").write_bytes(output.encode())
        return verify(project, "F1").results[0]

    return run


async def open_log(person, project):
    await person.app.push_screen(LogViewer(project, person.deck.tab.entry().key, "F1"))


def style_of(person, text):
    strips = person.app.screen._compositor.render_strips()
    return [segment.style for strip in strips for segment in strip if segment.text.strip() == text]


@pytest.mark.slow
async def test_each_run_has_its_log_and_the_latest_comes_first(repo, project, run, workbench, tmp_path):
    (tmp_path / "broken").touch()
    run("first try\nover\n")
    (tmp_path / "broken").unlink()
    run("\x1b[31mred\x1b[0m\nplain\nover\n")
    async with workbench(project, size=(80, 24)) as person:
        await open_log(person, project)
        await person.sees("3 lines")
        for text in ("run 2 of 2", "✓ pass", "$ sh check.sh", repo.git("rev-parse", "HEAD")[:7], "s ago"):
            assert text in person.text()
        assert style_of(person, "red")[0].color != style_of(person, "plain")[0].color
        await person.press("Y")
        await person.sees("Copied 3 lines")
        assert person.app.clipboard == "red\nplain\nover\n"
        await person.press("left", "left")
        await person.sees("first try")
        assert "✗ fail" in person.text()
        await person.press("right")
        await person.sees("plain")
        await person.press("q")
        assert person.app.screen is person.app.main


async def test_rules_are_shortened_to_fit_but_copied_whole(project, run, workbench):
    output = f"{'=' * 55} FAILURES {'=' * 55}\nover\n"
    run(output)
    async with workbench(project, size=(80, 24)) as person:
        await open_log(person, project)
        await person.sees("2 lines")
        assert sum("=" in line for line in person.lines()) == 1
        await person.press("Y")
        assert person.app.clipboard == output


@pytest.mark.slow
async def test_search_goes_round_the_matches(project, run, workbench):
    run("".join(f"row {n}. {'Needle[/]' * (n % 100 == 50)}\n" for n in range(300)))
    async with workbench(project, size=(80, 24)) as person:
        await open_log(person, project)
        await person.sees("row 299.")
        await person.type("g/needle[/]\rn")
        await person.sees("match 2 of 3")
        await person.sees("row 150.")
        assert style_of(person, "Needle[/]")[0].bgcolor != style_of(person, "row 150.")[0].bgcolor
        await person.type("NN")
        await person.sees("row 250.")
        await person.type("/quay")
        await person.sees("no match")
        await person.press("escape")
        await person.stops_seeing("no match")
        await person.type("/needle\r")
        await person.sees("of 3")
        await person.press("escape")
        await person.stops_seeing("of 3")
        assert person.app.screen is not person.app.main
        await person.press("escape")
        assert person.app.screen is person.app.main


@pytest.mark.slow
async def test_it_says_why_there_is_no_log(repo, project, run, workbench):
    async with workbench(project) as person:
        await open_log(person, project)
        await person.sees("F1 has not been run yet")
        await person.press("Y", "left", "n")
        await person.sees("nothing to copy")
        await person.press("q")
        result = run("")
        await open_log(person, project)
        await person.sees("printed nothing")
        runs_of(project, result.key)[0].log.unlink()
        await person.sees("old logs are pruned")


@pytest.mark.slow
async def test_it_follows_a_run_until_it_is_scrolled(repo, workbench, tmp_path):
    for name in "ab":
        os.mkfifo(tmp_path / name)
    repo.write("check.sh", "seq -f 'row %g.' 200; cat ../a ../b")
    project = repo.begin(feature("F1", command="sh check.sh"))
    async with workbench(project) as person:
        await person.press("v")
        await person.sees("row 200.")
        await open_log(person, project)
        await person.sees("200 lines")
        assert "running" in person.lines()[0]
        (tmp_path / "a").write_text("more\n")
        await person.sees("│ more")
        await person.press("g")
        (tmp_path / "b").write_text("the end\n")
        await person.sees("✓ pass")
        assert "row 1." in person.text()
        await person.press("G")
        await person.sees("│ the end")


@pytest.mark.slow
async def test_a_capped_log_shows_both_ends_and_the_gap(project, run, workbench):
    run("".join(f"row {n}. {'o' * 100}\n" for n in range(30_000)))
    async with workbench(project, size=(80, 24)) as person:
        await open_log(person, project)
        await person.sees("row 29999.")
        await person.type("/left out\r")
        await person.sees("bytes of output left out")
        await person.pilot.resize_terminal(140, 40)
        await person.sees("o" * 100)
        assert "bytes of output left out" in person.text()
        await person.press("g")
        await person.sees("row 0.")


@pytest.mark.parametrize("width", [5, 8, 77])
def test_folding_loses_nothing_and_splits_no_character(width):
    units = ["日", "👩‍💻", "e\u0301", "x", "İ"]
    text = LogText([*(f"\x1b[1m{unit * 50}" for unit in units), "", "the end"], width)
    rows = [text.row(row).plain for row in range(text.height)]
    assert "".join(rows) == text.plain.replace("\n", "")
    assert max(map(cell_len, rows)) <= width
    assert not [row for row in rows if row.startswith(("\u0301", "\u200d", "💻"))]
    assert text.plain[text.find("END", 0) :] == "end"
