"""An agent's process, and the commands that presets stand for."""

import os
import shlex
import threading
from pathlib import Path

import psutil
import pytest

from featledger.agents.clients.presets import command_for
from featledger.agents.clients.run import run_agent
from featledger.model.jobs import Ending


@pytest.fixture
def run(tmp_path):
    def run(command, prompt="", timeout=60, stop_at=None):
        cancel = threading.Event()

        def on_event(_, text):
            if text == stop_at:
                cancel.set()

        log = tmp_path / "it's logs" / "turn.log"
        return run_agent(command, prompt, tmp_path, {"WHO": "me"}, timeout, cancel, on_event, log)

    return run


@pytest.mark.parametrize(
    "command", ["cd . && cat | cat # why", "true\nexec cat;", "cat <<E >/dev/null\n}\nE\ncat"]
)
def test_the_prompt_arrives_whatever_the_syntax(run, command):
    prompt = "It's $(not) `run` é " * 5000 + "end"
    assert run(command, prompt).message.endswith(prompt[-10_000:])


def test_it_has_no_terminal_and_need_not_read(run):
    reply = run('test -t 0 || test -t 1 || test -t 2 || printf "$WHO"; exit 3', "x" * 200_000)
    assert (reply.ending, reply.exit_code, reply.problem) == (Ending.FAILED, 3, "Exit code 3: me")


def test_the_end_of_a_flood_is_shown_while_the_agent_hangs(tmp_path):
    def on_event(_, text):
        if text == "Waiting for a lock":
            (tmp_path / "seen").touch()

    agent = "seq 20000; echo Waiting for a lock; until [ -e seen ]; do sleep 0.05; done"
    reply = run_agent(agent, "", tmp_path, {}, 30, threading.Event(), on_event, tmp_path / "turn.log")
    assert reply.ending is Ending.EXITED


def test_it_finds_featledger(run, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    assert run("command -v featledger").ending is Ending.EXITED


def test_a_server_left_behind_neither_holds_the_turn_nor_lives(run):
    reply = run("sleep 600 & echo $!")
    assert reply.ending is Ending.EXITED
    assert not psutil.pid_exists(int(reply.message))


def test_it_can_be_stopped_or_run_out_of_time(run):
    assert run("echo here; sleep 600", stop_at="here").ending is Ending.CANCELLED
    assert run("sleep 600", timeout=0).ending is Ending.TIMEOUT


@pytest.mark.parametrize("command", ["no-such-agent", "echo 'unclosed"])
def test_a_command_that_cannot_start_is_not_worth_another_try(run, command):
    assert run(command).ending is Ending.CANNOT_RUN


def test_a_preset_takes_arguments_and_yields_to_them(tmp_path):
    command = command_for("codex -s danger-full-access -m 'a b'", tmp_path, Path("/my {store}"))
    expected = [
        "codex",
        "exec",
        "--json",
        "--add-dir",
        "/my {store}",
        "-s",
        "danger-full-access",
        "-m",
        "a b",
    ]
    assert shlex.split(command) == expected
    assert "acceptEdits" in command_for(
        "claude --append-system-prompt 'use -p' | tee -p x", tmp_path, tmp_path
    )


@pytest.mark.parametrize(
    "command", ["claude -p", "codex exec -", "pi --mode=json", "./claude", "pip list", ""]
)
def test_a_whole_command_is_kept(tmp_path, command):
    assert command_for(command, tmp_path, tmp_path) == command


def test_pi_trusts_the_project_only_for_our_extension(repo):
    assert command_for("pi", repo.root, repo.root) == "pi --mode json"
    repo.write(".pi/extensions/featledger.ts", "")
    assert command_for("pi", repo.root, repo.root) == "pi --mode json --approve"
