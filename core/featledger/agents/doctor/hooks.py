"""Whether our hooks are in force. One never installed is advice; one installed but broken is a red flag."""

import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from featledger.agents.doctor.diagnosis import Check, CheckGroup, Grade
from featledger.agents.doctor.document import read_document
from featledger.agents.doctor.instructions import find_instructions
from featledger.agents.doctor.programs import REPAIR, check_program
from featledger.agents.setup.agents import ANY_AGENT, Agent, agents_in_use
from featledger.agents.setup.documents import parse_settings, read_file
from featledger.agents.setup.entries import calls_us, installed
from featledger.agents.setup.git_hook import hook_file
from featledger.agents.setup.program import is_gone
from featledger.git.repository import Repository, hooks_folder
from featledger.model.activity import Activity
from featledger.model.errors import ConfigError, UsageError
from featledger.model.text import duration, plural, shorten
from featledger.project import Project
from featledger.store.activity import read_activity


def examine_hooks(project: Project) -> Iterator[CheckGroup]:
    log = read_activity(project.activity_log)
    agents = agents_in_use(project.root)
    for agent in agents:
        yield CheckGroup(f"Hooks: {agent.title}", tuple(_agent_checks(project.root, agent, log)))
    if not agents:
        advice = f"{ANY_AGENT} installs them."
        yield CheckGroup(
            "Hooks: agents", (Check("installed", Grade.ADVICE, "No agent has our hooks.", advice),)
        )
    if project.repository:
        try:
            checks = tuple(_git_checks(project.repository))
        except OSError as error:
            checks = (Check("installed", Grade.ADVICE, f"Cannot read {error.filename}: {error.strerror}."),)
        yield CheckGroup("Hooks: git", checks)


def _agent_checks(root: Path, agent: Agent, log: Sequence[Activity]) -> Iterator[Check]:
    install = f"`featledger init --agent {agent.name}`"
    try:
        ours = installed(root, agent)
    except ConfigError as error:
        yield Check("installed", Grade.RED, error.message, "Mend it. Until then the agent cannot use it.")
        return
    if agent.has_extension and (root / agent.settings).exists():  # init leaves an edited one alone
        install = f"Delete {agent.settings}. Then {install}"
    if not ours.hooks:
        yield Check("installed", Grade.ADVICE, "Our hooks are not installed.", f"{install} installs them.")
    elif ours.missing:
        reason = f"{agent.settings} lacks our hook, or some of its tools, for {', '.join(ours.missing)}."
        yield Check("installed", Grade.RED, reason, f"{install} puts them back.")
    else:
        yield Check("installed", Grade.GOOD, f"All {plural(len(ours.hooks), 'event')}, in {agent.settings}.")
    yield from dict.fromkeys(check_program(root, command) for command in ours.hooks.values())
    if is_gone(ours.server):
        reason = f"{agent.mcp_file} names {ours.server}, which cannot be run, so there are no MCP tools."
        yield Check("server", Grade.RED, reason, REPAIR)
    if agent.name == "claude":
        yield from check_shadow(root, Grade.RED if ours.hooks else Grade.ADVICE)
        yield from check_switch(root) if ours.hooks else ()
    if ours.hooks:
        yield _last_fired(agent, log)


def _last_fired(agent: Agent, log: Sequence[Activity]) -> Check:
    """Reports when a hook last fired, which is the only sign that the agent trusts our hooks."""
    last = next((each for each in log if each.source == agent.name), None)
    if last is None:
        return Check("fired", Grade.ADVICE, "No hook has fired here lately.", agent.still_needed)
    ago = f"{duration(time.time() - last.time)} ago"
    if last.kind == "fault":
        reason = f"The last call, {ago}, failed and let the agent go on: {shorten(last.text, 160)}"
        return Check("fired", Grade.ADVICE, reason, "The workbench's activity shows it in full.")
    return Check("fired", Grade.GOOD, f"A hook last fired {ago}.")


def _git_checks(repository: Repository) -> Iterator[Check]:
    root, usual = repository.root, repository.common_dir / "hooks"
    hook = hook_file(root)
    folder = hooks_folder(root)
    called = (root / folder).resolve() / "pre-commit"
    if command := _our_call(hook) or _our_call(hook := called):
        # Husky hands its own file to sh, so only the one that git calls needs the mode.
        needed = [called] if hook.parent.name == ".husky" else [called, hook]
        if dead := next(
            (os.path.relpath(each, root) for each in needed if not os.access(each, os.X_OK)), None
        ):
            reason = f"{dead} is not executable, so it is skipped."
            yield Check("installed", Grade.RED, reason, f"Run `chmod +x {shlex.quote(dead)}`.")
        else:
            yield Check("installed", Grade.GOOD, f"{os.path.relpath(hook, root)} calls us.")
        yield check_program(root, command)
    elif called.parent != usual.resolve() and _our_call(usual / "pre-commit"):
        reason = f"core.hooksPath sends git to {folder}, past our pre-commit hook."
        yield Check("installed", Grade.RED, reason, "Unset it, or run `featledger init` again.")
    else:
        yield Check("installed", Grade.ADVICE, "No pre-commit hook calls us.", "`featledger init` adds one.")


def _our_call(hook: Path) -> str | None:
    try:
        lines = os.fsdecode(read_file(hook) or b"").splitlines()
    except ConfigError:
        return None
    live = (line for line in lines if not re.match(r"\s*#", line))
    return next((line for line in live if calls_us({"command": line}, "hook git")), None)


def check_switch(root: Path) -> Iterator[Check]:
    """Checks whether a setting turns all hooks off. The first file that names the setting decides."""
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")) / "settings.json"
    for name in (".claude/settings.local.json", ".claude/settings.json", str(own)):
        try:
            value = parse_settings(read_file(root / name) or b"", name).value.get("disableAllHooks")
        except ConfigError as error:
            yield Check("switch", Grade.ADVICE, error.message, "Mend it, so that its settings apply.")
            continue
        if value is True:
            reason = f"disableAllHooks is set in {name}, so no hook runs."
            yield Check("switch", Grade.RED, reason, "Take that setting out.")
        if isinstance(value, bool):
            return


def check_shadow(root: Path, grade: Grade) -> Iterator[Check]:
    """Checks that no CLAUDE.md hides AGENTS.md, which Claude Code reads only where there is none."""
    shared = find_instructions(root, "AGENTS.md")
    own = list(filter(os.path.isfile, [*find_instructions(root, "CLAUDE.md"), root / ".claude/CLAUDE.md"]))
    with suppress(UsageError):  # the file's own part says that it cannot be read
        if shared and own and not any(_includes(path, shared[0], set()) for path in own):
            line = f"@{os.path.relpath(shared[0], own[0].parent)}"
            name = own[0].relative_to(root)
            reason = f"{name} hides {shared[0].name}: Claude Code loads only the former."
            yield Check("rules", grade, reason, f"Add the line `{line}` to {name}.")


def _includes(path: Path, wanted: Path, seen: set[str]) -> bool:
    """Whether it is the wanted file, holds its text, or imports it, perhaps through others."""
    real = os.path.realpath(path)
    if real in seen or not os.path.isfile(real):
        return False
    seen.add(real)
    document = read_document(path)
    return read_document(wanted).text in document.text or any(
        _includes(path.parent / each.target, wanted, seen) for each in document.imports
    )
