import pytest

from featledger.gate.verification import verify
from support import feature

STEPS = ["Open the [b]cart[/b]", "Pay", "See the receipt"]


@pytest.mark.slow
async def test_attesting_needs_every_step_and_a_note(repo, workbench):
    project = repo.begin(feature("F1", False, steps=STEPS))
    picture = repo.write("../my receipt.png", b"png").resolve()
    async with workbench(project, size=(80, 24)) as person:
        await person.type("W  \r")
        await person.sees("Step 3 is not ticked")
        assert "[✓] 1. Open the [b]cart[/b]" in person.text()
        await person.type(" \r")
        await person.sees("write a note")
        await person.type("paid fine")
        await person.stops_seeing("write a note")
        await person.press("tab")
        await person.type("gone.png\r")
        await person.sees("gone.png does not exist")
        await person.press("ctrl+u")
        await person.type(f"'{picture}'\r")
        await person.sees("F1  attested", "features")
        await person.sees("pass by a person", "detail")
    entry = repo.snapshot().find("F1")
    assert entry.note == "paid fine" and entry.screenshots[0].endswith(picture.name)


@pytest.mark.slow
async def test_a_failure_names_its_step_and_demotes(repo, workbench):
    async with workbench(repo.begin(feature("F1", True, steps=STEPS))) as person:
        await person.type("W fcard refused\r")
        await person.sees("F1  false claim", "features")
        await person.press("W")
        await person.sees("It failed for a person, just now: Step 2 (Pay) failed: card refused")
    assert repo.snapshot().find("F1").note == "Step 2 (Pay) failed: card refused"
    assert repo.item("F1")["passes"] is False


@pytest.mark.slow
async def test_a_note_survives_a_reload_and_a_refusal_but_ticks_do_not_outlive_their_steps(repo, workbench):
    async with workbench(repo.begin(feature("F1", False, steps=["Pay"]))) as person:
        await person.type("W long note")
        repo.edit("F1", steps=["Pay twice"])
        await person.until(lambda: person.app.main.snapshot.reviews)
        await person.press("enter")
        await person.until(lambda: any("Your note is kept" in toast for toast in person.toasts))
        await person.press("W")
        await person.sees("[ ] 1. Pay twice")
        await person.press("escape", "W")
        await person.sees("long note")
    assert repo.item("F1")["passes"] is False


@pytest.mark.slow
async def test_a_failing_command_outvotes_the_walk(repo, workbench):
    async with workbench(repo.begin(feature("F1", False, "echo broken here; test -f nope"))) as person:
        await person.type("W fine\r")
        await person.sees("broken here", "verifier")
        await person.until(lambda: any("cannot be attested" in toast for toast in person.toasts))
    assert repo.item("F1")["passes"] is False


async def test_a_spot_check_opens_the_item_longest_unchecked(repo, workbench):
    project = repo.begin(feature("F1", True, "test -d ."), feature("F2", False), feature("F3", True))
    verify(project, "F1")
    async with workbench(project) as person:
        await person.press("S")
        await person.sees("Attest F3")
        assert person.selected == "F3"


async def test_a_long_list_of_steps_follows_the_cursor(repo, workbench):
    steps = [f"Do thing number {n}." for n in range(1, 41)]
    async with workbench(repo.begin(feature("F1", steps=steps)), size=(80, 24)) as person:
        await person.type("W" + " " * 35)
        await person.sees("▌[ ] 36. Do thing number 36.")


async def test_a_note_typed_on_the_steps_goes_to_the_note(repo, workbench):
    async with workbench(repo.begin(feature("F1", True, steps=STEPS))) as person:
        await person.type("Wlooks fine, ok\r")
        await person.sees("Step 1 is not ticked")
        assert "looks fine, ok" in person.text() and "[✗]" not in person.text()
    assert repo.item("F1")["passes"] is True
