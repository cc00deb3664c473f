"""Each agent as data: where its settings are, and what we want in them."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from featledger.harness.setup.documents import parse_settings, parse_toml, read_file
from featledger.harness.setup.program import is_ours

SERVER = "featledger"  # our name among the MCP servers

_OUR_PROGRAM = r"(?:^|[\s/])featledger(?:_cli)?['\"]?"
_EXTENSION_PROGRAM = re.compile(r"^const PROGRAM = (\[.*\]);", re.MULTILINE)


class Hook(NamedTuple):
    event: str
    tools: tuple[str, ...] = ()  # none for an event that is about no tool
    timeout: int = 30  # seconds


class Agent(NamedTuple):
    name: str
    title: str
    signs: tuple[str, ...]  # the files and folders of a project that uses it
    settings: str  # where its hooks are: JSON, or an extension that is all ours
    hooks: tuple[Hook, ...]
    mcp_file: str
    mcp_table: str
    mcp_options: dict[str, object]
    instructions: str
    still_needed: str
    status_line: bool = False

    @property
    def has_extension(self) -> bool:
        return self.settings.endswith(".ts")


class Installed(NamedTuple):
    hooks: dict[str, str]  # by event, the command that runs us for every tool that we need
    missing: tuple[str, ...]  # the other events
    server: str | None  # the program of our MCP server


_SLOW = 120  # a lint command runs after a tool
_CLAUDE_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "Bash")
_CODEX_TOOLS = ("apply_patch", "Bash")

_ROWS = (
    Agent(
        "claude",
        "Claude Code",
        signs=(".claude", "CLAUDE.md", "CLAUDE.local.md"),
        settings=".claude/settings.json",
        hooks=(
            Hook("SessionStart"),
            Hook("PreToolUse", _CLAUDE_TOOLS),
            Hook("PostToolUse", _CLAUDE_TOOLS, _SLOW),
            # A command that fails fires only this one, even if it wrote files first.
            Hook("PostToolUseFailure", ("Bash",)),
            Hook("Stop"),
        ),
        mcp_file=".mcp.json",
        mcp_table="mcpServers",
        mcp_options={"type": "stdio"},
        instructions="CLAUDE.md",
        still_needed="Start it at the project's root, since a subfolder has no hooks, "
        "and approve the featledger server when it asks.",
        status_line=True,
    ),
    Agent(
        "codex",
        "Codex",
        signs=(".codex",),
        settings=".codex/hooks.json",
        hooks=(
            Hook("SessionStart"),
            Hook("PreToolUse", _CODEX_TOOLS),
            Hook("PostToolUse", _CODEX_TOOLS, _SLOW),
            Hook("Stop"),
        ),
        mcp_file=".codex/config.toml",
        mcp_table="mcp_servers",
        mcp_options={"tool_timeout_sec": 1800},  # its own 60 s would cut a verify short
        instructions="AGENTS.md",
        still_needed="Trust the project, then approve each hook in /hooks. Until then it skips them.",
    ),
    Agent(
        "pi",
        "Pi",
        signs=(".pi",),
        settings=".pi/extensions/featledger.ts",
        hooks=tuple(map(Hook, ("before_agent_start", "tool_call", "tool_result", "agent_before_settle"))),
        mcp_file=".pi/mcp.json",
        mcp_table="mcpServers",
        mcp_options={"exposure": "direct"},
        instructions="AGENTS.md",
        still_needed="Trust the project when it asks. A headless run needs --approve, or it skips the hooks.",
    ),
)
AGENTS = {agent.name: agent for agent in _ROWS}
# Not a|b|c: pasted into a shell, that would start the other agents.
ANY_AGENT = f"`featledger init --agent {_ROWS[0].name}` (or {', '.join(each.name for each in _ROWS[1:])})"


def agents_in_use(root: Path) -> list[Agent]:
    return [agent for agent in _ROWS if any((root / sign).exists() for sign in agent.signs)]


def installed(root: Path, agent: Agent) -> Installed:
    """Which of our entries the project holds. Raises ConfigError for a file that does not parse."""
    data = read_file(root / agent.settings) or b""
    settings = {} if agent.has_extension else parse_settings(data, agent.settings).value
    hooks = _extension_hooks(agent, data) if agent.has_extension else json_hooks(agent, settings)
    missing = tuple(hook.event for hook in agent.hooks if hook.event not in hooks)
    server = servers(agent, read_file(root / agent.mcp_file) or b"").get(SERVER)
    program = server.get("command") if isinstance(server, dict) else None
    return Installed(hooks, missing, program if is_ours(program) else None)


def servers(agent: Agent, data: bytes) -> dict[str, Any]:
    name = agent.mcp_file
    document = parse_toml(data, name) if name.endswith(".toml") else parse_settings(data, name).value
    table = document.get(agent.mcp_table)
    return table if isinstance(table, dict) else {}


def calls_us(handler: object, verb: str) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and re.search(rf"{_OUR_PROGRAM} {verb}\b", command) is not None


def our_handlers(agent: Agent, settings: dict[str, Any], event: str) -> Iterator[tuple[int, int]]:
    """For each, the place of its group in the event's list, and its place in that group."""
    for outer, group in enumerate(_list_at(settings.get("hooks"), event)):
        for inner, handler in enumerate(_list_at(group, "hooks")):
            if calls_us(handler, f"hook {agent.name}"):
                yield outer, inner


def _list_at(holder: object, key: str) -> list[Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, list) else []


def json_hooks(agent: Agent, settings: dict[str, Any]) -> dict[str, str]:
    found = {}
    for hook in agent.hooks:
        unmatched = set(hook.tools)
        for outer, inner in our_handlers(agent, settings, hook.event):
            group = settings["hooks"][hook.event][outer]
            unmatched = {tool for tool in unmatched if not _matches(group.get("matcher"), tool)}
            if not unmatched:
                found[hook.event] = group["hooks"][inner]["command"]
    return found


def _matches(matcher: object, tool: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.fullmatch(str(matcher), tool) is not None
    except re.error:
        return False


def extension_program(data: bytes) -> list[str]:
    named = _EXTENSION_PROGRAM.search(data.decode(errors="replace"))
    try:
        return list(map(str, json.loads(named[1]))) if named else [SERVER]
    except ValueError:  # a formatter has been over it
        return [SERVER]


def _extension_hooks(agent: Agent, data: bytes) -> dict[str, str]:
    text = data.decode(errors="replace")
    command = shlex.join([*extension_program(data), "hook", agent.name])
    return {hook.event: command for hook in agent.hooks if re.search(rf"\.on\(\s*['\"]{hook.event}\b", text)}
