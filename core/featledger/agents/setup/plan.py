"""Working out what `init` would do. Nothing is written."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from featledger.agents.setup import git_hook
from featledger.agents.setup.agents import AGENTS, ANY_AGENT, Agent, agents_in_use
from featledger.agents.setup.changes import Change, ManagedFile, Plan
from featledger.agents.setup.documents import parse_settings, read_file
from featledger.agents.setup.entries import calls_us
from featledger.agents.setup.merge_driver import install_driver, uninstall_driver
from featledger.agents.setup.parts import SCRIPTS, ManagedFiles
from featledger.agents.setup.program import find_program
from featledger.agents.setup.receipt import Receipt
from featledger.config.loader import parse_config, read_config
from featledger.git.repository import find_repository
from featledger.ledger.find import NAMES
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import ConfigError, LedgerNotFound, SeveralLedgers
from featledger.project import Project, new_project, open_project


def project_to_set_up(start: Path, ledger: Path | None = None, *, read_only: bool = False) -> Project:
    """The project around `start`, whether or not it has a ledger yet."""
    start = start.resolve()
    named = None if ledger is None else (start / ledger).parent.resolve() / ledger.name
    if find_repository(start) is None:
        # With no repository, only our config marks the root.
        start = next((at for at in (start, *start.parents) if (at / CONFIG_NAME).is_file()), start)
    try:
        return open_project(start, ledger=named, read_only=read_only)
    except SeveralLedgers:
        raise
    except LedgerNotFound:
        new = new_project(start)
        return Project(new.root, (named or new.ledger,), new.repository, read_only)


def plan_install(project: Project, agents: Sequence[str] = (), template: Path | None = None) -> Plan:
    root = project.root
    chosen = [AGENTS[name] for name in dict.fromkeys(agents)] or agents_in_use(root)
    program, program_note = find_program()
    parts = ManagedFiles(project, program, template, read_config(root).check)
    if project.ledger.exists():
        project.read_ledger()
    notes = [program_note] if program_note else []
    wanted = [*parts.of_project(), *(part for agent in chosen for part in parts.of_agent(agent))]
    changes: dict[Path, Change] = {}
    for path, part in _inside(root, wanted, notes):
        # Two names may be links to one file.
        before = read_file(path)
        after = part.add(changes[path].after if path in changes else before)
        if after != before:
            original = _without_ours(path, part, before, parts.receipt)
            changes[path] = Change(path, before, after, part.executable, original)
    _check_new_files(project, changes)
    notes += _install_notes(project, parts, chosen, changes)
    if project.repository:
        hook = git_hook.install_hook(project.repository, program)
    else:
        hook = "This is no git repository, so there is no pre-commit hook. Run init again after `git init`."
    still_needed = [f"{agent.title}: {agent.still_needed}" for agent in chosen]
    if project.ledger.resolve() in changes and not parts.templates.is_custom(NAMES[0]):
        still_needed.append(
            "Add items with `featledger add`, or open `featledger` to draft them from the code."
        )
    plan = Plan(project, tuple(changes.values()), tuple(notes), _names(chosen), tuple(still_needed))
    driver = install_driver(project.repository, project.name, program) if project.repository else ()
    return _with_git(plan, hook, *driver)


def plan_uninstall(project: Project, agents: Sequence[str] = (), template: Path | None = None) -> Plan:
    """Plans the removal of our set-up. With `agents`, only their hooks and servers go."""
    check = None
    with suppress(ConfigError):  # the way out must not hang on a config that stays anyway
        check = read_config(project.root).check
    parts = ManagedFiles(project, find_program()[0], template, check)
    chosen = [AGENTS[name] for name in dict.fromkeys(agents or AGENTS)]
    shared = [] if agents else parts.of_project()
    wanted = [*shared, *(part for agent in chosen for part in parts.of_agent(agent))]
    changes: dict[Path, Change] = {}
    notes = []
    for path, part in _inside(project.root, wanted, []):
        if part.remove is None or not path.is_file() or path in changes:
            continue
        before = path.read_bytes()
        try:
            after = _without_ours(path, part, before, parts.receipt)
        except ConfigError:
            if b"featledger" in before:
                raise
            continue  # broken, but it holds nothing of ours
        if after != before:
            changes[path] = Change(path, before, after)
        if after is not None and (b"featledger" in after or path.name == CONFIG_NAME):
            notes.append(f"{part.path.relative_to(project.root)} keeps what was edited or is not ours.")
    hook = git_hook.uninstall_hook(project.repository) if project.repository and not agents else None
    plan = Plan(project, tuple(changes.values()), tuple(notes), _names(chosen), uninstalls=True)
    driver = uninstall_driver(project.repository) if project.repository and not agents else ()
    return _with_git(plan, hook, *driver)


def _names(agents: Iterable[Agent]) -> tuple[str, ...]:
    return tuple(agent.name for agent in agents)


def _with_git(plan: Plan, *steps: Change | str | None) -> Plan:
    """The plan with the changes to git's hook and merge driver, or with notes on why there are none."""
    changes = (step for step in steps if isinstance(step, Change))
    notes = (step for step in steps if isinstance(step, str))
    return replace(plan, changes=(*plan.changes, *changes), notes=(*plan.notes, *notes))


