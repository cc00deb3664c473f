import pytest
from textual import events

from support import feature


@pytest.mark.slow
async def test_tabs_rows_hints_and_the_wheel(repo, workbench):
    repo.write("BACKLOG.md", "- [ ] Figs\n")
    project = repo.begin(*(feature(f"F{n}") for n in range(1, 30)))
    async with workbench(project, size=(80, 24)) as person:
        await person.click("3 Backlog")
        await person.sees("Figs")
        await person.click("1 Features")
        await person.click("thing F3", times=2)
        await person.until(lambda: person.deck.active is person.deck.detail)
        assert person.selected == "F3"

        x, y = person.place_of("thing F2")
        person.app.post_message(events.MouseScrollDown(None, x, y, 0, 1, 0, False, False, False))
        await person.until(lambda: person.deck.features.scroll_y > 0)

        await person.click("? help")
        await person.click("Esc close")
        await person.click("binds one")
        await person.click("Esc cancel")
        await person.stops_seeing("Bind a command")
        await person.press("D")
        await person.click("Enter yes")
        await person.until(lambda: repo.item("F3")["status"] == "deprecated")


@pytest.mark.slow
async def test_choices_in_dialogs(repo, workbench):
    repo.write("tests/test_cart.py", "def test_pay_for_cart():\n    assert True\n")
    item = feature("F1", description="A user pays for a cart", steps=["Fill it", "Pay up"])
    async with workbench(repo.begin(item), size=(80, 24)) as person:
        await person.click("c bind")
        await person.click("tests/test_cart.py")
        await person.click("Enter save")
        await person.until(lambda: "test_cart.py" in str(repo.item("F1")))
        await person.press("W")
        await person.click("[ ] 2. Pay up")
        await person.sees("[✓] 2. Pay up")
        await person.click("f fails")
        await person.sees("[✗] 1. Fill it")
