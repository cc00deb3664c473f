import json
from collections import Counter

import pytest

from featledger.ledger.find import find_ledger, read_bytes
from featledger.ledger.reader import parse_ledger
from featledger.ledger.structure import insert_item, remove_item
from featledger.ledger.writer import set_state
from featledger.model.errors import LedgerError
from featledger.model.items import State
from support import corpus


def test_real_ledgers_are_found_counted_and_edited_reversibly():
    folder = corpus() / "ledgers"

    def opened(case):
        root = folder / case["dir"]
        path = find_ledger(root, root)[0]
        assert path == root / case["ledger"]
        return parse_ledger(read_bytes(path), case["ledger"])

    for case in json.loads((folder / "rejects.json").read_text()):
        cause = r"line \d+, column \d+" if case["kind"] == "invalid JSON" else "is not"
        with pytest.raises(LedgerError, match=f"{case['ledger']} .*{cause}"):
            opened(case)
    for case in json.loads((folder / "expected.json").read_text()):
        ledger = opened(case)
        assert Counter(item.state for item in ledger.items) == Counter(case["counts"]), case["dir"]
        one_per_word = {item.status_word: item for item in ledger.items if not item.disagreement}
        for word, item in one_per_word.items():
            if not word:
                continue
            state = State.FAILING if item.state is State.PASSING else State.PASSING
            changed = set_state(ledger, item, state)
            lines = zip(ledger.data.splitlines(), changed.data.splitlines(), strict=True)
            status_lines = [new for old, new in lines if old != new and not new.rstrip(b",")[-1:].isdigit()]
            assert 1 <= len(status_lines) <= 2, case["dir"]  # a boolean may keep step
            assert set_state(changed, item, item.state, word=word).data == ledger.data, case["dir"]


@pytest.mark.slow
def test_an_item_of_a_real_ledger_goes_back_where_it_was():
    folder = corpus() / "ledgers"
    for case in json.loads((folder / "expected.json").read_text()):
        ledger = parse_ledger(read_bytes(folder / case["dir"] / case["ledger"]), case["ledger"])
        first_of_each_list = {place.path[:-1]: index for index, place in list(enumerate(ledger.places))[::-1]}
        for item in [*(ledger.items[index] for index in first_of_each_list.values()), *ledger.items[-1:]]:
            back, _ = insert_item(remove_item(ledger, item), item)
            assert back.places == ledger.places, case["dir"]
