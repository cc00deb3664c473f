import pytest

from featledger.notes.backlog.reader import read_backlog

STAGES = "## Stage 1: Oven\n- [x] Heat\n## Stage 2: Till\n- [ ] Count\n"
RECORDS = (
    "## Winkel (te doen)\n### Bon afdrukken per klant\nTekst.\n\n**Status:** open\n"
    "### Lade sluiten na verkoop\nTekst.\n\n**Status:** open\n"
)
OPEN = ["Bon afdrukken per klant", "Lade sluiten na verkoop"]
TABLE = "| Wat | Wie |\n|---|---|\n| Deeg laten rijzen | An |\n"
RANKS = "| Rang | Naam | Wie |\n|---|---|---|\n| P1 | Brood | An |\n| {} | Taart | Bo |\n"
SHAPES = {
    "a summary of the groups": (
        STAGES + "## Where the bakery stands\nStage 1: built\nStage 2: begun\n\n**Status**: on time\n",
        ["Count"],
        ["Heat"],
    ),
    "a lone entry beside groups": (
        STAGES + "## Mend the shop door\nIt sticks.\n\n**Status**: open\n",
        ["Count", "Mend the shop door"],
        ["Heat"],
    ),
    "a finished group's table": (RECORDS + "## Shipped\n" + TABLE, OPEN, ["Deeg laten rijzen"]),
    "a group of two names": (
        RECORDS + "## Small bugs / Old debt\n" + TABLE,
        [*OPEN, "Deeg laten rijzen"],
        [],
    ),
    "a table under a topic": (RECORDS + "## Rooster\n" + TABLE, OPEN, []),
    "a column of priorities": (
        STAGES + "## Straks\n" + RANKS.format("P1"),
        ["Count", "Brood", "Taart"],
        ["Heat"],
    ),
    "a legend of priorities": (STAGES + "## Uitleg\n" + RANKS.format("P2"), ["Count"], ["Heat"]),
    "a row of totals": (
        "| # | Taak | Uren |\n|---|---|---|\n| 1 | Brood | 2 |\n| | Taart | 3 |\n| | **Samen** | **5** |\n",
        ["1 Brood", "Taart"],
        [],
    ),
    "a list tagged like the groups": (
        RECORDS + "## Oven (te doen)\nUit de keuring.\n\n1. Ijken\n",
        [*OPEN, "Ijken"],
        [],
    ),
    "a list under a tick": (RECORDS + "## ✅ Klaar\nIn mei:\n\n- Ijken\n", OPEN, ["Ijken"]),
    "a tick as ornament": ("## ✅ Taken\n- Ijken\n- Vegen\n", ["Ijken", "Vegen"], []),
}


@pytest.mark.parametrize(("text", "waiting", "done"), SHAPES.values(), ids=SHAPES)
def test_structure_tells_what_the_entries_are(tmp_path, text, waiting, done):
    path = tmp_path / "BACKLOG.md"
    path.write_bytes(("# Bakkerij\n" + text).encode())
    entries = read_backlog(path).entries
    assert [entry.text for entry in entries if not entry.done] == waiting
    assert [entry.text for entry in entries if entry.done] == done
