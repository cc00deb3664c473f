import threading

import pytest
from rich.cells import cell_len

from support import feature

MARKUP = "GET /items[/id] [bold] [/]"


def many(count):
    return [feature(f"F{n}", category="odd" if n % 2 else "even") for n in range(1, count + 1)]


async def test_the_opening_view_shows_everything(repo, workbench):
    repo.write("progress.md", "## 2026-02-06 Tags\nIndex added\n")
    repo.write("prd.json", '{"userStories": [{"id": "U1", "title": "Other", "passes": false}]}')
    project = repo.begin(feature("F1", "passing", "test -d .", steps=["Open the app"]), feature("F2"))
    async with workbench(project) as person:
        await person.sees("Index added", "journal")
        headline = person.text("headline")
        for words in (
            "shop",
            "feature_list.json (+1 other)",
            "main",
            "activity",
            "0 of 2 proven",
            "next: F2",
        ):
            assert words in headline
        assert "1 claimed" in headline
        assert "V verifies the claims" in headline
        assert person.text("verifier") == ""
        assert "1. Open the app" in person.text("detail")
        assert person.selected == "F1"


async def test_a_ledger_without_commands_points_at_binding(repo, workbench):
    async with workbench(repo.begin(feature("F1", True)), size=(80, 24)) as person:
        assert "p tries to prove" in person.text("headline")
        await person.press("v")
        await person.sees("F1 has no command")


async def test_keys_and_the_mouse_move_the_selection(repo, workbench):
    async with workbench(repo.begin(*many(100))) as person:
        for key, wanted in (("j", "F2"), ("down", "F3"), ("k", "F2"), ("G", "F100"), ("g", "F1")):
            await person.press(key)
            assert person.selected == wanted
            await person.sees(f"thing {wanted} ", "features")
        await person.pilot.click("#features", offset=(10, 5))
        await person.sees("thing F5", "detail")
        await person.press("pagedown")
        assert person.selected == f"F{5 + person.deck.features.page}"


async def test_enter_keeps_the_filter_and_escape_clears_it(repo, workbench):
    async with workbench(repo.begin(*many(12))) as person:
        await person.type("/EVEN f1")
        await person.sees("2 of 12", "features")
        await person.press("enter", "j")
        assert person.selected == "F12"
        await person.press("escape")
        await person.sees("thing F3", "features")
        assert person.selected == "F12"
        await person.type("/quux")
        await person.sees("Nothing matches")
        await person.press("escape")
        assert person.selected == "F12"


async def test_keys_typed_ahead_land_where_they_were_meant(repo, workbench):
    async with workbench(repo.begin(*many(12))) as person:
        await person.type("/F7\rbsquad\r")
        await person.sees("1 blocked", "headline")
        await person.sees("squad", "detail")
        assert repo.item("F7")["status"] == "blocked"


async def test_sorting_and_grouping_keep_the_selection(repo, workbench):
    project = repo.begin(feature("F1", category="api"), feature("F2", "passing"), feature("F3", "active"))
    async with workbench(project) as person:
        await person.press("o")
        assert [row.id for row in person.deck.features.rows] == ["F3", "F2", "F1"]
        await person.press("O")
        await person.sees("not started 1 ─", "features")
        assert person.selected == "F1"
        await person.press("k")
        assert person.selected == "F2"
        await person.press("O", "g")
        await person.sees("no category 2 ─", "features")
        assert person.selected == "F3"


async def test_next_reaches_past_a_filter(repo, workbench):
    async with workbench(repo.begin(feature("F1", "passing"), feature("F2"))) as person:
        await person.press(*"/F1", "enter", "n")
        assert person.selected == "F2"


async def test_a_small_screen_reaches_every_pane(repo, workbench):
    repo.write("progress.md", "## Tags\nIndex added\n")
    async with workbench(repo.begin(*many(30)), size=(80, 24)) as person:
        assert "Index added" not in person.text()
        await person.press("J")
        await person.sees("Index added")
        await person.press("L")
        await person.sees("No item has a command")
        await person.press("escape", "z")
        await person.sees("thing F16")
        await person.press("z")
        await person.pilot.resize_terminal(140, 40)
        await person.sees("Index added")


async def test_the_banner_is_narrated_from_any_thread(repo, workbench):
    async with workbench(repo.begin(feature("F1")), banner="An agent begins") as person:
        assert "An agent begins" in person.lines()[0]
        threading.Thread(target=person.app.narrate, args=[MARKUP]).start()
        await person.sees(MARKUP, "banner")


@pytest.mark.slow
async def test_markup_and_escapes_stay_text(repo, workbench):
    hostile = f"{MARKUP} \x1b[2J\x1b]0;title\x07"
    repo.write("BACKLOG.md", f"- [ ] {hostile}\n")
    repo.write("progress.md", f"## Today\n{hostile}\n")
    repo.write("noise", f"gone\rkept {hostile}".encode() + b"\xff\n")
    project = repo.begin(feature("[/]", command="cat noise; test -f absent", description=hostile))
    async with workbench(project) as person:
        await person.press("v")
        await person.sees("Verifier: [/] ✗ fail")
        for pane in ("features", "detail", "journal", "verifier"):
            await person.sees(MARKUP, pane)
        assert "─ [/] ─" in person.text("detail")
        assert "gone" not in person.text("verifier")
        await person.press("u")
        await person.sees("[/] is not blocked")
        await person.type("/[/]\r")
        await person.sees("/[/] 1 of 1", "features")
        await person.press("b")
        await person.sees("Block [/]")
        await person.press("escape", "3")
        await person.sees(MARKUP, "backlog")
        assert "\x1b" not in person.text()
        assert "\x07" not in person.text()


@pytest.mark.parametrize("width", [80, 81])
async def test_wide_characters_keep_the_borders_in_line(repo, workbench, width):
    texts = ["日本語の説明" * 20, "🎉👩‍💻" * 40, "e\u0301" * 120]
    project = repo.begin(*(feature(f"機能{n}", description=text) for n, text in enumerate(texts)))
    async with workbench(project, size=(width, 24)) as person:
        for text in texts:
            await person.sees(text[:8], "detail")
            boxed = [line for line in person.lines() if line.startswith("│")]
            assert len(boxed) > 10
            assert {(cell_len(line), line[-1]) for line in boxed} == {(width, "│")}
            await person.press("j")


async def test_the_detail_follows_the_cursor_before_anything_is_painted(repo, workbench):
    async with workbench(repo.begin(*many(2))) as person:
        person.deck.features.go("down")
        assert person.deck.detail.border_title == "F2"
