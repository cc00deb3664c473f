"""The command lines that run each known client unattended. docs/phases.md shows the coder's.

Codex's coder gets the store because `featledger verify` and `block` write there. Its preset approves no
hooks or MCP tools, since the job's loop needs neither.
"""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from featledger.agents.clients.sandbox import Needs, Sandbox, claude_sandbox, codex_sandbox, no_sandbox
from featledger.model.jobs import Phase, Setup
from featledger.model.text import shorten


class Option(NamedTuple):
    flag: str
    value: str = ""  # {store} stands for the store's folder
    yields_to: tuple[str, ...] = ()  # left out if the user gives one of these
    only_with: str = ""  # a file of the project


class Preset(NamedTuple):
    title: str
    headless: str
    whole: tuple[str, ...]  # with one of these words, the user wrote the whole command
    coding: tuple[Option, ...]
    reading: tuple[Option, ...]
    answering: str  # the whole command that prints an answer to stdin and changes nothing
    sandbox: Callable[[Needs, Path, Path], Sandbox] | None = None  # for a job's coder
    own_rights: tuple[str, ...] = ()  # with one of these, the user chose what it may do


_CLAUDE_MODES = ("--permission-mode", "--dangerously-skip-permissions")
_CODEX_MODES = ("--sandbox", "-s", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo")
_READING_VERBS = ("lesson", "insight", "list", "show", "status")
_CLAUDE_READS = (*(f"Bash(featledger {verb}:*)" for verb in _READING_VERBS), "mcp__featledger__insight")
# It trusts all of the project's extensions, so it is given only where ours needs it.
_PI_TRUST = Option("--approve", yields_to=("--no-approve", "-na"), only_with=".pi/extensions/featledger.ts")

PRESETS = {
    "claude": Preset(
        "Claude Code",
        "-p --output-format stream-json --verbose",
        whole=("-p", "--print"),
        coding=(
            Option("--allowedTools", "Bash,mcp__featledger", ("--allowedTools", "--allowed-tools")),
            Option("--permission-mode", "acceptEdits", _CLAUDE_MODES),
        ),
        reading=(
            Option("--tools", "Read,Grep,Glob,Bash", ("--tools",)),
            Option("--allowedTools", ",".join(_CLAUDE_READS), ("--allowedTools", "--allowed-tools")),
            Option("--permission-mode", "dontAsk", _CLAUDE_MODES),
        ),
        answering="claude -p --tools '' --strict-mcp-config",
        sandbox=claude_sandbox,
        own_rights=(*_CLAUDE_MODES, "--settings"),
    ),
    "codex": Preset(
        "Codex",
        "exec --json",
        whole=("exec",),
        # The sandbox makes .git read-only, and the store is in there.
        coding=(Option("--sandbox", "workspace-write", _CODEX_MODES), Option("--add-dir", "{store}")),
        reading=(Option("--sandbox", "read-only", _CODEX_MODES),),
        answering="codex exec --sandbox read-only --skip-git-repo-check",
        sandbox=codex_sandbox,
        own_rights=_CODEX_MODES,
    ),
    "pi": Preset(
        "Pi",
        "--mode json",
        whole=("-p", "--print", "--mode"),
        coding=(_PI_TRUST,),
        reading=(
            _PI_TRUST,
            Option("--tools", "read,grep,find,ls,mcp__featledger__insight", ("--tools", "-t")),
        ),
        answering="pi -p --no-tools",
        own_rights=("--tools", "-t"),
    ),
}


def agent_in(setup: Setup, phase: Phase) -> str:
    own = {Phase.PLAN: setup.planner, Phase.REVIEW: setup.reviewer, Phase.EVALUATE: setup.evaluator}
    return own.get(phase) or setup.agent


def command_for(
    agent: str, root: Path, store: Path, *, read_only: bool = False, needs: Needs | None = None
) -> str:
    """The shell command for a preset's name, with any arguments after it. Any other command is kept."""
    name, *rest = agent.split(maxsplit=1) or [""]
    preset, given = _read(agent)
    if preset is None:
        return agent
    sandbox = sandbox_of(agent, needs, root, store, read_only=read_only) if needs else None
    confining = sandbox.arguments if sandbox else ()
    words = [
        word.format(store=store)
        for option in (preset.reading if read_only else preset.coding)
        if given.union(confining).isdisjoint(option.yields_to) and (root / option.only_with).exists()
        for word in filter(None, (option.flag, option.value))
    ]
    return " ".join(filter(None, (name, preset.headless, shlex.join([*words, *confining]), *rest)))


def sandbox_of(agent: str, needs: Needs, root: Path, store: Path, *, read_only: bool) -> Sandbox | None:
    """What confines a job's agent, or None if its preset limits it to reading."""
    preset, given = _read(agent)
    if preset is None or given.intersection(preset.own_rights):
        return no_sandbox("it runs as you typed it, with no sandbox added")
    if read_only:
        return None
    return preset.sandbox(needs, root, store) if preset.sandbox else no_sandbox("it has no sandbox")


def program_of(agent: str) -> str:
    """The one program that this command runs; empty for a script. The rest of a command may hold a key."""
    from featledger.shell.tokens import split_commands

    commands = split_commands(agent)
    if (first := next(iter(agent.split()), "")) in PRESETS:
        return first
    return next((word for word in commands[0] if "=" not in word), "") if len(commands) == 1 else ""


def name_of(agent: str) -> str:
    """What to call the agent, at the start of a sentence."""
    if (program := program_of(agent)) in PRESETS:
        return PRESETS[program].title
    return f"`{shorten(program, 40)}`" if program else "The agent's command"


def _read(agent: str) -> tuple[Preset | None, set[str]]:
    """The preset that completes this command, if any, and the flags that the user gave."""
    name, *rest = agent.split(maxsplit=1) or [""]
    preset = PRESETS.get(name)
    unquoted = re.sub(r"""'[^']*'|"(?:\\.|[^"\\])*\"""", "", "".join(rest))
    given = {word.partition("=")[0] for word in re.split(r"[|;&\n]", unquoted)[0].split()}
    return None if preset and given.intersection(preset.whole) else preset, given
