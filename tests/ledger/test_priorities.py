import json

import pytest

from featledger.ledger.priorities import priority_for
from featledger.ledger.reader import parse_ledger


@pytest.mark.parametrize(
    ("used", "written"),
    [
        ([], "P0 P1 P2 P3"),
        (["p1", "p2"], "p0 p1 p2 p3"),
        (["medium", "high"], "high high medium low"),
        (["Low", "Critical"], "Critical High Medium Low"),
        (["must-have"], "must-have must-have should-have could-have"),
        ([1, 2, 2], "1 2 3 4"),
        ([0, 1], "0 1 2 3"),
        ([10, 20, 30, 40, 50, 60], "10 30 50 61"),
    ],
)
def test_a_level_is_written_as_the_ledger_writes_priorities(used, written):
    items = [{"description": "A", "passes": False, "priority": priority} for priority in used]
    ledger = parse_ledger(json.dumps({"features": items}).encode(), "features.json")
    assert [priority_for(ledger.items, level) for level in range(4)] == written.split()
