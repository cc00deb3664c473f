from featledger.store.activity import add_activity
from support import feature


async def test_activity_shows_live_and_leads_to_its_item(repo, workbench):
    project = repo.begin(feature("F1"), feature("F2"))
    async with workbench(project) as person:
        await person.press("5")
        await person.sees("featledger init", "run")
        add_activity(project.activity_log, "claude", "denied", "[red]flip\x1b[2J\nRun verify instead", "F2")
        await person.sees("✗ denied    claude [red]flip\ufffd[2J Run verify", "run")
        await person.sees("A user can do thing F2", "detail")
        assert ": denied [red]flip" in person.text("headline")
        add_activity(project.activity_log, "pi", "wrote", "app.py")
        await person.sees("The agent wrote a file", "detail")
        await person.press("j")
        add_activity(project.activity_log, "pi", "ran", "make test")
        await person.sees("make test", "run")
        assert "make test" in person.text("run").splitlines()[1]
        await person.press("enter")
        assert (person.deck.tab.id, person.selected) == ("features", "F2")


async def test_the_tab_bar_fits_and_the_doctor_opens_at_80_columns(repo, workbench):
    repo.write("BACKLOG.md", "- [ ] Tidy app.py\n")
    repo.write("AGENTS.md", "# Rules\nSee [the guide](docs/gone.md).\n")
    async with workbench(repo.begin(feature("F1", "passing")), size=(80, 24)) as person:
        await person.sees("Backlog (1)", "tabs")
        assert all(label in person.text("tabs") for label in ("5 Run", "L Verifier", "J Journal"))
        await person.press("H")
        await person.sees("docs/gone.md")
        await person.press("escape")
        await person.sees("5 Run")
