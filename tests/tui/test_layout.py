import pytest
from textual import events

from featledger.gate.auto_check import set_auto_check
from support import feature


async def test_the_verifier_and_the_journal_take_room_only_with_something_to_show(repo, workbench):
    project = repo.begin(feature("F1", command="test -d ."))
    set_auto_check(project, False)
    async with workbench(project) as person:
        deck = person.deck
        assert deck.features.outer_size.height == deck.detail.outer_size.height == deck.size.height
        assert person.text("verifier") == person.text("journal") == ""
        await person.press("v")
        await person.sees("✓ pass F1", "verifier")
        await person.sees("1 of 1 proven", "headline")
        await person.until(lambda: not deck.verifier.live)
        await person.press("escape")
        await person.until(lambda: deck.features.outer_size.height == deck.size.height)
        repo.write("progress.md", "## Today\n\nIt works.\n")
        await person.sees("It works.", "journal")


async def test_enter_confirms_and_a_bare_shift_gives_the_capital(repo, workbench):
    async with workbench(repo.begin(feature("F1", command="test -d .")), size=(80, 24)) as person:
        await person.sees("Auto-verify?")
        person.app.post_message(events.Key("shift+d", None))
        await person.sees("Enter yes")
        await person.until(lambda: not person.text("offer"))
        await person.press("enter")
        await person.sees("F1  deprecated", "features")


@pytest.mark.slow
async def test_enter_does_not_destroy_and_a_toast_covers_no_border(repo, workbench):
    async with workbench(repo.begin(feature("F1")), size=(80, 24)) as person:
        await person.press("u")
        await person.until(lambda: person.toasts and person.toasts[0][:20] in person.lines()[-2])
        assert person.lines()[-3].endswith("╯") and "q quit" in person.lines()[-1]
        repo.edit("F1", description="Something less")
        await person.sees("r restore", "footer")
        await person.press("R", "enter")
        assert "y yes" in person.text()
        assert repo.item("F1")["description"] == "Something less"


@pytest.mark.slow
async def test_a_finding_is_shown_in_full_where_there_is_room(repo, workbench):
    async with workbench(repo.begin(feature("F1", "blocked"), feature("F2", "blocked"))) as person:
        repo.edit("F1", blocker="The bank has not sent its keys, " * 4 + "so we wait")
        await person.press("2")
        await person.sees("wait", "findings")
        await person.click("thing F2")
        await person.until(lambda: person.selected == "F2")
