"""The real agent clients, headless, with nothing of this machine's environment and a mock for a model.

Each has a `command` that reads its prompt on stdin, the `environment` to run it in, and methods that
word a step of the mock's script in its own tools.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import tomlkit

from clients.mock_model import Call

TIMEOUT = 180


class Client:
    name: str
    store_from_shell = ()  # the options without which its shell cannot write our store

    def __init__(self, install, home, model_url):
        self.modules = Path(install).resolve() / "node_modules"
        self.home = home
        self.node = shutil.which("node")
        self.programs = home / "bin"  # first on its PATH
        self.programs.mkdir(parents=True)
        path = [self.programs, Path(sys.executable).parent, Path(self.node).parent, os.defpath]
        self.environment = {"HOME": str(home), "PATH": os.pathsep.join(map(str, path))}
        # A login shell may be given a new PATH by /etc/profile.
        self.put(".profile", f"export PATH='{self.environment['PATH']}'\n")
        self.command = self.configure(model_url)

    def put(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def offer(self, *words):
        """Put it on its PATH under its own name, for a preset to find."""
        program = self.programs / self.name
        program.write_text(f'#!/bin/sh\nexec {shlex.join([self.node, *map(str, words)])} "$@"\n')
        program.chmod(0o755)

    def run(self, root, *options, prompt="Work on the next item."):
        return subprocess.run(
            [*self.command, *options],
            cwd=root,
            env=self.environment,
            input=prompt,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def allow_mcp(self, root):
        """What a user must do to a project before a headless run may call our tools."""

    @staticmethod
    def mcp(tool, **arguments):
        return [Call(f"mcp__featledger__{tool}", arguments)]


class Claude(Client):
    name = "claude"

    def configure(self, model_url):
        switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        self.environment |= dict.fromkeys((*switches, "DISABLE_ERROR_REPORTING"), "1")
        self.environment |= {"ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "made-up"}
        # The package's own launcher for an install that ran no scripts.
        program = self.modules / "@anthropic-ai/claude-code/cli-wrapper.cjs"
        self.offer(program)
        self.environment["CLAUDE_CODE_MAX_RETRIES"] = "1"
        output = ["--output-format", "stream-json", "--verbose"]
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__featledger"]
        return [self.node, str(program), "-p", *output, *allowed]

    @staticmethod
    def shell(command):
        return [Call("Bash", {"command": command})]

    @staticmethod
    def write(path, content):
        return [Call("Write", {"file_path": path, "content": content})]

    @staticmethod
    def edit(path, old, new):
        change = {"file_path": path, "old_string": old, "new_string": new}
        return [Call("Read", {"file_path": path}), Call("Edit", change)]


class Pi(Client):
    name = "pi"

    def configure(self, model_url):
        mock = {"baseUrl": model_url, "api": "anthropic-messages", "apiKey": "made-up"}
        providers = {"mock": mock | {"models": [{"id": "mock"}]}}
        self.put(".pi/agent/models.json", json.dumps({"providers": providers}))
        self.environment["PI_OFFLINE"] = "1"
        model = ["--provider", "mock", "--model", "mock"]
        self.offer(self.modules / ".bin/pi", "--offline", *model)
        self.put(".pi/agent/settings.json", json.dumps({"retry": {"maxRetries": 1, "baseDelayMs": 10}}))
        return [self.node, str(self.modules / ".bin/pi"), "--mode", "json", "--offline", "--approve", *model]

    @staticmethod
    def shell(command):
        return [Call("bash", {"command": command})]

    @staticmethod
    def write(path, content):
        return [Call("write", {"path": path, "content": content})]

    @staticmethod
    def edit(path, old, new):
        return [Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})]


class Codex(Client):
    name = "codex"
    store_from_shell = ("--add-dir", ".git/featledger")

    def configure(self, model_url):
        self.offer(self.modules / ".bin/codex")
        retries = {"request_max_retries": 0, "stream_max_retries": 1}
        online = ("apps", "plugins", "remote_plugin", "daemon_auto_start", "daemon_updates")
        settings = {
            "model": "gpt-5.5",  # one that it knows, or it offers no apply_patch
            "model_provider": "mock",
            "model_providers": {"mock": {"name": "mock", "base_url": f"{model_url}/v1", **retries}},
            "check_for_update_on_startup": False,
            "web_search": "disabled",
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "features": dict.fromkeys(online, False),
            "sandbox_mode": "workspace-write",
            # All of /tmp is writable by default, which would hide what the sandbox does to a project's .git.
            "sandbox_workspace_write": {"exclude_slash_tmp": True},
        }
        self.put(".codex/config.toml", tomlkit.dumps(settings))
        trust = ["--trust", "--dangerously-bypass-hook-trust"]
        return [self.node, str(self.modules / ".bin/codex"), "exec", "--json", *trust]

    def allow_mcp(self, root):
        path, table = root / ".codex/config.toml", "[mcp_servers.featledger]\n"
        # Unless the server is required, Codex goes on without one that is slow to start.
        settings = 'default_tools_approval_mode = "approve"\nrequired = true\nstartup_timeout_sec = 120\n'
        path.write_text(path.read_text().replace(table, table + settings))

    @staticmethod
    def shell(command):
        return [Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})]

    @staticmethod
    def write(path, content):
        return _patch(f"*** Add File: {path}", *(f"+{line}" for line in content.splitlines()))

    @staticmethod
    def edit(path, old, new):
        """`old` and `new` are whole lines."""
        lines = [*(f"-{line}" for line in old.splitlines()), *(f"+{line}" for line in new.splitlines())]
        return _patch(f"*** Update File: {path}", "@@", *lines)

    @staticmethod
    def mcp(tool, **arguments):
        """Its MCP tools are deferred: a model has to search for them first."""
        return [
            Call("tool_search", {"query": f"featledger {tool}"}),
            Call(tool, arguments, "mcp__featledger"),
        ]


def _patch(*lines):
    return [Call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))]


CLIENTS = {client.name: client for client in (Claude, Pi, Codex)}
