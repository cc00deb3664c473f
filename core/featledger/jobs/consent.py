"""What a person agrees to before a job's first turn: its agents' rights, its length, and what it pushes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from featledger.agents.clients.presets import agent_in, name_of, sandbox_of
from featledger.agents.clients.sandbox import Needs, Sandbox
from featledger.config.loader import read_config
from featledger.gate.choices import allow_rights
from featledger.git.remotes import Remote
from featledger.jobs.budget import Budget, budget_of
from featledger.model.errors import Refused
from featledger.model.jobs import Job, Phase, Right, Setup
from featledger.model.records import record
from featledger.model.text import plural, shorten
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.store.activity import add_activity
from featledger.store.choices import read_rights
from featledger.store.jobs import feed_file

_OUTSIDE = "Checks, hooks and MCP tools run outside the sandbox, so the code that it writes has your rights."


@record
class Terms:
    rights: frozenset[Right]
    about_rights: tuple[str, ...]
    budget: Budget
    agreed: frozenset[Right]  # what a person has allowed in this project before
    pushing: str = ""  # the person's unpushed commits that it would push

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.about_rights, self.budget.line, self.pushing)))

    @property
    def question(self) -> str:
        """Empty if a person has allowed as much before."""
        if self.rights <= self.agreed:
            return "Push your commits with the job's?" * bool(self.pushing)
        more = "The agent has more rights than you allowed before. " * bool(self.agreed)
        return f"{more}Allow these rights in this project{', and this push' * bool(self.pushing)}?"


def terms_of(project: Project, setup: Setup, resumed: Job | None = None) -> Terms:
    sandboxes = _sandboxes(project, setup)
    with project.store.reading() as db:
        agreed = frozenset(right for right in Right if right in read_rights(db))
    budget = budget_of(take_snapshot(project), setup, resumed)
    return Terms(_rights(sandboxes), tuple(_in_words(sandboxes)), budget, agreed)


def terms_to_ask(project: Project, setup: Setup, resumed: Job | None = None) -> Terms:
    """The terms with what would be pushed, which may take a call to the remote."""
    return replace(terms_of(project, setup, resumed), pushing=_pushing(project, setup, resumed))


def agree(project: Project, terms: Terms) -> dict[str, Any]:
    """Records a person's yes. Gives what it changes in the job's set-up."""
    if terms.question:
        allow_rights(project, terms.rights)
    return {"push_unpushed": True} if terms.pushing else {}


def put_in_feed(project: Project, number: int, terms: Terms) -> None:
    for line in terms.lines:
        add_activity(feed_file(project.store, number), "job", "job", line)


def held_to(project: Project, setup: Setup, resumed: Job | None = None) -> dict[str, Any]:
    """The fields of a job that hold it to its terms."""
    terms = terms_of(project, setup, resumed)
    return {
        "rights": tuple(sorted(terms.rights)),
        "most_turns": terms.budget.spent + terms.budget.turns,
        "foreseen": terms.budget.foreseen,
    }


def needs_of(project: Project, setup: Setup) -> Needs:
    return Needs(setup.sandbox, servers=bool(read_config(project.root).server))


def grown_rights(project: Project, job: Job) -> str:
    """What the agents could do now, if that is more than when the job started."""
    sandboxes = _sandboxes(project, job.setup)
    return " ".join(_in_words(sandboxes)) if job.rights and _rights(sandboxes) - set(job.rights) else ""


def require_push_allowed(project: Project, setup: Setup, job: Job | None = None) -> None:
    if pushing := _pushing(project, setup, job):
        raise Refused(f"{pushing} Push first, start from a pushed commit, or allow it with `run --yes`.")


def _pushing(project: Project, setup: Setup, job: Job | None) -> str:
    """Names the person's own commits that the job would push without leave."""
    start = job.from_commit if job else project.head().commit
    if setup.push_unpushed or Phase.PULL_REQUEST not in setup.phases or not start:
        return ""
    remote = Remote.find(project.root)
    if not (subjects := remote.lacks(start)):
        return ""
    newest = "up to " * (len(subjects) > 1) + f"“{shorten(subjects[0], 50)}”"
    yours = plural(len(subjects), "unpushed commit")
    return f"The pull request would push your {yours} to {remote.name}: {newest}."


def _sandboxes(project: Project, setup: Setup) -> dict[str, Sandbox]:
    """By agent. One that a preset limits to reading is left out."""
    needs, found = needs_of(project, setup), {}
    for phase in (Phase.CODE, *(each for each in setup.phases if each is not Phase.PULL_REQUEST)):
        agent, reads = agent_in(setup, phase), phase is not Phase.CODE
        if sandbox := sandbox_of(agent, needs, project.root, project.store.folder, read_only=reads):
            found[agent] = sandbox
    return found


def _rights(sandboxes: dict[str, Sandbox]) -> frozenset[Right]:
    return frozenset(right for sandbox in sandboxes.values() for right in sandbox.rights)


def _in_words(sandboxes: dict[str, Sandbox]) -> Iterator[str]:
    for agent, sandbox in sandboxes.items():
        yield f"{name_of(agent)} {sandbox.allows}"
    if Right.ANYTHING not in _rights(sandboxes):
        yield _OUTSIDE
