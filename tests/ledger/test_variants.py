import json
import os

import pytest

from featledger.ledger.find import find_ledger, read_bytes
from featledger.ledger.reader import parse_ledger
from featledger.model.errors import LedgerError

CLEAN = json.dumps(
    {"features": [{"id": "F1", "description": "Café", "status": "in_progress", "verification": "make test"}]},
    indent=2,
    ensure_ascii=False,
)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("é", "\\u00e9"),
        CLEAN.replace("in_progress", "In Progress")
        .replace("status", "STATUS")
        .replace("features", "Features"),
        CLEAN.replace(': "', ':\t" ').replace('",', ' ",'),
    ],
)
def test_a_ledger_reads_the_same_however_it_was_saved(text):
    (item,) = parse_ledger(text.encode(), "l.json").items
    assert (item.id, item.description, item.state, item.command) == ("F1", "Café", "active", "make test")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"```json\n{CLEAN}\n```", "code fence at line 1"),
        (CLEAN.replace(" ", "\xa0"), "no-break space at line 2"),
    ],
)
def test_text_pasted_from_a_page_names_the_cause(text, cause):
    with pytest.raises(LedgerError, match=cause):
        parse_ledger(text.encode(), "l.json")


def test_a_pipe_in_the_ledgers_place_is_found_and_named(tmp_path):
    os.mkfifo(tmp_path / "feature_list.json")
    with pytest.raises(LedgerError, match="a pipe or a device"):
        read_bytes(find_ledger(tmp_path, tmp_path)[0])
