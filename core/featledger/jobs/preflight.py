"""What must hold before a job starts, and what a person should know as it does."""

import math
import shutil
from collections.abc import Iterator

from featledger.agents.clients.presets import agent_in, program_of
from featledger.git.fast_forward import operation_under_way
from featledger.git.remotes import Remote
from featledger.git.repository import Repository, knows_identity
from featledger.jobs import commits, handover
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import NothingToDo, Refused, UsageError
from featledger.model.items import State
from featledger.model.job_choice import is_chosen
from featledger.model.jobs import Phase, Setup
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.model.text import name_some
from featledger.project import Project
from featledger.snapshot.build import take_snapshot


def require_sound(setup: Setup) -> None:
    if not setup.agent.strip():
        raise UsageError(
            "No agent is named. Give `--agent claude`, `codex` or `pi`, or `--agent-command CMD`, "
            f"or set `agent` under [run] in {CONFIG_NAME}."
        )
    if Phase.PLAN in setup.phases and not setup.description.strip():
        raise UsageError("The plan phase needs a description of what the job is for.")
    needed = {"tries": "turns for an item", "turn_minutes": "turn minutes", "workers": "workers"}
    for name, words in needed.items():
        if not 0 < getattr(setup, name) < math.inf:
            raise UsageError(f"The {words} must be a number above 0.")
    for name, words in {"iterations": "turns", "minutes": "minutes", "cost": "cost"}.items():
        if not 0 <= getattr(setup, f"max_{name}") < math.inf:
            raise UsageError(f"The limit on {words} must be a number above 0, or 0 for none.")


def require_ready(project: Project, setup: Setup) -> Snapshot:
    repository = project.repository
    if repository is None or project.head().commit is None:
        start = "git init && " if repository is None else ""
        raise Refused(
            f"A job commits its work, so it needs git and a first commit: {start}git add -A && git commit"
        )
    snapshot = take_snapshot(project)
    if setup.in_place:
        _require_clean(project, repository)
    if not snapshot.config_accepted:
        raise Refused(
            f"{CONFIG_NAME} has edits that no person has accepted, so no pass would count. "
            "See them with `featledger review`, then accept or restore them."
        )
    if not knows_identity(project.root):
        raise Refused("Git does not know whose commits these would be. Set `user.name` and `user.email`.")
    if Phase.PULL_REQUEST in setup.phases:
        Remote.find(project.root)
        if not shutil.which("gh"):
            raise Refused("A pull request needs `gh`, the GitHub CLI. Install it, or turn that phase off.")
    return snapshot


def require_work(project: Project, setup: Setup, snapshot: Snapshot) -> None:
    """Raises NothingToDo if a job would have nothing to plan, verify, build or deliver."""
    chosen = [
        entry for entry in snapshot.entries if is_chosen(entry, setup) and entry.state is not State.DEPRECATED
    ]
    # A command or a project check that has not passed on this code may yet fail, which is work.
    is_unsettled = any(
        entry.state is not State.PASSING or (entry.item.command and entry.proof is not Proof.VERIFIED)
        for entry in chosen
    )
    may_be_red = snapshot.config.check and not any(each.proof is Proof.VERIFIED for each in snapshot.entries)
    if is_unsettled or may_be_red or snapshot.reviews or {Phase.PLAN, Phase.PULL_REQUEST} & {*setup.phases}:
        return
    if handover.to_take_up(project, setup, snapshot):
        return
    if not chosen:
        why = "there is no item to build. `featledger plan FILE` drafts some, and `featledger add` adds one"
    elif any(entry.proof is Proof.CLAIMED for entry in chosen):
        why = "all that it would build is marked as passing. `featledger prove` shows whether that is true"
    else:
        why = "all that it would build is passing"
    raise NothingToDo(f"No job was started: {why}.")


def cautions(project: Project, setup: Setup, *, resumed: bool = False) -> list[str]:
    """What will not go as a person may expect."""
    said = list(_about_cost(setup))
    if setup.reviewers and Phase.PULL_REQUEST not in setup.phases:
        said.append("Reviewers are named, but the pull request phase is off, so nobody is asked.")
    starts = project.repository and not (setup.in_place or resumed)
    if starts and (changed := [name for name in commits.changed_code(project) if name != CONFIG_NAME]):
        said.append(f"The agent starts from HEAD, without your uncommitted code: {name_some(changed, 3)}.")
    return said


def _about_cost(setup: Setup) -> Iterator[str]:
    if not setup.max_cost:
        return
    commands = (agent_in(setup, phase) for phase in (Phase.CODE, *setup.phases))
    instead = "Without a limit on turns or minutes, a job that learns no cost stops after one turn."
    for program in dict.fromkeys(program_of(command) for command in commands if command):
        if program == "codex":
            yield f"Codex reports no cost, so the cost limit can at best estimate its turns. {instead}"
        elif program not in ("claude", "pi"):
            name = f"`{program}`" if program else "the agent's command"
            yield f"The cost limit holds only if {name} prints Claude Code's or Pi's JSON. {instead}"


def _require_clean(project: Project, repository: Repository) -> None:
    if operation := operation_under_way(repository):
        raise Refused(f"A {operation} is under way in this tree. Finish it, or let the job use a worktree.")
    if changed := commits.changed(project):
        names = name_some(changed, 3)
        raise Refused(
            f"The tree has uncommitted changes ({names}), and a job never commits what is yours. "
            "Commit or stash them, or let the job use a worktree."
        )
