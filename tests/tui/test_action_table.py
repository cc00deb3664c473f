import string
import subprocess
import sys

import pytest

from featledger_tui.actions import keys_markdown
from featledger_tui.dialog_keys import TABLES
from featledger_tui.keymap import ACTIONS, Where
from support import feature

# The letters that several tabs or dialogs use: the one idea behind each, and the actions that share it.
IDEAS = {
    "a": ("settle what waits for a person", "accept accept_lesson answer_entry"),
    "A": ("accept all", "accept_all tick('failing+not_built')"),
    "D": ("drop", "deprecate drop_entry decide('dropped')"),
    "e": ("edit", "edit open_file rewrite"),
    "E": ("your own editor", "edit_outside open_file"),
    "f": ("it fails", "fail tick('failing')"),
    "i": ("improve", "assist ask(False)"),
    "j": ("down", "down move(1)"),
    "k": ("up", "up move(-1)"),
    "m": ("mark as done", "claim finish_entry"),
    "M": ("merge", "merge merge_entries"),
    "n": ("next; to a question, no", "next next_alarm choose(False) step_match(False) skip answer(False)"),
    "N": ("note; in a search, the previous match, as in less", "note note_job step_match(True)"),
    "O": ("group", "group group_entries"),
    "p": ("prove; among candidates, promote", "prove again promote decide('kept')"),
    "q": ("leave", "quit app.quit close leave answer(False)"),
    "r": ("turn down", "restore reject_lesson tick('not_built')"),
    "s": ("start", "start set_up"),
    "t": ("theme", "theme app.toggle_dark"),
    "x": ("stop", "cancel stop stop_job"),
    "y": ("yes", "accept choose(True) decide('kept')"),
}


def test_a_letter_has_one_idea_everywhere():
    bound = [(action.keys, name) for name, action in ACTIONS.items()]
    for table in TABLES.values():
        bound += [(keys.split(","), name) for key in table for keys, name in key.actions.items()]
    uses = {letter: {name for keys, name in bound if letter in keys} for letter in string.ascii_letters}
    shared = {letter: names for letter, names in uses.items() if len(names) > 1}
    assert shared == {letter: set(names.split()) for letter, (_, names) in IDEAS.items()}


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
    assert "| `\\|` | split |" in text


def test_the_table_loads_no_textual():
    code = "import sys, featledger_tui.actions; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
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
        await person.type(":blox\x7fck\rNo key yet\r")
        await person.until(lambda: person.deck.tab.entry().state == "blocked")
        await person.sees("No key yet")


async def test_the_footer_offers_only_keys_that_work(repo, workbench):
    async with workbench(repo.begin(feature("F1", command="test -d ."), feature("F2"))) as person:
        assert "v verify" in person.text("footer")
        assert "c bind" not in person.text("footer")
        await person.press("j")
        await person.sees("c bind", "footer")
        assert "v verify" not in person.text("footer")
