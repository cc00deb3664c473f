import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager

import psutil
import pytest
from mcp import Client, StdioServerParameters

from featledger.gate.undo.stack import undoable
from featledger.store.activity import read_activity
from featledger_cli.mcp import server as mcp_server
from support import feature

SERVE = [sys.executable, "-m", "featledger_cli", "mcp"]
ENDLESS = 'echo "pid $$"; exec tail -f /dev/null'


@pytest.fixture
def connect(repo, monkeypatch):
    monkeypatch.setattr(mcp_server, "PROGRESS_SECONDS", 0.02)

    @asynccontextmanager
    async def connected(**options):
        with monkeypatch.context() as patch:
            patch.setenv("AI_AGENT", "")  # so that the server's own mark is taken back
            async with Client(mcp_server.build_server(lambda: repo.open(**options))) as client:
                yield client

    return connected


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.slow
async def test_over_stdio_it_starts_with_no_ledger_and_proves_an_item(repo):
    server = StdioServerParameters(command=SERVE[0], args=SERVE[1:], cwd=repo.root, env=dict(os.environ))
    async with Client(server) as client:
        names = " ".join(tool.name for tool in (await client.list_tools()).tools)
        assert names == "status next start bind verify block claim add backlog journal_note insight"
        assert "No ledger found" in await refusal(client, "status")
        project = repo.begin(feature("F1", command="test -f app.py"))
        assert "Active: F1" in await answer(client, "start", id="F1")
        repo.write("app.py", "")
        assert (await answer(client, "verify", id="F1")).startswith("F1 pass")
    assert repo.snapshot().find("F1").standing == "verified"
    assert not undoable(project)


@pytest.mark.slow
async def test_an_item_with_no_command_is_proven_by_the_test_that_is_bound(repo):
    repo.begin(feature("F1"))
    server = StdioServerParameters(command=SERVE[0], args=SERVE[1:], cwd=repo.root, env=dict(os.environ))
    async with Client(server) as client:
        assert "a test of it, `bind F1 --command CMD`" in await answer(client, "start", id="F1")
        repo.write("app.py", "")
        await answer(client, "bind", id="F1", command="test -f app.py")
        assert not repo.snapshot().find("F1").accepted
        assert (await answer(client, "verify", id="F1")).startswith("F1 pass")
    assert repo.snapshot().find("F1").standing == "verified"


async def test_nothing_counts_as_a_persons_and_each_call_is_logged(repo, connect):
    project = repo.begin(feature(1), feature(2))
    async with connect() as client:
        assert "Run `start 1`" in await answer(client, "next")
        await answer(client, "start", id=1)
        assert "Cannot start 2: 1 is active" in await refusal(client, "start", id=2)
        await answer(client, "claim", id=1, note="Saw it")
        await answer(client, "block", id=2, reason="No mail server")
        assert "Added 3" in await answer(client, "add", description="A user logs out", steps=["Log out"])
        await answer(client, "journal_note", text="Mail is next")
        assert await answer(client, "insight", text="Start the mail server") == "Lesson 1 is recorded."
        assert "Mail is next" in await answer(client, "status")
    assert [entry.standing for entry in repo.snapshot().entries] == ["claimed", "blocked", "not_started"]
    assert not repo.snapshot().find("3").accepted
    assert not undoable(project)
    logged = read_activity(project.activity_log)[::-1]
    assert [each.id for each in logged] == ["1", "1", "2", "1", "2", "3", None, None, None]
    assert logged[2].text.startswith("start 2 — refused: Cannot start")


async def test_the_backlog_is_added_to_listed_and_ticked_off(repo, connect):
    repo.begin(feature("F1"))
    async with connect() as client:
        for text in ("Tidy app.py", "Search is slow"):
            await answer(client, "backlog", text=text)
        await answer(client, "backlog", done=1)
        assert "number 0" in await refusal(client, "backlog", done=0)
        assert await answer(client, "backlog") == "2 Search is slow"


async def test_a_failure_comes_with_the_end_of_its_output(repo, connect):
    repo.begin(feature("F1", command=r"seq 1000; printf '\033[31mwrong total\033[0m\n'; test -f app.py"))
    async with connect() as client:
        said = await answer(client, "verify", id="F1")
    assert said.startswith("F1 fail") and said.endswith("\n1000\nwrong total")
    assert "\n900\n" not in said


async def test_read_only_refuses_and_logs_nothing(repo, connect):
    project = repo.begin(feature("F1", command="touch ran"))
    async with connect(read_only=True) as client:
        for tool in ("start", "verify"):
            assert "read-only" in await refusal(client, tool, id="F1")
    assert not (repo.root / "ran").exists() and not read_activity(project.activity_log)


async def test_progress_flows_and_cancelling_ends_the_command(repo, connect):
    repo.begin(feature("F1", command=ENDLESS))
    pids = asyncio.Queue()

    async def heard(progress, total, message):
        if message.startswith("F1: pid"):
            pids.put_nowait(int(message.split()[-1]))

    async with connect() as client, asyncio.timeout(60):
        call = asyncio.create_task(client.call_tool("verify", {"id": "F1"}, progress_callback=heard))
        command = psutil.Process(await pids.get())
        call.cancel()
        await asyncio.to_thread(command.wait, 20)


@pytest.mark.slow
async def test_a_client_that_leaves_ends_the_command_and_the_server(repo, tmp_path):
    os.mkfifo(pipe := tmp_path / "pid")
    repo.begin(feature("F1", command=f"echo $$ > '{pipe}'; exec tail -f /dev/null"))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "verify", "arguments": {"id": "F1"}}},
    ]
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    server = await asyncio.create_subprocess_exec(*SERVE, cwd=repo.root, **pipes)
    server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode())
    pid = int(await asyncio.to_thread(pipe.read_text))
    server.stdin.close()
    await asyncio.wait_for(server.communicate(), 20)
    assert server.returncode == 0 and not psutil.pid_exists(pid)
    assert repo.snapshot().find("F1").last_run.verdict == "cancelled"
