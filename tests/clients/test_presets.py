"""One turn of each real client, started by its preset."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import patch

import pytest

from clients import endings, shop
from clients.mock_model import Call
from featledger.agents.clients.presets import command_for
from featledger.agents.clients.run import run_agent
from featledger.model.jobs import Ending
from support import LEDGER, Repo

PROMPT = "Greet the visitor; mind the $HOME and the `door`."


@pytest.fixture
def repo(folder):
    repo = Repo(folder / "shop")
    shop.furnish(repo)
    repo.json("status")
    return repo


@pytest.fixture
def turn(client, repo, folder):
    def turn(arguments="", read_only=False):
        store, feed = repo.open().store.folder, []
        command = command_for(f"{client.name} {arguments}", repo.root, store, read_only=read_only)
        with patch.dict(os.environ, client.environment, clear=True):
            listening = (threading.Event(), lambda *event: feed.append(event), folder / "turn.log")
            return run_agent(command, PROMPT, repo.root, {}, 90, *listening), feed

    return turn


@pytest.mark.parametrize(
    ("client", "story"),
    [pytest.param(story.client, story, id=name) for name, story in endings.stories.items()],
    indirect=["client"],
)
def test_each_ending_is_read_rightly(client, story, model, turn, repo, folder):
    work = [*client.write(shop.GREETING, shop.GOOD_CODE), *client.shell(endings.FAILING), endings.TALK]
    model.script += [story.refusal] if story.refusal else work
    reply, feed = turn(story.arguments)
    if os.environ.get("FEATLEDGER_RECORD"):
        endings.record(story, folder / "turn.log", repo.root)
    story.check(reply, feed)
    assert PROMPT in model.told(0)


def test_the_read_only_variant_reads_and_cannot_write(client, model, turn, repo):
    reading = [Call("read", {"path": LEDGER})] if client.name == "pi" else client.shell("git show HEAD")
    model.script += [
        *reading,
        *client.write(shop.GREETING, "x\n"),
        *client.shell(f"echo x > {shop.GREETING}"),
    ]
    reply, feed = turn(read_only=True)
    assert reply.ending is Ending.EXITED, (reply, feed)
    assert shop.DESCRIPTION in model.told(1)
    assert len(model.requests) == 4
    assert not (repo.root / shop.GREETING).exists()


@pytest.mark.parametrize("client", ["claude", "pi"], indirect=True)
def test_a_client_with_no_account_cannot_run(client, turn):
    client.environment.pop("ANTHROPIC_API_KEY", None)
    client.put(".pi/agent/models.json", '{"providers": {}}')
    if client.name == "pi":
        client.offer(client.modules / ".bin/pi", "--offline")
    reply, feed = turn()
    assert reply.ending is Ending.CANNOT_RUN, (reply, feed)


def test_an_unknown_flag_cannot_run(turn):
    reply, feed = turn("--no-such-flag")
    assert reply.ending is Ending.CANNOT_RUN, (reply, feed)
    assert "no-such-flag" in reply.problem


@pytest.mark.parametrize(
    ("client", "way"), [("claude", "shell"), ("claude", "mcp"), ("pi", "mcp")], indirect=["client"]
)
def test_the_read_only_variant_can_record_an_insight(client, way, model, turn, repo):
    text = "The door sticks in winter"
    if way == "mcp":
        init = [Path(sys.executable).with_name("featledger"), "init", "--agent", client.name, "--yes"]
        subprocess.run(init, cwd=repo.root, env=client.environment, check=True)
    shell = client.shell(f"featledger lesson add '{text}'")
    model.script += client.mcp("insight", text=text) if way == "mcp" else shell
    _, feed = turn(read_only=True)
    assert text in str(repo.json("insight")), feed
