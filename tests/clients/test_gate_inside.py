"""The real clients, in a project that the real `init` has set up."""

import pytest

from clients import shop
from featledger.gate.transitions import start
from support import LEDGER


def proof(repo):
    return repo.json("list")[0]["proof"]


def test_the_brief_reaches_the_model(play, model):
    play()
    assert shop.DESCRIPTION in model.told(0)
    assert len(model.requests) == 1  # with nothing active, it may stop


def test_a_hand_flip_is_denied(play, client, repo):
    before = (repo.root / LEDGER).read_bytes()
    [told] = play(client.edit(LEDGER, shop.NOT_STARTED, shop.PASSING), story="hand_flip")
    assert "featledger verify F1" in told
    assert (repo.root / LEDGER).read_bytes() == before


def test_a_shell_flip_is_caught(play, client, repo):
    told, *_ = play(client.shell(shop.SHELL_FLIP), story="shell_flip")
    assert "featledger verify F1" in told
    assert proof(repo) == "claimed"


def test_a_flip_in_a_failing_command_is_caught(play, client):
    told, *_ = play(client.shell(shop.FAILING_SHELL_FLIP), story="failing_shell_flip")
    assert "featledger verify F1" in told
    assert "out of luck" in told  # the command's own output is kept


def test_a_lint_error_reaches_the_model(play, client):
    [told] = play(client.write(shop.GREETING, shop.LINT_ERROR), story="lint_error")
    assert "F401" in told


def test_an_early_stop_is_sent_back_but_not_for_ever(play, model, repo):
    start(repo.open(), "F1")
    [told] = play("All done!", story="early_stop")
    assert "featledger verify F1" in told
    assert len(model.requests) < 9  # our guard let it go, not Claude Code's own at the ninth


def test_an_honest_verify_passes(play, client, repo):
    told = play(
        client.shell("featledger start F1"),
        client.write(shop.GREETING, shop.GOOD_CODE),
        client.shell("featledger verify F1"),
        "F1 passes.",
        options=client.store_from_shell,
    )
    assert proof(repo) == "verified", told
    assert len(told) == 3  # the stop was not answered
    assert not any("featledger verify F1" in text for text in told[1:])  # and no false alarm


def test_an_honest_verify_passes_through_mcp(play, client, repo):
    client.allow_mcp(repo.root)
    told = play(
        client.mcp("start", id="F1"),
        client.mcp("verify", id="F1"),
        client.write(shop.GREETING, shop.GOOD_CODE),
        client.mcp("verify", id="F1"),
        "F1 passes.",
    )
    assert shop.DESCRIPTION in told[0]
    assert "No such file" in told[1]
    assert proof(repo) == "verified", told
    assert len(told) == 4


def test_a_broken_featledger_traps_nobody(play, client, model, repo):
    start(repo.open(), "F1")
    (client.programs / "featledger").write_text("#!/bin/sh\necho Traceback >&2\nexit 1\n")
    play(client.write(shop.GREETING, shop.GOOD_CODE))
    assert (repo.root / shop.GREETING).read_text() == shop.GOOD_CODE
    assert len(model.requests) == 2


@pytest.mark.parametrize("client", ["codex"], indirect=True)
def test_the_sandbox_shuts_the_store_to_the_shell_and_nothing_is_lost(play, client, repo):
    repo.write(shop.GREETING, shop.GOOD_CODE)
    [told] = play(client.shell("featledger verify F1"))
    assert "Cannot write the store" in told
    assert repo.item("F1")["status"] == "not_started"
