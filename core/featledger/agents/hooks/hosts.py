"""Each agent's wire format, as data: its payloads in, our answers out. Loaded on every call."""

from __future__ import annotations

import os

from featledger.agents.hooks.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from featledger.agents.hooks.event import Phase

    Json = dict[str, Any]
    Reply = Callable[[str, str], Json]  # from the host's name for the event, and our text
    Reader = Callable[[Json, str], Json]  # from a tool's input and the folder, to the event's fields

MCP_START = "mcp__featledger__start"  # as all three agents name it
_PATCH_START = "*** Begin Patch"
_PATCH_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Host:
    def __init__(
        self,
        name: str,
        keys: tuple[str, str, str, str],
        events: Mapping[str, tuple[Phase, Reply]],
        tools: Mapping[str, Reader],
        home_variable: str = "",
    ) -> None:
        self.name = name
        self.keys = keys  # of the event's name, the session, the tool and its input
        self.events = events
        self.tools = tools
        self.home_variable = home_variable  # names the folder that the agent was started in

    def read(self, payload: Json) -> Event | None:
        """Reads the host's payload as an event. None for an event or a tool that is no concern of ours."""
        name, session, tool, given = map(payload.get, self.keys)
        if name is None:
            raise ValueError(f"the event has no {self.keys[0]!r}")
        if name not in self.events:
            return None
        phase, _ = self.events[name]
        fields: Json = {"cwd": os.path.abspath(payload.get("cwd") or ".")}
        if phase == "after" and tool == MCP_START:
            phase, fields["started"] = "started", str((given or {}).get("id", ""))
        elif phase in ("before", "after"):
            if (reader := self.tools.get(str(tool))) is None:
                return None
            # Afterwards the files themselves tell what was written.
            if phase == "before":
                fields |= reader(given or {}, fields["cwd"])
            elif given:
                fields |= (_file if reader in (_edit, _write) else reader)(given, fields["cwd"])
        failed = name == "PostToolUseFailure" or payload.get("failed") is True
        return Event(phase, host=self.name, session=str(session or ""), failed=failed, **fields)

    def reply(self, payload: Json, text: str) -> Json:
        name = payload[self.keys[0]]
        return self.events[name][1](name, text)


def _text(given: Json, *keys: str) -> str:
    for key in keys:
        if isinstance(value := given.get(key), str):
            return value
    raise ValueError(f"the tool's input has no text under {keys[0]!r}")


def _absolute(path: str, cwd: str) -> str:
    return os.path.abspath(os.path.join(cwd, os.path.expanduser(path)))


def _file(given: Json, cwd: str) -> Json:
    path = _text(given, "file_path", "notebook_path", "path")
    return {"paths": (_absolute(_as_pi_reads(path) if "path" in given else path, cwd),)}


def _as_pi_reads(path: str) -> str:
    path = path.removeprefix("@")
    if not path.startswith("file://"):
        return path
    from urllib.parse import unquote, urlsplit

    return unquote(urlsplit(path).path)


def _write(given: Json, cwd: str) -> Json:
    return _file(given, cwd) | {"content": _text(given, "content")}


def _edit(given: Json, cwd: str) -> Json:
    replacements = tuple(
        (
            _text(one, "old_string", "oldText"),
            _text(one, "new_string", "newText"),
            bool(one.get("replace_all")),
        )
        for one in given.get("edits", [given])
    )
    return _file(given, cwd) | {"replacements": replacements}


def _patch(given: Json, cwd: str) -> Json:
    return _patched(_text(given, "command", "input", "patch"), cwd)


def _patched(text: str, cwd: str) -> Json:
    headers = (line for line in map(str.strip, text.split("\n")) if line.startswith(_PATCH_FILE))
    paths = dict.fromkeys(_absolute(line.partition(": ")[2].strip(), cwd) for line in headers)
    return {"paths": tuple(paths), "patch": text}


def _shell(given: Json, cwd: str) -> Json:
    return {"command": _text(given, "command")}


def _codex_shell(given: Json, cwd: str) -> Json:
    if isinstance(words := given.get("command"), list):
        import shlex

        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    else:
        command = _text(given, "command", "cmd")
    cwd = _absolute(given.get("workdir") or ".", cwd)
    fields = {"command": command, "cwd": cwd}
    # Codex applies a patch itself when a command hands one to `apply_patch`.
    before, start, rest = command.partition(_PATCH_START)
    body, end, _ = rest.rpartition("*** End Patch")
    return fields | _patched(start + body + end, cwd) if end and "apply_patch" in before else fields


def _context(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _deny(event: str, text: str) -> Json:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": {"hookEventName": event, **decision}}


def _block(event: str, text: str) -> Json:
    return {"decision": "block", "reason": text}


def _plain(event: str, text: str) -> Json:
    return {"text": text}


_CLAUDE_KEYS = ("hook_event_name", "session_id", "tool_name", "tool_input")
_CODEX_SHELLS = ("Bash", "shell", "shell_command", "local_shell", "exec_command")
_ROWS = (
    Host(
        "claude",
        _CLAUDE_KEYS,
        {
            "SessionStart": ("start", _context),
            "PreToolUse": ("before", _deny),
            "PostToolUse": ("after", _block),
            "PostToolUseFailure": ("after", _context),
            "Stop": ("stop", _block),
        },
        {"Edit": _edit, "MultiEdit": _edit, "Write": _write, "NotebookEdit": _file, "Bash": _shell},
        home_variable="CLAUDE_PROJECT_DIR",
    ),
    Host(
        "codex",
        _CLAUDE_KEYS,
        {
            "SessionStart": ("start", _context),
            "PreToolUse": ("before", _deny),
            "PostToolUse": ("after", _context),  # a block would replace the tool's own result
            "Stop": ("stop", _block),
        },
        {"apply_patch": _patch, **dict.fromkeys(_CODEX_SHELLS, _codex_shell)},
    ),
    Host(
        "pi",
        ("event", "session", "tool", "input"),
        {
            "start": ("start", _plain),
            "before": ("before", _plain),
            "after": ("after", _plain),
            "stop": ("stop", _plain),
        },
        {"edit": _edit, "write": _write, "bash": _shell},
    ),
)
HOSTS = {host.name: host for host in _ROWS}
