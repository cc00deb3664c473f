import pytest

from support import feature


@pytest.fixture(autouse=True)
def ledger(repo):
    repo.begin(feature("A", command="test -d .git"), feature("B"))


def test_start_block_and_unblock_give_the_changed_item(cli):
    assert cli("start", "A", "--json").json["state"] == "active"
    assert cli("block", "A", "--reason", "No mail server", "--json").json["state"] == "blocked"
    assert "No mail server" in cli("show", "A").out
    assert cli("unblock", "A", "--json").json["state"] == "not_started"


def test_a_refusal_exits_3_with_its_reason(cli):
    cli("start", "A")
    done = cli("start", "B", "--json")
    assert (done.code, done.json["error"]["code"]) == (3, "refused")
    assert "A is active" in done.err


def test_claim_keeps_its_note_and_screenshots(repo, cli):
    repo.write("one.png", b"1")
    repo.write("two.png", b"2")
    done = cli(
        "claim", "B", "--note", "Tried it", "--screenshot", "one.png", "--screenshot", "two.png", "--json"
    )
    assert (done.json["state"], done.json["proof"]) == ("passing", "claimed")
    shown = cli("show", "B", "--json").json
    assert (shown["note"], len(shown["screenshots"])) == ("Tried it", 2)


@pytest.mark.parametrize(
    ("flags", "typed", "code", "status"),
    [
        (["--yes"], None, 0, "deprecated"),
        ([], "Y\n", 0, "deprecated"),
        ([], "n\n", 3, "not_started"),
        ([], "", 3, "not_started"),
    ],
)
def test_deprecate_needs_a_yes(repo, cli, flags, typed, code, status):
    assert cli("deprecate", "B", *flags, "--json", typed=typed).code == code
    assert repo.item("B")["status"] == status


def test_deprecate_without_a_terminal_names_the_flag(cli):
    done = cli("deprecate", "B")
    assert done.code == 3
    assert "--yes" in done.err


@pytest.mark.parametrize("flags", [[], ["--yes"]])
def test_an_agent_cannot_deprecate_and_is_not_told_to_add_yes(repo, cli, monkeypatch, flags):
    monkeypatch.setenv("FEATLEDGER_ITEM", "B")
    done = cli("deprecate", "B", *flags)
    assert (done.code, repo.item("B")["status"]) == (3, "not_started")
    assert "add --yes" not in done.err


@pytest.mark.parametrize(
    ("flags", "typed", "agent", "accepted"),
    [
        (["--yes"], None, "", True),
        ([], "yes\n", "", True),
        ([], "n\n", "", False),
        ([], None, "", False),
        (["--yes"], None, "B", False),
        ([], "y\n", "B", False),
    ],
)
def test_bind_always_writes_but_only_a_persons_yes_accepts(
    repo, cli, monkeypatch, flags, typed, agent, accepted
):
    monkeypatch.setenv("FEATLEDGER_ITEM", agent)
    done = cli("bind", "B", "--command", "test -d .git", *flags, typed=typed)
    assert (done.code, repo.item("B")["verification"]) == (0, "test -d .git")
    assert cli("show", "B", "--json").json["accepted"] is accepted
    assert ("unreviewed until a person accepts it" in done.out) is not accepted
