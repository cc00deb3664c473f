import os
from dataclasses import replace

import pytest

from featledger.gate.auto_check import set_auto_check
from featledger.model.rules import may_run_tests_unattended, offers_auto_check
from featledger_tui.dialogs.palette import matching
from featledger_tui.keymap import ACTIONS, Effect
from support import feature


@pytest.mark.slow
async def test_after_one_yes_a_claim_streams_in_with_no_key(repo, workbench, tmp_path):
    os.mkfifo(valve := tmp_path / "valve")
    repo.write("check.sh", f"echo warming up; cat {valve}")
    async with workbench(repo.begin(feature("F1"), feature("F2", command="sh check.sh")), (80, 24)) as person:
        assert "runs the project's tests and accepted commands" in person.text("offer")
        await person.press("j")
        assert person.selected == "F2"
        await person.press("y")
        await person.sees("auto-verify on", "headline")
        repo.edit("F2", status="passing")
        await person.sees("warming up", "verifier")
        valve.write_text("done\n")
        await person.sees("F2  verified", "features")
        await person.press("*")
        await person.stops_seeing("auto-verify on", "headline")


@pytest.mark.parametrize("key", ["n", "escape"])
async def test_a_no_is_remembered(repo, workbench, key):
    async with workbench(repo.begin(feature("F1", "passing", "touch ran"), feature("F2"))) as person:
        await person.press(*"/yn", "enter", "escape")
        assert person.text("offer")
        await person.press(key)
        await person.sees("Auto-verify is off")
        assert (person.selected, person.text("offer")) == ("F1", "")
        await person.press("n")
        assert person.selected == "F2"
    assert repo.snapshot().auto_check is False
    assert not (repo.root / "ran").exists()


@pytest.mark.slow
async def test_an_unattended_run_leaves_a_diff_on_screen(repo, workbench):
    project = repo.begin(feature("F1", command="test -f a"), feature("F2", command="test -d ."))
    set_auto_check(project, True)
    async with workbench(project, (80, 24)) as person:
        repo.edit("F1", verification="test -f b")
        await person.sees("+ test -f b")
        repo.edit("F2", status="passing")
        await person.sees("F2  verified")
        assert "+ test -f b" in person.text()
        assert person.toasts == []


async def test_read_only_offers_nothing_that_writes_or_runs(repo, workbench):
    project = repo.begin(feature("F1", "passing", "touch ran"), feature("F2"))
    set_auto_check(project, True)
    repo.edit("F2", description="A user can do thing F2 twice")
    async with workbench(repo.open(read_only=True)) as person:
        assert "read-only" in person.text("headline")
        seen = ""
        for key in "1j2j?":
            await person.press(key)
            seen += person.text()
        assert " twice" in seen
        palette = [action.help for action in matching("", bool)]
        for action in ACTIONS.values():
            if action.effect is not Effect.LOOKS:
                assert action.help not in palette
                assert action.help[:30] not in seen
                assert f" {action.key} {action.label[:5]}" not in seen
        assert "V checks" not in seen
        assert person.app.main.session._auto is None


@pytest.mark.parametrize(("earlier", "key"), [(None, "y"), (True, "y"), (True, "n")])
async def test_running_the_projects_tests_needs_its_own_yes(repo, workbench, earlier, key):
    repo.write("test_app.py", "def test_it(): pass\n")
    project = repo.begin(feature("F1"))
    if earlier:
        set_auto_check(project, True)
    async with workbench(project, (80, 24)) as person:
        await person.sees("also run the project's own tests" if earlier else "the project's tests", "offer")
        assert not may_run_tests_unattended(repo.snapshot())
        await person.press(key)
        await person.until(lambda: person.toasts)
    snapshot = replace(repo.snapshot(), has_tests=True)
    assert (snapshot.auto_check, may_run_tests_unattended(snapshot)) == (True, key == "y")
    assert not offers_auto_check(snapshot)
