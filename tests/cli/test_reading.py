import json
import re

import pytest
from rich.cells import cell_len

from featledger.model.items import State
from featledger.model.runs import Proof
from support import LEDGER, corpus, feature

HOSTILE = "GET /items[/id] [bold] [/] :smile: \x1b[2J\x1b]52;c;aGk=\x07"


def test_status_has_every_state_and_proof(repo, cli):
    repo.begin(feature("A", "passing"), feature("B", "active"), feature("C"))
    status = cli("status", "--json").json
    assert status["total"] == 3
    assert status["counts"] == dict.fromkeys(State, 0) | {"passing": 1, "active": 1, "not_started": 1}
    assert status["proof"] == dict.fromkeys(Proof, 0) | {"claimed": 1, "none": 2}
    assert status["vcr"] == {"proven": 0, "activated": 2}
    assert (status["gate"]["open"], status["gate"]["reason"]) == (False, "B is active")
    text = cli("status").out
    assert "1 claimed, none verified" in text
    assert "closed: B is active" in text


def test_status_names_a_regression_and_still_exits_0(repo, cli):
    repo.begin(feature("A", "passing", "test -f gone"))
    cli("verify", "A")
    done = cli("status", "--json")
    assert done.code == 0
    assert (done.json["findings"][0]["id"], done.json["findings"][0]["severity"]) == ("A", "error")
    assert done.json["findings"][0]["message"] in cli("status").out


def test_list_is_in_file_order_with_ids_as_strings(repo, cli):
    repo.begin(feature(7, True, steps=["Open it."], category="ui"), feature(3, False, "test -d .git"))
    first, second = cli("list", "--json").json
    assert (first["id"], first["steps"], first["category"], first["command"]) == (
        "7",
        ["Open it."],
        "ui",
        None,
    )
    assert (first["state"], first["proof"]) == ("passing", "claimed")
    assert (second["id"], second["command"]) == ("3", "test -d .git")


def test_list_shows_an_unfamiliar_status_as_written(repo, cli):
    repo.begin(feature("A", "marinating"))
    assert "marinating" in cli("list").out


def test_show_is_the_list_item_plus_details(repo, cli):
    repo.begin(feature("A", command="test -d .git"))
    cli("verify", "A")
    [listed] = cli("list", "--json").json
    shown = cli("show", listed["key"], "--json").json
    assert shown.items() > listed.items()
    assert [run["verdict"] for run in shown["runs"]] == ["pass"]
    assert shown["evidence"] in cli("show", "A").out


def test_next_is_an_item_or_null(repo, cli):
    repo.begin(feature("A", "passing"), feature("B"))
    assert cli("next", "--json").json["id"] == "B"
    cli("block", "B", "--reason", "Later")
    assert cli("next", "--json") == (0, "null\n", "Nothing is ready to start.\n")


@pytest.mark.parametrize("words", ["status", "list", "next", "show @1", "start @1"])
def test_users_text_is_shown_literally(repo, cli, words):
    repo.begin(feature("[red]\x1b[1m", description=HOSTILE, steps=[HOSTILE], category=HOSTILE))
    done = cli(*words.split())
    assert "GET /items[/id] [bold] [/] :smile:" in done.out
    assert "\x1b" not in done.out + done.err


@pytest.mark.parametrize("words", ["status", "list", "show A"])
def test_output_fits_a_terminal_of_80_columns(repo, words):
    repo.begin(
        feature("A", "active", description="利用者がメモを書く 🎉 " * 20), feature("LONG-2", "passing")
    )
    out = repo.cli(*words.split(), env={"FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}).stdout
    assert "\x1b[" in out
    assert 60 < max(map(cell_len, re.sub("\x1b\\[[0-9;]*m", "", out).splitlines())) <= 80


def test_a_terminal_without_unicode_still_gets_the_list(repo):
    repo.begin(feature("A", "passing", description="メモ"))
    done = repo.cli("list", env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout) == (0, "? A  claimed  ??\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[\n  {"id": 1, "passes": true}\n  {"id": 2}]', "line 3"),
        ("", "empty"),
        ('{"name": "shop"}', "list"),
    ],
)
def test_a_bad_ledger_exits_4_with_the_file_and_the_cause(repo, cli, content, cause):
    repo.write(LEDGER, content)
    done = cli("status", "--json")
    assert (done.code, done.json["error"]["code"]) == (4, "unreadable_ledger")
    assert LEDGER in done.err
    assert cause in done.err.replace(LEDGER, "")


@pytest.mark.parametrize("words", [["status"], []])
def test_a_missing_ledger_says_where_we_looked(repo, cli, words):
    done = cli(*words)
    assert done.code == 4
    assert str(repo.root) in done.err
    assert LEDGER in done.err


def test_an_unknown_id_exits_4(repo, cli):
    repo.begin(feature("A"))
    done = cli("show", "Z", "--json")
    assert (done.code, done.json["error"]["code"]) == (4, "unknown_item")


def test_real_files_that_are_not_ledgers_are_refused(repo, cli):
    folder = corpus() / "ledgers"
    rejects = json.loads((folder / "rejects.json").read_text())
    assert rejects
    for reject in rejects:
        copy = repo.write(reject["ledger"], (folder / reject["dir"] / reject["ledger"]).read_bytes())
        done = cli("status", "--ledger", str(copy))
        assert (done.code, done.out) == (4, ""), reject
        assert copy.name in done.err, reject
        if reject["kind"] == "invalid JSON":
            assert re.search(r"line \d+, column \d+", done.err), reject
