from support import feature


def test_undo_and_redo_ask_first_and_name_the_change(repo, cli):
    repo.begin(feature("A"))
    nothing = cli("undo", "--yes", "--json")
    assert (nothing.code, nothing.json["error"]["code"]) == (3, "nothing_to_undo")
    cli("start", "A")
    assert cli("undo").code == 3 and repo.item("A")["status"] != "not_started"
    assert cli("undo", "--yes", "--json").json == {"change": "start A", "skipped": False, "next": None}
    repo.edit("A", status="failing")
    clash = cli("redo", "--yes", "--json")
    assert (clash.code, clash.json["error"]["code"]) == (3, "undo_clash")
    assert cli("redo", "--skip", typed="y\n").code == 0 and repo.item("A")["status"] == "failing"
