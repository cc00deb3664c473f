import shlex
import sys
from contextlib import nullcontext

import pytest

from featledger.config.loader import preferences_path
from featledger.gate.verification import verify
from support import LEDGER, feature

SMALL = (80, 24)


def script(tmp_path, code):
    """A command with an argument, as editors and assistants often are."""
    (path := tmp_path / "the script.py").write_text(f"import pathlib, sys\n{code}")
    return shlex.join([sys.executable, str(path)])


@pytest.mark.slow
async def test_a_draft_survives_esc_and_a_clash_and_untouched_fields_stay(repo, workbench):
    project = repo.begin(feature("F1", command="test -d .", steps=["One\ntwo", "[/] \x1b[2J"]))
    verify(project, "F1")
    async with workbench(project, size=SMALL) as person:
        await person.type("e twice")
        await person.sees("voids its proof")
        await person.press("escape")
        repo.edit("F1", description="The agent's words", category="cart")
        await person.press("e")
        await person.sees("your unsaved draft")
        await person.press("ctrl+s")
        await person.sees("Theirs    description: The agent's words")
        assert "Yours     description: A user can do thing F1 twice" in person.text()
        assert repo.item("F1")["description"] == "The agent's words"
        await person.press("ctrl+s")
    item = repo.item("F1")
    assert (item["description"], item["category"]) == ("A user can do thing F1 twice", "cart")
    assert item["steps"] == ["One\ntwo", "[/] \x1b[2J"]


@pytest.mark.slow
async def test_a_refused_new_item_is_kept_then_added_undone_and_redone(repo, workbench):
    async with workbench(repo.begin(feature("F1", command="test -d .")), size=SMALL) as person:
        await person.press("+")
        await person.type("A user pays")
        await person.press("ctrl+s")
        assert len(repo.items()) == 1
        await person.press("shift+tab")
        await person.type("true")
        await person.sees("It proves nothing")
        await person.press("enter")
        await person.until(lambda: person.selected == "F2")
        assert repo.item("F2")["description"] == "A user pays"
        await person.press("U")
        await person.sees("Undid: add F2")
        assert len(repo.items()) == 1
        await person.press("ctrl+r")
        await person.sees("A user pays", "features")


@pytest.mark.slow
async def test_marks_survive_a_reload_and_take_one_change(repo, workbench):
    async with workbench(repo.begin(*map(feature, ("F1", "F2", "F3"))), size=SMALL) as person:
        await person.type("  ")
        repo.edit("F3", description="Reworded outside")
        await person.sees("Reworded outside", "features")
        await person.press("]")
        await person.type("ecart\r")
        await person.sees("Set the category of F1, F2")
        assert [(item["id"], item.get("category") or None) for item in repo.items()] == [
            ("F3", None),
            ("F1", "cart"),
            ("F2", "cart"),
        ]
        await person.type("M")
        await person.press("ctrl+s")
        await person.until(lambda: person.selected == "F4")
        assert "marked" not in person.text("features")
        await person.type("kDy")
        await person.sees("Revived F2")
    assert [item["status"] for item in repo.items()][1:3] == ["deprecated", "not_started"]


@pytest.mark.slow
async def test_a_split_takes_as_many_parts_as_are_written(repo, workbench):
    async with workbench(repo.begin(feature("F1")), size=SMALL) as person:
        await person.press("|")
        await person.press("ctrl+n")
        await person.type("Second")
        await person.press("ctrl+n")
        await person.sees("part 3 of 3")
        await person.press("ctrl+s")
    assert [item["status"] for item in repo.items()] == ["deprecated", "not_started", "not_started"]
    assert repo.items()[2]["description"] == "Second"


@pytest.mark.parametrize("exit_code", [0, 1])
async def test_the_editor_and_the_agent_both_keep_their_edits(
    repo, workbench, monkeypatch, tmp_path, exit_code
):
    code = f"""
ledger = {str(repo.root / LEDGER)!r}
for path, old, new in ((sys.argv[1], "thing F1", "mine"), (ledger, "thing F2", "theirs")):
    path = pathlib.Path(path)
    path.write_text(path.read_text().replace(old, new))
sys.exit({exit_code})"""
    monkeypatch.setenv("VISUAL", script(tmp_path, code))
    async with workbench(repo.begin(feature("F1"), feature("F2")), size=SMALL) as person:
        monkeypatch.setattr(person.app, "suspend", nullcontext)  # the pilot has no terminal to lend
        await person.press("E")
        await person.sees("nothing was changed" if exit_code else "Saved F1")
    mine = "A user can do thing F1" if exit_code else "A user can do mine"
    assert [item["description"] for item in repo.items()] == [mine, "A user can do theirs"]


@pytest.mark.slow
async def test_advice_is_found_dismissed_and_its_fix_applied(repo, workbench):
    repo.write("tests/test_old.py", "def test_it():\n    assert 1 + 1 == 2\n")
    project = repo.begin(feature("F1", command="pytest tests/test_old.py"), feature("F2", command="true"))
    repo.git("mv", "tests/test_old.py", "tests/test_new.py")
    repo.commit()
    async with workbench(project, size=SMALL) as person:
        await person.type("/cannot_fail advice\r")
        await person.sees("It proves nothing", "detail")
        assert person.selected == "F2"
        await person.type("X1")
        await person.sees("Nothing matches")
        await person.press("escape", "g", "F")
        await person.sees("+ pytest tests/test_new.py")
        await person.press("y")
    assert repo.item("F1")["verification"] == "pytest tests/test_new.py"


@pytest.mark.slow
async def test_the_assistant_saves_nothing_until_accepted(repo, workbench, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    async with workbench(repo.begin(feature("F1")), size=SMALL) as person:
        await person.press("i")
        await person.sees("No assistant is set")
        command = script(tmp_path, """print('[{"description": "A user can pay"}]')""")
        preferences_path().parent.mkdir(parents=True)
        preferences_path().write_text(f'assistant = "{command}"')
        await person.press("i")
        await person.sees("+ A user can pay")
        assert repo.item("F1")["description"] == "A user can do thing F1"
        await person.press("y")
    assert repo.item("F1")["description"] == "A user can pay"


async def test_the_known_agent_rewrites_the_marked_items(repo, workbench, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    client = tmp_path / "claude"
    client.write_text("""#!/bin/sh\necho "[{\\"description\\": \\"Paid$(grep -o 'F[0-9]')\\"}]"\n""")
    client.chmod(0o755)
    repo.write("CLAUDE.md", "Be brief.\n")
    async with workbench(repo.begin(*map(feature, ("F1", "F2", "F3"))), size=SMALL) as person:
        await person.press("space", "space", "space", "i")
        for number, key in enumerate("yny", 1):
            await person.sees(f"PaidF{number}")
            assert f"Proposal {number} of 3" in person.text()
            await person.press(key)
    assert [item["description"] for item in repo.items()] == ["PaidF1", "A user can do thing F2", "PaidF3"]


async def test_a_habit_is_told_below_the_steps_and_dismissed_for_all(repo, workbench, cli):
    items = (
        feature(f"F{n}", description=f"A user can win level {n}", steps=["tests pass"]) for n in range(5)
    )
    async with workbench(repo.begin(*items), size=(140, 40)) as person:
        await person.sees("Most items (5)")
        assert person.text().index("tests pass") < person.text().index("Most items")
        await person.press("X")
        await person.sees("any item of this project")
        await person.press("y")
    assert cli("lint", "--json").json == []
