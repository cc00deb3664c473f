"""Telling an agent's shell from a person's."""

import os

# Ours for the job loop, then those that Claude Code, Codex, Gemini CLI, Cursor, OpenCode and Pi set.
AGENT_VARIABLES = (
    "FEATLEDGER_ITEM",
    "AI_AGENT",
    "CLAUDECODE",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "CURSOR_AGENT",
    "OPENCODE",
    "PI_CODING_AGENT",
)


def agent_marker() -> str | None:
    """The variable that shows an agent is running us, if any."""
    return next((name for name in AGENT_VARIABLES if os.environ.get(name)), None)
