from dataclasses import replace

from featledger.gate.verification import verify
from featledger.model.runs import Result, Verdict
from featledger_tui.changes import OwnChanges
from support import feature


async def test_alarms_at_once_make_one_toast_and_one_bell_and_cover_no_dialog(repo, workbench):
    project = repo.begin(feature("F1", True), feature("F2", True))
    async with workbench(project, size=(80, 24)) as person:
        bells = []
        person.app.bell = lambda: bells.append(1)
        await person.until(lambda: person.app.main.snapshot.notes_read)
        await person.press("W")
        repo.write_ledger(feature("F1", False), feature("F2", False))
        await person.sees("2 notifications. F1: ")
        assert (len(person.toasts), bells) == (1, [1])
        screen = person.app.screen
        assert not screen.query_one("Toast").region.overlaps(screen.query_one(".sheet").region)
        await person.press("escape", "2")
        await person.sees("F2", "findings")


async def test_a_stall_stays_in_the_headline_until_something_moves(repo, workbench):
    repo.write(".featledger.toml", "stall = 0.2\n")
    async with workbench(repo.begin(feature("F1", "active"), feature("F2")), size=(80, 24)) as person:
        await person.sees("! stalled", "headline")
        assert "F1 is active" in person.toasts[0]
        await person.press("j")
        await person.until(lambda: not person.toasts)
        assert "! stalled" in person.text("headline")
        # Or the next stall would come before a busy machine had shown this one gone.
        repo.write(".featledger.toml", "stall = 600\n")
        await person.until(lambda: person.app.main.snapshot.config.stall == 600)
        repo.edit("F1", status="blocked")
        await person.stops_seeing("stalled", "headline")


async def test_what_a_shared_command_changed_is_no_outside_change(repo, workbench):
    project = repo.begin(*(feature(id, True, "test -f nope") for id in ("F1", "F2", "F3")))
    async with workbench(project) as person:
        await person.press("V")
        await person.sees("3 false claim", "headline")
        assert "changed status" not in person.text() and "← was" not in person.text()


def test_a_merged_run_is_our_own_whichever_of_its_results_and_its_snapshot_comes_first(repo):
    project = repo.begin(feature("F1", True, "test -f nope"))
    before = repo.snapshot()
    verify(project, "F1")
    after = repo.snapshot()
    early, late = OwnChanges(), OwnChanges()
    early.checking = late.checking = True
    late.judged(Result(before.entries[0].key, "F1", Verdict.FAIL, ""), before)
    late.checking = False
    assert early.others(before, after) == late.others(before, after) == []
    edited = replace(after, entries=(replace(after.entries[0], last_run=None),))
    assert len(early.others(before, edited)) == 1
