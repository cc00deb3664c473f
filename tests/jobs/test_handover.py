"""Commits that still wait on a job's branch when it ends."""

import pytest

from featledger.gate import backlog, transitions
from featledger.jobs import control
from featledger.notes.backlog.reader import read_backlog
from scripted import item

pytestmark = pytest.mark.slow


@pytest.fixture
def waiting(repo, night):
    """Job 1 has built A, and the person's draft of A.txt was in its way."""
    repo.begin(item("A"), item("B"))
    repo.write("A.txt", "draft\n")
    assert night.run(worktree=None, ids=("A",)).undelivered == 1


def told(repo):
    return [finding.message for finding in repo.snapshot().findings if finding.kind == "undelivered"]


@pytest.mark.parametrize("commits", [False, True])
def test_the_next_job_delivers_them_and_builds_nothing_twice(repo, night, waiting, commits):
    assert (told(repo), repo.snapshot().next.id) == (["1 commit of job 1 waits on featledger/job-1"], "B")
    (repo.root / "A.txt").unlink()
    if commits:
        repo.write("mine.txt", "mine\n")
        repo.git("add", "mine.txt")
        repo.git("commit", "-m", "Mine")
    job = night.run(worktree=None)
    assert (night.calls, job.passed, job.undelivered) == (["code A", "code B"], 2, 0)
    assert [subject[:1] for subject in night.subjects] == ["M"] * commits + ["A", "B"]
    assert (night.standings, told(repo)) == ({"A": "verified", "B": "verified"}, [])
    assert night.is_clean and not repo.git("branch", "--list", "featledger/*")


def test_one_whose_item_the_person_has_built_since_is_set_aside_and_not_built_again(repo, night, waiting):
    assert night.run(worktree=None).undelivered == 2
    repo.write("A.txt", "built by me\n")
    repo.edit("A", status="passing")
    repo.commit("Mine")
    job = night.run(worktree=None)
    assert (night.calls, [subject[:1] for subject in night.subjects]) == (["code A", "code B"], ["M", "B"])
    assert repo.git("show", f"{job.work[0].aside}:A.txt") == "built"
    assert (night.standings, told(repo)) == ({"A": "verified", "B": "verified"}, [])


def test_they_wait_on_with_the_next_jobs_while_the_draft_stays(repo, night, waiting):
    night.run(worktree=None)
    assert (night.calls, repo.snapshot().next) == (["code A", "code B"], None)
    assert told(repo) == ["2 commits of job 2 wait on featledger/job-1"]
    assert (repo.root / "A.txt").read_text() == "draft\n"


def test_a_job_that_does_not_deliver_leaves_them_alone(repo, night, waiting):
    assert "Left to job 1: A" in night.run(worktree=True).reason
    assert (night.calls, len(told(repo))) == (["code A", "code B"], 2)


@pytest.mark.parametrize(
    ("git", "offered"),
    [
        (("branch", "-D"), "A"),
        (("merge",), "B"),
        (("merge", "--squash"), "B"),
    ],
)
def test_they_are_told_of_until_they_are_merged_or_deleted(repo, waiting, git, offered):
    assert told(repo) and repo.snapshot().find("A").holder.landed
    (repo.root / "A.txt").unlink()
    repo.git(*git, "featledger/job-1")
    assert (told(repo), repo.snapshot().next.id) == ([], offered)


def test_what_a_worktree_job_built_is_not_built_again_until_its_branch_goes(repo, night):
    repo.begin(item("A"), item("B"))
    first = night.run(worktree=True, ids=("A",))
    assert told(repo) == ["1 commit of job 1 waits on featledger/job-1"]
    assert "Left to job 1: A" in night.run(worktree=None).reason
    assert (night.calls, (repo.root / "A.txt").exists()) == (["code A", "code B"], False)
    repo.git("worktree", "remove", "--force", first.root)
    repo.git("branch", "-D", first.branch)
    assert (told(repo), repo.snapshot().next.id) == ([], "A")


def test_an_item_whose_block_waits_is_not_offered(repo, night):
    repo.begin(item("A"), item("B"))
    repo.write("A.txt", "draft\n")
    night.run("if [ $ID = B ]; then featledger block B --reason Unclear; else build; fi", worktree=None)
    assert repo.snapshot().next is None


@pytest.mark.parametrize(("status", "blocked_anew"), [("not_started", False), (False, False), (False, True)])
def test_the_next_job_sees_an_answer_that_came_after_the_end(repo, night, status, blocked_anew):
    repo.write("BACKLOG.md", "# Backlog\n\n")
    project = repo.begin(item("A", status))
    ask = "echo '- [ ] QUESTION: Which colour?' >> BACKLOG.md; featledger block A --reason Unclear"
    with night.running(ask, worktree=None) as ending:
        control.stop(project, night.wait_until("parked").number)
        ending.result()
    backlog.answer(project, read_backlog(repo.root / "BACKLOG.md").entries[0], "Teal")
    if blocked_anew:
        transitions.unblock(project, "A")
        transitions.block(project, "A", "Not this year")
    night.run(worktree=None)
    assert night.standings == {"A": "blocked" if blocked_anew else "verified"}
    assert blocked_anew or "Teal" in night.prompts[-1]
