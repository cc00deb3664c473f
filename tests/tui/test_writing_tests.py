"""An agent writes tests from the prove screen, and a person decides."""

import pytest

from webapp.notes_app import NotesApp

pytestmark = pytest.mark.controls


async def asked_to_write(person, count):
    await person.press("p")
    await person.sees(f"w has an agent write tests for {count}")
    await person.press("w")
    await person.sees("Which agent shall write them?")


@pytest.mark.slow
async def test_an_agent_starts_only_with_consent_and_can_be_stopped_and_resumed(repo, workbench):
    app = NotesApp(repo)
    repo.write(".featledger.toml", app.settings)
    repo.write("Procfile", "web: python3 server.py\n")
    app.hold("looks").touch()
    async with workbench(app.claiming("looks"), size=(80, 24)) as person:
        await asked_to_write(person, "1 claim")
        await person.press("enter")
        await person.type(app.agent)
        await person.sees("No limit on the cost is set.")
        await person.press("enter")
        await person.sees("[[server]]")
        await person.press("escape")
        await person.sees("w has an agent")
        assert not app.turns() and not repo.git("status", "--short")

        await person.press("w")
        await person.sees("No limit on the cost is set.")
        await person.press("enter")
        await person.sees("[[server]]")
        await person.press("n")
        await person.sees("Reading the app")
        await person.press("x")
        await person.sees("w goes on writing tests")

        app.hold("looks").unlink()
        for key, text in (("w", "No limit"), ("enter", "[[server]]"), ("n", "W attest")):
            await person.press(key)
            await person.sees(text)
        await person.press("W")
        await person.sees("Look at it")
        await person.press("space")
        await person.type("It is calm\r")
        await person.until(lambda: "looks is attested." in person.toasts)
        await person.stops_seeing("needs an eye")


@pytest.mark.slow
async def test_a_person_decides_on_a_weak_test_and_on_a_failing_one(repo, workbench):
    app = NotesApp(repo)
    repo.write(".featledger.toml", app.settings)
    repo.write("Procfile", "web: python3 server.py\n")
    async with workbench(app.claiming("opens", "clear"), size=(140, 40)) as person:
        await asked_to_write(person, "2 claims")
        await person.type(f"{app.agent}\r")
        await person.sees("[[server]]")
        await person.press("y")
        await person.sees("Write playwright.config.mjs")
        await person.press("n")
        await person.sees("clear() empties a copy")
        await person.sees("It fails")
        await person.sees("Nothing is ticked")
        assert repo.git("status", "--short") == "M .featledger.toml" and repo.item("clear")["passes"]

        await person.press("y")
        await person.sees("It passes")
        await person.sees("2. Reload and see it")
        await person.sees('grep "<h1>"')
        await person.press("n", "enter")
        await person.until(lambda: not repo.item("clear")["passes"])
    assert sorted(path.name for path in (repo.root / "tests").iterdir()) == ["clear.sh", "client.sh"]
