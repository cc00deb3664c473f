import pytest

from featledger.gate.verification import verify
from support import LEDGER, feature


@pytest.mark.slow
async def test_the_cursor_is_on_the_worst_finding_until_it_is_moved(repo, workbench):
    project = repo.begin(*(feature(f"F{n}", "passing") for n in range(3)), feature("B", "blocked"))
    async with workbench(project) as person:
        await person.sees("thing F2", "features")
        await person.press("2")
        repo.edit("F2", status="failing")
        await person.sees("Findings (2)")
        assert "2 need you" in person.text() and len(person.deck.findings.rows) == 3  # one is a hint
        assert person.selected == "F2"
        await person.press("j")
        repo.edit("F1", status="failing")
        await person.sees("Findings (3)")
        assert person.selected == "B"
        await person.until(lambda: any("F1: Was passing" in toast for toast in person.toasts))
        assert "thing F1" in person.text("findings")
        await person.press("1", "2")
        assert person.selected == "F1"
        await person.press("enter")
        await person.sees("an outside edit took", "detail")


async def test_a_summing_up_lists_its_items_and_narrows_the_list(repo, workbench):
    project = repo.begin(feature("F1", True, "test -d ."), feature("F2", True), feature("F3", True))
    async with workbench(project) as person:
        await person.press("2", "j")
        await person.sees("? F3  A user can do thing F3", "detail")
        await person.press("enter")
        await person.sees("2 of 3", "features")
        assert [row.id for row in person.deck.features.rows] == ["F2", "F3"]
        await person.press("V")
        await person.sees("Verifying the whole list")
        await person.press("escape")
        await person.sees("thing F1", "features")


async def test_only_an_outside_change_is_named_even_off_screen(repo, workbench):
    async with workbench(repo.begin(*(feature(f"F{n}") for n in range(60))), (80, 24)) as person:
        await person.press("s")
        await person.sees("▶ F0")
        assert "← was" not in person.text()
        assert "next:" not in person.text("headline")
        repo.edit("F59", status="passing")
        await person.sees("F59: not started → claimed", "features")


async def test_the_headline_holds_still_and_one_long_id_costs_one_row(repo, workbench):
    def shape():
        lines = person.text("headline").splitlines()
        return len(lines), len(lines[1])

    names = ["F1", "F2", "F3", "F4", "F5", "a-very-long-name-indeed"]
    async with workbench(repo.begin(*(feature(name) for name in names)), (80, 24)) as person:
        assert "○ F1  not started" in person.text("features")
        before = shape()
        states = ["passing", "failing", "blocked", "active", "active", "deprecated"]
        repo.write_ledger(*map(feature, names, states))
        await person.sees("gate closed", "headline")
        assert shape() == before


async def test_a_refusal_goes_when_its_cause_does(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.type("/quux\rvv")
        await person.until(lambda: person.toasts == ["No item matches. Esc clears the filter."])
        repo.write(LEDGER, "{")
        await person.sees("last good list")
        await person.press("escape", "s")
        await person.sees("Nothing is written")
        repo.write_ledger(feature("F1"))
        await person.stops_seeing("last good list")
        await person.pilot.pause()
        assert person.toasts == []


async def test_the_narrator_moves_the_cursor_until_the_person_does(repo, workbench):
    async with workbench(repo.begin(*(feature(f"F{n}") for n in range(4))), banner="Hello") as person:
        person.app.narrate("First", "F2")
        await person.sees("First")
        assert person.selected == "F2"
        await person.press("k")
        person.app.narrate("Second", "F3")
        await person.sees("Second")
        assert person.selected == "F1"


async def test_bold_in_the_journal_loses_its_stars_and_globs_keep_theirs(repo, workbench):
    repo.write("progress.md", "## 2026-02-06 Tags\n- **Done:** tags\n- see src/**/a and b/**/c\n")
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.sees("Done: tags", "journal")
        assert "src/**/a and b/**/c" in person.text("journal")


async def test_the_last_run_leads_to_its_log(repo, workbench):
    repo.write("noise", "kept for later\n")
    project = repo.begin(feature("F1", command="cat noise"), feature("F2"))
    verify(project, "F1")
    async with workbench(project, (80, 24)) as person:
        await person.sees("l logs", "detail")
        await person.press("j", "l")
        await person.sees("F2 has never been run")
        await person.press("k", "l")
        await person.sees("kept for later")
        assert person.app.screen is not person.app.main


async def test_a_regression_committed_before_the_first_opening_leads_to_its_commit(repo, workbench):
    repo.write_ledger(feature("F1", True), feature("F2", False))
    repo.commit()
    repo.edit("F1", passes=False)
    commit = repo.commit("Give up")
    async with workbench(repo.open()) as person:
        await person.press("L")
        await person.sees("p finds and runs the claims' tests", "verifier")
        await person.press("2")
        await person.sees("✗ 1 item no longer passing", "findings")
        await person.sees(f"d open {commit[:7]}", "detail")


async def test_one_key_on_their_row_reopens_all_that_were_never_built(repo, workbench):
    unbuilt = [feature(id, True, steps=["Create shop/coupons.py"], notes="DEFERRED") for id in ("F1", "F2")]
    async with workbench(repo.begin(*unbuilt, feature("F3", True))) as person:
        await person.sees("2 never built")
        await person.sees("“DEFERRED”; shop/coupons.py", "detail")
        await person.press("2", "<")
        await person.stops_seeing("never built", "headline")
        assert [item["passes"] for item in repo.items()] == [False, False, True]
