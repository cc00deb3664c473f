"""What users stored with a release opens whole. `stories.py` tells how each project was made.

Only the command line is used here, so no change to the inside is a reason to change this file.
"""

import os
from pathlib import Path

import pytest

from github_mock import model
from release.archive import unpack
from release.stories import stand_in_for_github

RELEASES = sorted(Path(__file__).with_name("recorded").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def restore(request, repo):
    return lambda story: unpack(request.param / story, repo.root)


@pytest.fixture
def ask(cli):
    def run(*args, code=0):
        done = cli(*args, "--json")
        assert done.code == code, done
        return done.json

    return run


def standings(ask):
    return {item["id"]: f"{item['state']} {item['proof']}" for item in ask("list")}


def results(job):
    return [(work["id"], work["result"], work["tries"]) for work in job["work"]]


def prompt(repo, turn):
    return (repo.root.parent / f"prompt {turn}").read_text()


def cut_to(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_everything_reads_as_the_release_read_it(restore, ask, repo):
    answers = restore("worked")
    ledger = repo.items()
    assert standings(ask) == {
        "F1": "passing stale",
        "F2": "passing stale",
        "PROVEN": "passing verified",
        "BROKEN": "failing regressed",
        "WALKED": "passing attested",
        "BLOCKED": "blocked none",
        "REWORDED": "passing unreviewed",
        "CLAIMED": "passing claimed",
        "ACTIVE": "active none",
        "RETIRED": "deprecated none",
    }
    for verb, answer in answers.items():
        assert cut_to(answer, ask(verb)) == answer
    job, status = ask("job"), ask("status")
    assert (job["state"], job["cost"], job["tries"]) == ("finished", 0.5, 3)
    assert results(job) == [("F1", "passed", 1), ("F2", "passed", 2)]
    assert (status["vcr"]["proven"], status["vcr"]["activated"], status["next"]) == (4, 9, "ACTIVE")
    assert [ask("show", id)["note"] for id in ("WALKED", "BLOCKED", "CLAIMED")] == [
        "Sharp at 3x",
        "Needs the mail server",
        "Saw the footer",
    ]
    assert [run["verdict"] for run in ask("show", "BROKEN")["runs"]] == ["fail", "fail", "pass"]
    assert Path(ask("show", "PROVEN")["runs"][0]["log"]).read_text().strip() == "built"
    assert repo.items() == ledger


def test_proofs_follow_the_code_and_the_regression_holds_the_gate(restore, ask, repo):
    restore("worked")
    repo.write("ignored.tmp", "")
    assert standings(ask)["PROVEN"] == "passing verified"
    extra = repo.write("extra.txt", "")
    assert [standings(ask)[id] for id in ("PROVEN", "WALKED")] == ["passing stale"] * 2
    extra.unlink()
    assert [standings(ask)[id] for id in ("PROVEN", "WALKED")] == ["passing verified", "passing attested"]

    ask("block", "ACTIVE", "--reason", "Later")
    assert ask("unblock", "BLOCKED")["state"] == "not_started"
    assert "BROKEN" in ask("start", "BLOCKED", code=3)["error"]["message"]
    repo.write("BROKEN.txt", "built\n")
    ask("verify", "BROKEN")
    assert ask("start", "BLOCKED")["state"] == "active"


def test_undo_and_redo_go_on(restore, ask, repo):
    restore("worked")
    before = repo.items()
    ask("redo", "--yes")
    assert repo.item("BLOCKED")["description"] == "A buyer gets a receipt as a PDF"
    assert ask("show", "BLOCKED")["accepted"]
    ask("undo", "--yes")
    assert repo.items() == before
    assert ask("undo", "--yes")["change"] == "deprecate RETIRED"
    assert repo.item("RETIRED")["status"] == "not_started"


@pytest.mark.parametrize(
    ("verb", "description", "proof"),
    [
        ("accept", "A clerk refunds an order", "verified"),
        ("restore", "A clerk refunds an order in full", "claimed"),
    ],
)
def test_the_waiting_review_can_be_settled(restore, ask, verb, description, proof):
    restore("worked")
    assert [(review["kind"], review["id"]) for review in ask("review")] == [("reworded", "REWORDED")]
    item = ask(verb, "REWORDED", "--yes")
    assert (item["description"], item["proof"], ask("review")) == (description, proof, [])


def test_the_insight_can_be_accepted_and_the_accepted_config_restored(restore, ask, repo):
    restore("worked")
    assert ask("insight", "accept", "1", "--yes")["state"] == "accepted"
    assert "Seed the catalogue first" in (repo.root / "LESSONS.md").read_text()
    config = repo.root / ".featledger.toml"
    accepted = config.read_text()
    config.write_text(accepted.replace("test ! -e broken", "true"))
    ask("restore", "config", "--yes")
    assert config.read_text() == accepted


@pytest.fixture
def interrupted(restore, ask, repo):
    """Restores a project whose job was killed, and checks that the job reads as it did."""

    def check(story):
        stored = restore(story)["job"]
        assert stored["state"] == "interrupted"
        # The time at work runs to the last heartbeat, which unpacking has moved to today.
        (heartbeat,) = (repo.root / ".git/featledger/jobs").glob("*.alive")
        os.utime(heartbeat, (stored["since"], stored["since"]))
        assert cut_to(stored, ask("job")) == stored | {"seconds": pytest.approx(stored["seconds"], abs=1e-3)}
        heartbeat.touch()
        return stored

    return check


def test_a_job_killed_in_a_coding_turn_resumes(interrupted, ask, repo):
    interrupted("killed_coding")
    ask("backlog", "answer", "1", "The trigram one")
    job = ask("run")
    assert (job["number"], job["state"]) == (1, "finished")
    assert sorted(results(job)) == [("F1", "passed", 2), ("F2", "passed", 2), ("F3", "passed", 1)]
    assert [turn["ending"] for turn in job["turns"]].count("cancelled") == 1
    assert [turn["phase"] for turn in job["turns"]].count("plan") == 1
    for text in ("Use the existing mailer", "Cards first", "grep: F2.txt"):
        assert text in prompt(repo, "code F2")
    assert "The trigram one" in prompt(repo, "code F1")
    assert repo.item("F3")["description"] == "A shopper pays by card"
    assert repo.git("show", f"{job['work'][1]['commit']}:half.txt") == "half"
    assert repo.git("status", "--porcelain") == ""


def test_a_job_killed_in_a_review_resumes(interrupted, ask, repo):
    interrupted("killed_reviewing")
    job = ask("run")
    assert (job["state"], results(job)) == ("finished", [("F1", "passed", 1), ("F2", "passed", 1)])
    assert "as a grocer would" in prompt(repo, "review F2")
    assert repo.git("ls-files", "*.txt").split() == ["F1.txt", "F2.txt"]
    assert repo.git("status", "--porcelain") == ""


def test_a_job_killed_in_a_repair_resumes_and_keeps_its_limit(interrupted, ask, repo):
    interrupted("killed_repairing")
    job = ask("run")
    assert (job["state"], job["tries"], results(job)) == ("stopped", 2, [("F1", "passed", 1)])
    assert repo.git("ls-files", "broken") == ""


def test_a_job_killed_while_its_plan_waited_resumes(interrupted, ask):
    interrupted("killed_parked")
    assert ask("accept", "F3", "--yes")["command"] == "grep built F3.txt"
    job = ask("run")
    assert [turn["phase"] for turn in job["turns"]] == ["plan", "code"]
    assert results(job) == [("F1", "passed", 1)]


def test_a_job_killed_at_a_usage_limit_can_be_stopped(interrupted, ask, repo):
    interrupted("killed_limited")
    job = ask("job", "stop")
    assert (job["state"], results(job)) == ("stopped", [("F1", "set_aside", 0)])
    assert repo.git("show", f"{job['work'][0]['aside']}:half.txt") == "half"
    assert repo.git("status", "--porcelain") == ""


def test_a_job_killed_while_its_pull_request_waited_resumes(interrupted, ask, repo, monkeypatch):
    stored = interrupted("killed_in_pull_request")
    branch, variables = stored["branch"], stand_in_for_github(repo)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    repo.git("worktree", "add", "-q", stored["root"], branch)
    repo.git("push", "-q", "origin", branch)
    with model.changing(repo.root.parent / "hub.json") as github:
        address = github.open(branch, "main", "Shop")["url"]
        github.merge("ann")

    job = ask("run")
    assert (job["state"], job["pull_request"], job["tries"]) == ("finished", address, 2)
    assert "merged by ann" in job["reason"] and "too late" not in job["reason"]
    assert job["commands"][0].endswith(f"git branch -D {branch}")