def _inside(root: Path, parts: Iterable[ManagedFile], notes: list[str]) -> Iterator[tuple[Path, ManagedFile]]:
    """The files inside the project, with their real paths. One linked from outside may be shared."""
    for part in parts:
        path = Path(os.path.realpath(part.path))
        if path.is_relative_to(root):
            yield path, part
        elif part.remove or not path.exists():
            notes.append(f"{part.path} leads out of the project, so it is left alone.")


def _without_ours(path: Path, part: ManagedFile, data: bytes | None, receipt: Receipt) -> bytes | None:
    if receipt.is_unedited(path, data):
        return receipt.original(path)
    return data if data is None or part.remove is None else part.remove(data)


def _check_new_files(project: Project, changes: dict[Path, Change]) -> None:
    """Raises if a new file would not parse, since a team's template may be broken."""
    if ledger := changes.get(project.ledger.resolve()):
        project.parse(ledger.after or b"")
    if config := changes.get((project.root / CONFIG_NAME).resolve()):
        parse_config(config.after or b"")


def _install_notes(
    project: Project, parts: ManagedFiles, chosen: Sequence[Agent], changes: dict[Path, Change]
) -> Iterator[str]:
    root = project.root
    if not chosen:
        yield f"No agent's files are here, so none gets hooks. Run {ANY_AGENT}."
    if config := changes.get(root / CONFIG_NAME):
        if check := parse_config(config.after or b"").check:
            yield f"The project check `{check}` has not been run. While it is red, no item can pass."
        else:
            yield f"No project check yet. Set a lint, type or build command as `check` in {CONFIG_NAME}."
    adds_code = not all(project.is_record(os.path.relpath(path, root)) for path in changes)
    if adds_code and project.store.logs.exists():  # a snapshot would create the store
        yield "These files are code, so verified items turn stale. `featledger verify --all` renews them."
    for name in SCRIPTS:
        if (root / name).is_file() and b"featledger" not in (root / name).read_bytes():
            yield f"{name} is your own, so it is left alone. It does not call featledger."
    if not _is_found(project):
        yield (
            f"Hooks and the MCP server will not find {project.name}. "
            f"Link it at the root: ln -s {shlex.quote(project.name)} {NAMES[0]}"
        )
    for agent in (agent for agent in chosen if not agent.has_extension):
        document = parse_settings(read_file(root / agent.settings) or b"", agent.settings)
        if document.strict != document.text:
            yield f"{agent.settings} has comments or trailing commas, which {agent.title} may not read."
        if document.value.get("disableAllHooks"):
            yield f"{agent.settings} sets disableAllHooks, so no hook runs."
        if "statusLine" in document.value and not calls_us(document.value["statusLine"], "status"):
            yield "Your status line is left alone. It can call `featledger status --line`."


def _is_found(project: Project) -> bool:
    """Whether a command at the root opens this ledger without being told to."""
    ledger = project.ledger
    if not ledger.exists():
        return ledger.name.lower() in NAMES and project.root in ledger.parents[:3]
    try:
        return open_project(project.root).ledger.resolve() == ledger.resolve()
    except LedgerNotFound:
        return False
