import json

import pytest

from featledger_tui.panes import features
from support import LEDGER, feature


@pytest.mark.parametrize(
    "broken", ['{"features": [\n{"id": "F1", "desc', "", '{"features": [\n<<<<<<< HEAD\n]}']
)
async def test_an_unreadable_ledger_leaves_the_last_good_list(repo, workbench, broken):
    async with workbench(repo.begin(feature("F1"), feature("F2", "passing"))) as person:
        path = repo.write(LEDGER, broken)
        await person.sees("last good list", "notice")
        await person.sees("line 2" if broken else "empty", "notice")
        await person.press("s")
        await person.sees("Nothing is written")
        assert "thing F2" in person.text("features")
        assert "1 claimed" in person.text("headline")
        assert "removed" not in person.text()
        assert path.read_text() == broken
        repo.write_ledger(feature("F1", "passing"), feature("F2", "passing"))
        await person.sees("2 claimed")
        assert person.text("notice") == ""


async def test_a_ledger_that_was_never_readable_opens_once_it_is(repo, workbench):
    project = repo.begin(feature("F1"))
    repo.write(LEDGER, "{")
    async with workbench(project) as person:
        await person.sees("line 1", "notice")
        repo.write_ledger(feature("F1"))
        await person.sees("thing F1", "features")


@pytest.mark.slow
async def test_every_way_of_replacing_the_ledger_shows_and_keeps_the_selection(repo, workbench):
    def items(text):
        return [feature("F1", description=f"A user can see {text}"), feature("F2")]

    async with workbench(repo.begin(*items("plan"))) as person:
        await person.press("j")
        for text in ("one", "two", "six"):
            repo.write("new.tmp", json.dumps({"features": items(text)})).replace(repo.root / LEDGER)
            await person.sees(f"see {text}", "features")
        (repo.root / LEDGER).unlink()
        await person.sees("last good list")
        repo.write_ledger(*items("aaa"))
        repo.write_ledger(*items("bbb"))
        await person.sees("see bbb", "features")
        repo.git("checkout", "--", LEDGER)
        await person.sees("see plan", "features")
        assert person.selected == "F2"


async def test_a_branch_switch_is_no_wave_of_regressions(repo, workbench):
    project = repo.begin(feature("F1"), feature("F2"))
    repo.git("checkout", "-qb", "work")
    repo.write_ledger(feature("F1", "passing"), feature("F2", "passing"))
    repo.commit()
    async with workbench(project) as person:
        repo.git("checkout", "-q", "main")
        await person.stops_seeing("claimed", "headline")
        await person.sees("main", "headline")
        assert "regressed" not in person.text("headline") + person.text("features")


async def test_the_backlog_and_the_journal_may_come_later(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.press("3")
        await person.sees("No backlog yet")
        assert person.text("journal") == ""
        repo.write("BACKLOG.md", "- [ ] Tidy the errors\n- [ ] Keep the old API?\n")
        repo.write("progress.md", "## Search\nIndex added\n")
        await person.sees("3 Backlog (2)")
        await person.sees("Index added")
        await person.press("j")
        repo.write("BACKLOG.md", "- [ ] New\n- [ ] Tidy the errors\n- [ ] Keep the old API?\n")
        await person.sees("Entry 3", "detail")
        assert "a question for you" in person.text("detail")


async def test_an_outside_change_is_highlighted_as_a_claim_then_fades(repo, workbench, monkeypatch):
    async with workbench(repo.begin(feature("F1"), feature("F2"))) as person:
        repo.edit("F1", status="passing")
        await person.sees("← was not started", "features")
        assert "? F1  claimed" in person.text("features")
        monkeypatch.setattr(features, "FRESH_SECONDS", 0.01)
        repo.edit("F1", status="active")
        await person.sees("▶ F1", "features")
        await person.stops_seeing("← was")


@pytest.mark.slow
async def test_scroll_selection_and_a_half_typed_answer_survive_a_reload(repo, workbench):
    items = [feature(f"F{n}") for n in range(100)]
    async with workbench(repo.begin(*items)) as person:
        await person.press("pagedown", "pagedown", "k", "k")
        chosen, rows = person.selected, [line[:50] for line in person.text("features").splitlines()]
        await person.type("bno ")
        repo.write_ledger(feature("N", description="Something else entirely"), *items)
        await person.sees("0 of 101", "headline")
        assert [line[:50] for line in person.text("features").splitlines()] == rows
        await person.press(*"key", "enter")
        await person.sees("no key", "detail")
        assert repo.item(chosen)["status"] == "blocked"


@pytest.mark.slow
async def test_a_finding_explains_itself_and_leads_to_its_item(repo, workbench):
    project = repo.begin(feature("F1"), feature("F2", "active", "test -f absent"))
    async with workbench(project) as person:
        repo.edit("F2", status="passing")
        await person.sees("1 claimed")
        await person.press("2")
        await person.sees("F2", "findings")
        await person.sees("v verify", "detail")
        await person.press("enter")
        assert person.deck.tab is person.deck.features
        assert person.selected == "F2"
        await person.press("k", "2", "v")
        await person.sees("Verifier: F2 ✗ fail")
