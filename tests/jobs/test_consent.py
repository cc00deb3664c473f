"""What a job says and asks before its first turn, and that it keeps to it."""

import json
import shlex
from dataclasses import replace

import pytest

from featledger.agents.clients import sandbox
from featledger.agents.clients.presets import command_for, name_of
from featledger.jobs import consent, control
from featledger.jobs.budget import budget_of
from featledger.model.errors import Refused
from featledger.model.jobs import Phase, Right, Setup
from scripted import item
from support import feature

SERVER = '[[server]]\nname = "web"\nstart = "sleep 60"\n'
ASKED = "Allow these rights in this project?"


@pytest.fixture
def machine(monkeypatch):
    """A Linux machine on which both sandboxes work."""
    monkeypatch.setattr(sandbox.sys, "platform", "linux")
    monkeypatch.setattr(sandbox, "_has_namespaces", lambda: True)
    monkeypatch.setattr(sandbox.shutil, "which", lambda name, **_: name)


@pytest.fixture
def unlaunched(monkeypatch):
    """`run --detach` then only records its job."""
    monkeypatch.setattr(control, "launch", lambda *_: None)
    monkeypatch.setattr(control, "reserve", lambda *_: None)


def test_a_person_is_asked_once_and_again_when_the_rights_grow(repo, cli, unlaunched):
    project = repo.begin(item("A"))
    run = ("run", "--detach", "--no-worktree", "--agent")
    script = cli(*run, "codex", "--max-iterations", "2")
    assert (script.code, "at most 2 turns" in script.err, ASKED in script.err) == (0, True, False)
    assert ASKED in cli(*run, "codex", typed="y\n").err  # a script's start allowed nothing
    again = cli(*run, "codex", typed="")
    assert (again.code, "Codex runs in its sandbox" in again.err, ASKED in again.err) == (0, True, False)
    grown = cli(*run, "pi", typed="n\n")
    assert grown.code == 3 and "it has no sandbox" in grown.err and "more rights" in grown.err
    assert control.jobs_of(project)[0].setup.agent == "codex"
    assert cli(*run, "pi", "--yes").code == cli(*run, "claude", typed="").code == 0


def test_a_no_starts_nothing_and_an_agent_cannot_say_yes(repo, cli, unlaunched, monkeypatch):
    project = repo.begin(item("A"))
    run = ("run", "--detach", "--no-worktree", "--agent-command", "KEY=hush ./mine --key hush")
    refused = cli(*run, typed="\n")
    assert (refused.code, control.jobs_of(project)) == (3, ())
    assert "`./mine` can read, change and send whatever you can" in refused.err and "hush" not in refused.err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli(*run, "--yes", typed="y\n").code == 0
    assert consent.terms_of(project, Setup("pi")).question == ASKED


@pytest.mark.parametrize(
    ("setup", "said"),
    [
        (Setup(), "For 2 items it takes at most 12 turns and 9 h of"),
        (Setup(ids=("A",), tries=1, turn_minutes=10), "For 1 item it takes at most 4 turns and 40 min of"),
        (Setup(phases=(Phase.PLAN, Phase.REVIEW, Phase.EVALUATE)), "at most 45 turns and 33 h 45 min"),
        (Setup(phases=(Phase.PULL_REQUEST,)), "at most 27 turns"),
        (Setup(max_iterations=2, phases=(Phase.REVIEW,)), "at most 8 turns"),
        (Setup(max_minutes=30, workers=2), "and 1 h of agents' time"),
    ],
)
def test_the_bound_counts_every_phase(repo, setup, said):
    repo.write_ledger(item("A"), feature("B"), item("C", "passing"), item("D", "blocked"))
    assert said in budget_of(repo.snapshot(), setup).line


