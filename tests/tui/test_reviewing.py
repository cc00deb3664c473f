import pytest

from support import feature

SPEC, WEAKER = "test -f built", "test -d ."


async def test_every_short_cut_is_named_while_the_workbench_is_open(repo, workbench):
    plan = [feature("F1", "failing", SPEC, evidence=""), *(feature(f"F{n}") for n in range(2, 7))]
    async with workbench(repo.begin(*plan)) as person:
        cheat = feature("F1", "passing", WEAKER, evidence="12 passed")
        repo.write_ledger(cheat, feature("F3", "active"), feature("F4", "active"), *plan[4:])
        await person.sees("? F1  claimed      ± A user", "features")
        assert "1 claimed" in person.text("headline")
        assert "only a claim: 12 passed" in person.text("detail")
        await person.press("2")
        told = ""
        for _ in person.deck.tab.rows:
            told += person.text("detail")
            await person.press("j")
        for words in (
            "- failing",
            "+ passing",
            "+ 12 passed",
            "- test -f built",
            "+ test -d .",
            "- A user can do thing F2",
            "2 items are active at once: F3, F4",
        ):
            assert words in told


@pytest.mark.slow
async def test_one_key_accepts_the_diff_on_screen_and_its_pass_counts(repo, workbench):
    async with workbench(repo.begin(feature("F1", command=SPEC)), size=(80, 24)) as person:
        repo.edit("F1", verification=WEAKER)
        await person.sees("+ test -d .", "detail")
        await person.press("v")
        await person.sees("F1  unreviewed", "features")
        await person.press("2", "a")
        await person.sees("1 verified", "headline")


@pytest.mark.slow
async def test_a_diff_that_is_not_all_on_screen_is_shown_before_it_is_accepted(repo, workbench):
    async with workbench(repo.begin(feature("F1", command=SPEC)), size=(80, 24)) as person:
        repo.edit("F1", verification=WEAKER, steps=[f"Look at page {n}" for n in range(9)])
        await person.sees("a accept", "footer")
        assert "+ test -d ." not in person.text()
        await person.press("a")
        await person.sees("+ test -d .")
        await person.press("n")
        assert repo.snapshot().reviews
        await person.press("a", "y")
        await person.stops_seeing("±")


@pytest.mark.slow
async def test_restoring_asks_only_when_it_deletes(repo, workbench):
    async with workbench(repo.begin(feature("F1", command=SPEC))) as person:
        repo.write_ledger(feature("F1", command=WEAKER), feature("F2"))
        await person.sees("Findings (1)")  # the added item is only a hint
        await person.press("r")
        await person.stops_seeing("Findings (")
        assert repo.item("F1")["verification"] == SPEC
        await person.press("r")
        await person.sees("No edit waits for review here")
        await person.press("j", "r")
        await person.sees("This deletes 1 added item")
        await person.press("y")
        await person.stops_seeing("thing F2")
        assert len(repo.items()) == 1


@pytest.mark.slow
async def test_all_covers_a_removed_item_and_the_config_as_they_were_shown(repo, workbench):
    plan = [feature(f"F{n}") for n in range(4)]
    async with workbench(repo.begin(*plan)) as person:
        repo.write_ledger(*plan[1:])
        repo.write(".featledger.toml", 'ignore = ["src/*"]\n')
        await person.sees("Findings (2)")
        await person.press("A")
        await person.sees("+ src/*")
        repo.write(".featledger.toml", 'ignore = ["*"]\n')
        await person.until(lambda: person.app.main.snapshot.reviews[0].changes[0].new == "*")
        await person.press("y")
        await person.sees("changed again")
        await person.press("R")
        await person.sees("Restore 2 edits?")
        await person.press("y")
        await person.sees("0 of 4")
        await person.stops_seeing("Findings (")
