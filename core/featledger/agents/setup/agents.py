"""Each agent as data: where its settings are, and what we want in them."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from featledger.agents.hooks.hosts import MCP_START

SERVER = "featledger"  # our name among the MCP servers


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
    still_needed: str
    status_line: bool = False

    @property
    def has_extension(self) -> bool:
        return self.settings.endswith(".ts")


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
            Hook("PostToolUse", (*_CLAUDE_TOOLS, MCP_START), _SLOW),
            # A command that fails fires only this one, even if it wrote files first.
            Hook("PostToolUseFailure", ("Bash",)),
            Hook("Stop"),
        ),
        mcp_file=".mcp.json",
        mcp_table="mcpServers",
        mcp_options={"type": "stdio"},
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
            Hook("PostToolUse", (*_CODEX_TOOLS, MCP_START), _SLOW),
            Hook("Stop"),
        ),
        mcp_file=".codex/config.toml",
        mcp_table="mcp_servers",
        mcp_options={"tool_timeout_sec": 1800},  # its own 60 s would cut a verify short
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
        still_needed="Trust the project when it asks. A headless run needs --approve, or it skips the hooks.",
    ),
)
AGENTS = {agent.name: agent for agent in _ROWS}
# Not a|b|c: pasted into a shell, that would start the other agents.
ANY_AGENT = f"`featledger init --agent {_ROWS[0].name}` (or {', '.join(each.name for each in _ROWS[1:])})"


def agents_in_use(root: Path) -> list[Agent]:
    return [agent for agent in _ROWS if any((root / sign).exists() for sign in agent.signs)]


def agent_set_up(root: Path) -> str:
    """The name of the one agent that has our hooks here. Empty if none has, or several."""
    names = [agent.name for agent in _ROWS if _has_our_hooks(root / agent.settings)]
    return names[0] if len(names) == 1 else ""


def _has_our_hooks(settings: Path) -> bool:
    with suppress(OSError):
        return settings.is_file() and SERVER.encode() in settings.read_bytes()
    return False
