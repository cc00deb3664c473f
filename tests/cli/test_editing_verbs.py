from pathlib import Path

import pytest

from support import LEDGER, feature


@pytest.fixture
def editor(repo, tmp_path, monkeypatch):
    """An editor that needs its arguments, rewords the item, and lets an agent write meanwhile."""
    repo.begin(feature("F1"), feature("F2"))
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def use(meanwhile="", code=0):
        script = tmp_path / "my editor"
        script.write_text(
            f'test "$1" = --wait || exit 9\nsed -i.old "s/^description: .*/description: Mine/" "$2"\n'
            f"sed -i.old '{meanwhile}' {LEDGER}\nexit {code}\n"
        )
        monkeypatch.setenv("EDITOR", f"sh '{script}' --wait")

    return use


def test_both_edits_survive_an_editor(cli, repo, editor):
    editor(meanwhile="s/not_started/blocked/; s/thing F2/more/")
    assert cli("edit", "F1", typed="").code == 0
    assert repo.items() == [
        feature("F1", "blocked", description="Mine"),
        feature("F2", "blocked", description="A user can do more"),
    ]


def test_an_editor_that_fails_changes_nothing(cli, repo, editor):
    editor(code=1)
    assert cli("edit", "F1", "--yes").code == 3
    assert repo.item("F1") == feature("F1")


def test_a_clash_is_shown_and_the_draft_kept(cli, repo, editor):
    editor(meanwhile="s/thing F1/less/")
    done = cli("edit", "F1", "--yes")
    assert done.code == 3 and "now:   A user can do less" in done.err and "yours: Mine" in done.err
    assert "description: Mine" in Path(done.err.split("Your draft is in ")[1].strip()).read_text()
    assert repo.item("F1")["description"] == "A user can do less"


def test_add_needs_a_command_where_the_ledger_uses_them(cli, repo):
    repo.begin(feature("F07", command="pytest -k a"))
    add = ("add", "--description", "A user logs in", "--yes", "--json")
    refused = cli(*add)
    assert refused.code == 3 and "needs a command" in refused.err
    assert cli(*add, "--command", "Open the page and look").code == 4
    added = cli(*add, "--command", "pytest -k b", "--step", "Log in", "--depends-on", "f07").json
    assert (added["id"], added["state"], added["steps"]) == ("F08", "not_started", ["Log in"])
    assert repo.item("F08")["dependencies"] == ["F07"]


def test_edit_needs_a_yes_and_warns_of_a_voided_proof(cli, repo):
    repo.begin(feature("F1", command=f"test -f {LEDGER}"))
    cli("verify", "F1")
    assert cli("edit", "F1", "--priority", "1", "--yes", "--json").json["proof"] == "verified"
    assert cli("edit", "F1", "--description", "Other").code == 3
    done = cli("edit", "F1", "--description", "Other", "--yes", "--json")
    assert "voids its proof" in done.err and done.json["proof"] == "claimed"
