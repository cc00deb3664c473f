"""Our hooks, MCP server and status line, into and out of an agent's settings."""

import json
import shlex
from collections.abc import Callable
from typing import Any

from featledger.agents.setup.agents import SERVER, Agent, Hook
from featledger.agents.setup.blocks import comment_block, with_block, without_block
from featledger.agents.setup.documents import parse_settings, parse_toml
from featledger.agents.setup.entries import extension_program, json_hooks, our_handlers, servers
from featledger.agents.setup.program import is_gone, is_ours, program_in
from featledger.ledger.editor import Editor
from featledger.ledger.jsontext import JsonPath, encode_like, value_at
from featledger.model.errors import ConfigError

_STATUS = "status --line"


def add_hooks(agent: Agent, program: str, data: bytes | None) -> bytes | None:
    call, status = f"hook {agent.name}", f"{shlex.quote(program)} {_STATUS}"
    command = f"{shlex.quote(program)} {call}"

    def edit(editor: Editor) -> None:
        def renew(path: JsonPath, arguments: str, new: str) -> None:
            if is_gone(program_in(value_at(editor.value, path).get("command"), arguments)):
                editor.set((*path, "command"), new)

        present = json_hooks(agent, editor.value)
        wanted = {hook.event: [_group(hook, command)] for hook in agent.hooks if hook.event not in present}
        _merge(editor, (), {"hooks": wanted}, agent.settings)
        for hook in agent.hooks:
            for outer, inner in list(our_handlers(agent, editor.value, hook.event)):
                renew(("hooks", hook.event, outer, "hooks", inner), call, command)
        if agent.status_line and "statusLine" not in editor.value:
            _merge(editor, (), {"statusLine": {"type": "command", "command": status}}, agent.settings)
        elif agent.status_line and isinstance(editor.value["statusLine"], dict):
            renew(("statusLine",), _STATUS, status)

    return _edited(data, agent.settings, edit)


def remove_hooks(agent: Agent, data: bytes) -> bytes | None:
    def edit(editor: Editor) -> None:
        for hook in agent.hooks:
            for outer, inner in reversed(list(our_handlers(agent, editor.value, hook.event))):
                group = editor.value["hooks"][hook.event][outer]
                handler = group["hooks"][inner]
                as_written = group | {"hooks": [handler]} == _group(hook, handler["command"])
                if as_written and program_in(handler["command"], f"hook {agent.name}"):
                    place: JsonPath = ("hooks", hook.event, outer)
                    _prune(editor, (*place, "hooks", inner) if len(group["hooks"]) > 1 else place)
        line = editor.value.get("statusLine")
        if isinstance(line, dict) and len(line) == 2 and program_in(line.get("command"), _STATUS):
            _prune(editor, ("statusLine",))

    return _edited(data, agent.settings, edit)


def renew_extension(program: str, data: bytes | None) -> bytes | None:
    """Updates the program's name in our extension, if the program that it names is gone."""
    old = extension_program(data or b"")
    if data is None or len(old) != 1 or not (is_ours(old[0]) and is_gone(old[0])):
        return data
    return data.replace(json.dumps(old).encode(), json.dumps([program]).encode(), 1)


def add_server(agent: Agent, program: str, data: bytes | None) -> bytes | None:
    present = servers(agent, data or b"").get(SERVER)
    if present is not None and not (_is_our_server(agent, present) and is_gone(present["command"])):
        return data
    if agent.mcp_file.endswith(".toml"):
        return _add_toml_server(agent, program, data or b"")

    def edit(editor: Editor) -> None:
        if present:
            editor.set((agent.mcp_table, SERVER, "command"), program)
        else:
            _merge(editor, (), {agent.mcp_table: {SERVER: _server(agent, program)}}, agent.mcp_file)

    return _edited(data, agent.mcp_file, edit)


def remove_server(agent: Agent, data: bytes) -> bytes | None:
    if not _is_our_server(agent, servers(agent, data).get(SERVER)):
        return data
    if agent.mcp_file.endswith(".toml"):
        return without_block(data, agent.mcp_file) or None
    return _edited(data, agent.mcp_file, lambda editor: _prune(editor, (agent.mcp_table, SERVER)))


def _group(hook: Hook, command: str) -> dict[str, Any]:
    matcher = {"matcher": "|".join(hook.tools)} if hook.tools else {}
    return {**matcher, "hooks": [{"type": "command", "command": command, "timeout": hook.timeout}]}


def _server(agent: Agent, program: str) -> dict[str, Any]:
    return {"command": program, "args": ["mcp"], **agent.mcp_options}


def _is_our_server(agent: Agent, server: Any) -> bool:
    program = server.get("command", "") if isinstance(server, dict) else ""
    return is_ours(program) and server == _server(agent, program)


def _add_toml_server(agent: Agent, program: str, data: bytes) -> bytes:
    import tomlkit

    if SERVER in servers(agent, data) and without_block(data, agent.mcp_file) == data:
        return data  # written by hand
    table = tomlkit.dumps({agent.mcp_table: {SERVER: _server(agent, program)}})
    merged = with_block(data, comment_block(table), agent.mcp_file, renew=True)
    try:
        parse_toml(merged, agent.mcp_file)
    except ConfigError as error:
        raise ConfigError(
            f"{agent.mcp_file} sets {agent.mcp_table} in a way that takes no further server. "
            f"Write each server as a [{agent.mcp_table}.NAME] table."
        ) from error
    return merged


def _edited(data: bytes | None, name: str, edit: Callable[[Editor], None]) -> bytes | None:
    document = parse_settings(data or b"", name)
    editor = Editor(document)
    edit(editor)
    if editor.value == document.value:
        return data
    if not editor.value:
        return None
    if "".join(document.text.split()) == "{}":  # it has no style to follow
        return encode_like(data or b"", json.dumps(editor.value, indent=2) + "\n")
    return encode_like(data or b"", editor.text)


def _merge(editor: Editor, path: JsonPath, wanted: dict[str, Any], name: str) -> None:
    for key, value in wanted.items():
        holder = value_at(editor.value, path)
        if key not in holder:
            editor.insert(path, len(holder), value, key)
        elif type(holder[key]) is not type(value):
            kind = "a list" if isinstance(value, list) else "an object"
            raise ConfigError(f"In {name}, {'.'.join(map(str, (*path, key)))} should be {kind}.")
        elif isinstance(value, list):
            editor.insert((*path, key), len(holder[key]), value[0])
        else:
            _merge(editor, (*path, key), value, name)


def _prune(editor: Editor, path: JsonPath) -> None:
    """Takes out a value, along with whatever held nothing else."""
    while len(path) > 1 and len(value_at(editor.value, path[:-1])) == 1:
        path = path[:-1]
    editor.remove(path)