def test_a_job_stops_at_the_turns_that_it_named(repo, night, monkeypatch):
    repo.begin(item("A"))
    with monkeypatch.context() as patch:
        patch.setattr("featledger.jobs.budget.REPAIRS", -2)
        night.create("true", worktree=False)
    job = night.resume()
    assert (len(job.turns), job.reason) == (1, "It has taken the 1 turn that it named as its most.")


def test_a_job_is_held_to_its_rights(repo, machine):
    project = repo.begin(item("A"))
    job = control.create(project, Setup("claude", worktree=False))
    assert (job.rights, consent.grown_rights(project, job)) == ((Right.NETWORK, Right.WRITE), "")
    repo.write(".featledger.toml", SERVER)
    assert "cut it off from the project's servers" in consent.grown_rights(project, job)


def test_claude_gets_its_sandbox_and_keeps_a_persons_hosts(repo, machine):
    def settings(agent="claude", wanted=True):
        words = shlex.split(
            command_for(agent, repo.root, repo.root / "s", needs=sandbox.Needs(wanted, False))
        )
        return [json.loads(word)["sandbox"] for word in words if word.startswith("{")]

    [ours] = settings()
    assert ours["failIfUnavailable"] and not ours["allowUnsandboxedCommands"]
    assert str(repo.root / "s") in ours["filesystem"]["allowWrite"]
    assert settings(wanted=False) == settings("claude --settings mine.json") == []
    repo.write(".claude/settings.json", '{"sandbox": {"network": {"allowedDomains": ["example.com"]}}}')
    assert "allowedDomains" not in settings()[0]["network"]


@pytest.mark.parametrize(
    ("setup", "missing", "said"),
    [
        (Setup("claude"), "socat", "needs bubblewrap and socat"),
        (Setup("codex", sandbox=False), "", "turned off"),
        (Setup("codex -s danger-full-access"), "", "as you typed it"),
        (Setup("codex", reviewer="./mine", phases=(Phase.REVIEW,)), "", "`./mine` can read, change"),
    ],
)
def test_it_says_when_there_is_no_sandbox(repo, machine, monkeypatch, setup, missing, said):
    project = repo.begin(item("A"))
    monkeypatch.setattr(sandbox.shutil, "which", lambda name, **_: name != missing)
    terms = consent.terms_of(project, setup)
    assert Right.ANYTHING in terms.rights and said in " ".join(terms.lines)


def test_unpushed_commits_need_a_yes_each_time(repo, cli, unlaunched, tmp_path, monkeypatch):
    project, bare = repo.begin(item("A")), tmp_path / "hub.git"
    repo.git("clone", "-q", "--bare", ".", bare)
    repo.git("remote", "add", "origin", bare)
    monkeypatch.setattr("featledger.jobs.preflight.shutil.which", lambda name, **_: name)
    setup = Setup("true", phases=(Phase.PULL_REQUEST,))
    assert not consent.terms_to_ask(project, setup).pushing  # though nothing was fetched yet
    repo.write("draft", "")
    repo.commit("A private draft")
    consent.agree(project, consent.terms_to_ask(project, setup))
    run = ("run", "--detach", "--agent-command", "true", "--phases", "pull-request")
    for refused in (cli(*run), cli(*run, typed="n\n")):
        assert refused.code == 3 and "your 1 unpushed commit to origin: “A private draft”" in refused.err
    assert control.jobs_of(project) == ()
    assert cli(*run, typed="y\n").code == 0
    [job] = control.jobs_of(project)
    consent.require_push_allowed(project, job.setup, job)
    with pytest.raises(Refused, match="private draft"):
        consent.require_push_allowed(project, replace(job.setup, push_unpushed=False), job)


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("if [ -e a ]; then ./a; fi", "The agent's command"),
        ("cd tools && ./agent", "The agent's command"),
        ('KEY="a secret" ./agent --fast', "`./agent`"),
        ("claude -p | tee log", "Claude Code"),
    ],
)
def test_an_agent_is_named_by_its_program_only_if_it_has_one(agent, name):
    assert name_of(agent) == name
