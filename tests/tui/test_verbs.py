import pytest

from support import LEDGER, feature


async def test_start_then_a_refusal_that_says_why(repo, workbench):
    async with workbench(repo.begin(feature("F1"), feature("F2"))) as person:
        await person.press("s")
        await person.sees("gate closed: F1 is active")
        await person.press("j", "s")
        await person.sees("Cannot start F2")
        assert [item["status"] for item in repo.items()][1] == "not_started"


@pytest.mark.slow
async def test_block_needs_a_reason_and_unblock_undoes_it(repo, workbench):
    async with workbench(repo.begin(feature("F1", "active"))) as person:
        await person.press("b", "enter")
        await person.sees("Type an answer")
        await person.type("no key\r")
        await person.stops_seeing("gate closed")
        await person.sees("Blocker   no key", "detail")
        await person.press("u")
        await person.stops_seeing("1 blocked", "headline")
        assert repo.item("F1")["status"] != "blocked"


async def test_a_claim_is_not_shown_as_proof(repo, workbench):
    async with workbench(repo.begin(feature("F1", False))) as person:
        await person.type("mseen\r")
        await person.sees("? F1  claimed", "features")
        assert "0 of 1 proven" in person.text("headline")
        assert repo.item("F1")["passes"] is True


@pytest.mark.slow
async def test_deprecating_asks_first(repo, workbench):
    async with workbench(repo.begin(feature("F1"), feature("F2"), feature("F3"))) as person:
        await person.press("D", "n", "j", "D", "escape", "j", "D", "y")
        await person.sees("F3  deprecated", "features")
        assert [item["status"] for item in repo.items()] == ["not_started", "not_started", "deprecated"]


@pytest.mark.slow
async def test_a_bound_command_can_be_verified_at_once(repo, workbench):
    async with workbench(repo.begin(feature("F1", True))) as person:
        await person.type("ctest -d .\r")
        await person.sees("test -d .", "detail")
        await person.press("v")
        await person.sees("✓ F1  verified", "features")


async def test_the_gates_error_becomes_a_toast(repo, workbench, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.press("D", "y")
        await person.sees("CLAUDECODE")
        assert repo.item("F1")["status"] == "not_started"


async def test_read_only_writes_and_runs_nothing(repo, workbench):
    repo.begin(feature("F1", command="touch ran"))
    before = (repo.root / LEDGER).read_bytes()
    async with workbench(repo.open(read_only=True)) as person:
        assert "verify" not in person.text("footer")
        await person.press(*"vVsbD")
        await person.sees("read-only")
    assert (repo.root / LEDGER).read_bytes() == before
    assert not (repo.root / "ran").exists()
