import subprocess
import sys

from featledger_tui.actions import ACTIONS, Where, keys_markdown
from support import feature


def test_no_key_means_two_things():
    tabs = (Where.BACKLOG, Where.RUN)
    keys = [
        (key, action.where in tabs and action.where) for action in ACTIONS.values() for key in action.keys
    ]
    assert len(keys) == len(set(keys))


def test_the_docs_list_every_action():
    text = keys_markdown()
    assert all(action.help in text for action in ACTIONS.values())
    assert "| `v` | verify |" in text


def test_the_table_loads_no_textual():
    code = "import sys, featledger_tui.actions; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_every_key_is_answered_on_an_empty_ledger(repo, workbench):
    async with workbench(repo.begin(), size=(80, 24)) as person:
        for name, action in ACTIONS.items():
            if name not in ("quit", "palette", "help", "filter", "note", "extract") and action.where not in (
                Where.BACKLOG,
                Where.RUN,
            ):
                await person.press(action.keys[0])
        await person.press("escape", "1")
        await person.sees("The ledger has no items yet")


async def test_help_lists_the_keys_and_the_marks(repo, workbench):
    async with workbench(repo.begin(feature("F1")), size=(80, 24)) as person:
        await person.press("?")
        await person.sees("demotes it in the ledger")
        await person.press("G")
        await person.sees("Verified completion rate")
        await person.press("q")
        await person.sees("A user can do thing F1")


async def test_a_click_outside_the_help_closes_it(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.press("?")
        await person.pilot.click(offset=(70, 10))
        assert "The selected item" in person.text()
        await person.pilot.click(offset=(2, 10))
        await person.stops_seeing("The selected item")


async def test_the_palette_runs_an_action(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.press("ctrl+p")
        await person.type("start")
        await person.stops_seeing(ACTIONS["verify"].help)
        await person.sees(ACTIONS["start"].help)
        await person.press("enter")
        await person.sees("gate closed: F1 is active")


async def test_the_footer_offers_only_keys_that_work(repo, workbench):
    async with workbench(repo.begin(feature("F1", command="test -d ."), feature("F2"))) as person:
        assert "v verify" in person.text("footer")
        assert "m claim" not in person.text("footer")
        await person.press("j")
        await person.sees("m claim", "footer")
        assert "v verify" not in person.text("footer")
