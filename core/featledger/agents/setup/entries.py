"""Finding our entries in an agent's settings."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from featledger.agents.setup.agents import SERVER, Agent
from featledger.agents.setup.documents import parse_settings, parse_toml, read_file
from featledger.agents.setup.program import is_ours

_OUR_PROGRAM = r"(?:^|[\s/])featledger(?:_cli)?['\"]?"
_EXTENSION_PROGRAM = re.compile(r"^const PROGRAM = (\[.*\]);", re.MULTILINE)


class Installed(NamedTuple):
    hooks: dict[str, str]  # by event, the command that runs us for every tool that we need
    missing: tuple[str, ...]  # the other events
    server: str | None  # the program of our MCP server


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
    """Our handlers of an event, each as its group's index and its own index in that group."""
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
