"""`featledger run` with each real client, from its preset."""

from pathlib import Path

import pytest

from clients import endings
from featledger.jobs.control import jobs_of
from featledger.model.jobs import Ending
from featledger.store.activity import activity_path, read_activity
from featledger.store.jobs import feed_file
from support import Repo, feature

WORDS = {"F1": "hello", "F2": "browse", "F3": "goodbye"}


@pytest.fixture
def repo(folder):
    repo = Repo(folder / "shop")
    repo.write_ledger(*(feature(id, command=f"grep -q {word} {word}.txt") for id, word in WORDS.items()))
    repo.commit("Plan")
    return repo


def work(client, id):
    return [
        *client.write(f"{WORDS[id]}.txt", f"{WORDS[id]}\n"),
        *client.shell(f"featledger verify {id}"),
        "Built.",
    ]


@pytest.mark.parametrize(
    ("hooks", "options"),
    [(False, ("--worktree",)), (True, ()), (True, ("--no-worktree",))],
    ids=["bare", "hooks", "here"],
)
def test_three_items_are_finished(client, model, repo, featledger, hooks, options):
    agent = client.name
    if hooks:
        featledger("init", "--agent", client.name, "--yes")
        repo.git("add", "-A")
        repo.git("commit", "--no-verify", "-m", "Set up")
        agent += " --trust --dangerously-bypass-hook-trust" * (client.name == "codex")
    base = repo.git("rev-parse", "HEAD").strip()
    model.script += [step for id in WORDS for step in work(client, id)]
    featledger("run", "--agent-command", agent, *options)

    project = repo.open()
    [job] = jobs_of(project)
    assert [(turn.id, turn.ending) for turn in job.turns] == [(id, Ending.EXITED) for id in WORDS]
    assert [each.result for each in job.work] == ["passed"] * 3
    assert (job.proven, job.activated) == (3, 3)
    assert repo.git("rev-list", "--count", f"{base}..{job.branch if job.setup.worktree else 'HEAD'}") == "3"
    assert not repo.git("status", "--porcelain")
    feed = read_activity(feed_file(project.store, job.number))
    assert [each.text for each in feed if each.kind == "error" and "hook-trust" not in each.text] == []
    assert {"wrote", "ran", "said"} <= {each.kind for each in feed}
    logs = Path(activity_path(project.store.folder, job.root)).parent.glob("*.jsonl")  # one for each tree
    seen = [each for log in logs for each in read_activity(str(log))]
    assert any(each.kind == "briefed" for each in seen) == hooks


def test_a_client_leaves_the_persons_stash_alone(client, model, repo, featledger):
    repo.write("draft.txt", "Mine\n")
    repo.git("stash", "--include-untracked")
    model.script += [*client.shell("git stash pop"), *work(client, "F1")]
    featledger("run", "F1", "--agent", client.name)
    assert repo.git("stash", "list") and "draft.txt" not in repo.git("ls-files")


def test_a_client_that_is_turned_away_stops_the_job_and_blocks_nothing(client, model, repo, featledger):
    model.script.append(endings.KEY)
    featledger("run", "--agent", client.name, code=1)
    [job] = jobs_of(repo.open())
    assert [turn.ending for turn in job.turns] == [Ending.CANNOT_RUN]
    assert repo.json("status")["counts"]["blocked"] == 0


def test_a_client_plans_reviews_and_evaluates_with_the_hooks_on(client, model, repo, featledger):
    repo.write_ledger(feature("F1", command="grep -q hello hello.txt"))
    featledger("init", "--agent", client.name, "--yes")
    repo.git("add", "-A")
    repo.git("commit", "--no-verify", "-m", "Set up")
    model.script += [
        'Nothing is missing.\n```json\n{"plan": "Greet first", "items": []}\n```',
        *work(client, "F1"),
        '{"verdict": "changes", "comments": ["hello.txt: too curt"]}',
        *client.shell("echo there >> hello.txt && featledger verify F1"),
        "Mended.",
        'Better.\n{"verdict": "approve", "comments": []}',
        '{"lessons": ["Greet warmly"]}',
    ]
    agent = client.name + " --trust --dangerously-bypass-hook-trust" * (client.name == "codex")
    featledger("run", "Greet", "--agent-command", agent, "--phases", "plan,review,evaluate")

    [job] = jobs_of(repo.open())
    assert [turn.phase for turn in job.turns] == ["plan", "code", "review", "code", "review", "evaluate"]
    assert repo.git("show", "HEAD:hello.txt").split() == ["hello", "there"]
    told = "\n".join(map(model.told, range(len(model.requests))))
    assert "Greet first" in told and "hello.txt: too curt" in told
    assert [each["text"] for each in repo.json("insight")] == ["Greet warmly"]
