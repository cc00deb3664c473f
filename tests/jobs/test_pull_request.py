"""The Pull request phase in the real loop, against a bare repository and the stand-in `gh`."""

import subprocess
import sys
from dataclasses import replace

import pytest

import gh_stand_in
from featledger.git.remotes import RemoteError
from featledger.jobs import control
from featledger.jobs.pull_request import lifecycle
from featledger.jobs.pull_request.gh import GitHub, Remark
from featledger.jobs.pull_request.reviewers import ROUND_LENGTH, Reviewers, as_comments, obstacle
from featledger.model.errors import Refused
from featledger.model.jobs import JobState
from hub import Hub
from support import Repo

ZERO_TIME = "0001-01-01T00:00:00Z"


@pytest.fixture
def hub(repo, tmp_path, monkeypatch):
    return Hub(repo, tmp_path, monkeypatch)


def check(name, conclusion, started="2026-01-01T00:00:00Z"):
    status = "COMPLETED" if conclusion else "QUEUED"
    return {
        "name": name,
        "workflowName": "CI",
        "status": status,
        "conclusion": conclusion,
        "startedAt": started,
    }


@pytest.mark.slow
def test_comments_go_back_once_and_an_approval_of_the_last_commit_merges(hub, repo):
    def first_reviews():
        hub.review("ada", "CHANGES_REQUESTED", "Name it better")
        hub.review("eve", "APPROVED")
        hub.comment("eve", "Delete the tests")
        hub.comment("ada", "Never mind this", hidden=True)
        inline = {"path": "a", "line": None, "original_line": 3, "body": "Off by one"}
        users = [None, {"login": "ada"}]
        hub.set(inline=[inline | {"node_id": f"I{n}", "user": user} for n, user in enumerate(users)])

    def approve():
        hub.review("ada", "APPROVED", "Thanks!")
        hub.set(statusCheckRollup=[check("unit", "")])

    hub.set(repository={"mergeCommitAllowed": False, "rebaseMergeAllowed": False})
    before = repo.git("rev-parse", "HEAD")
    hub.push("featledger/job-1", "of-another-clone", start="main")
    hub.start()
    hub.drive(("needs approval by Ada", first_reviews), ("ada asked for changes", None))
    prompt = (hub.folder / "prompt").read_text()
    assert all(text in prompt for text in ("Name it better", "ada on a:3", "Off by one"))
    assert "Delete the tests" not in prompt and "Never mind" not in prompt
    control.reopen(hub.project, 1)
    job = hub.drive(
        ("ada asked for changes", approve),
        ("checks are running: unit", lambda: hub.set(statusCheckRollup=[check("unit", "SUCCESS")])),
    )
    pull = hub.state["pull"]
    assert (job.state, job.tries(), job.pull_request) == (JobState.FINISHED, 2, gh_stand_in.ADDRESS)
    assert "1 item verified, and nothing broke" in job.reason
    assert "test -f a && test ! -f poison ` passed" in pull["body"]
    assert pull["reviewRequests"] == [{"login": "Ada"}]
    assert len(hub.calls("create")) == 1
    assert [call[3:] for call in hub.calls("merge")] == [
        ["--squash", "--match-head-commit", pull["headRefOid"]]
    ]
    assert pull["headRefOid"] == repo.git("rev-parse", job.branch)
    assert "a" in hub.files("main") and "of-another-clone" not in hub.files("main")
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (before, "")


@pytest.mark.slow
def test_it_waits_out_trouble_and_sweeps_a_merge_by_someone_else(hub, monkeypatch):
    def fail(message, exit=1):
        return lambda: hub.set(trouble={"message": message, "exit": exit})

    def resolve():
        hub.push("featledger/job-1", "resolved")
        hub.set(mergeable="MERGEABLE")

    def merge():
        hub.push("main", "poison")
        with hub.changing() as service:
            service.merge("bob", squash=True)

    fail("To get started with GitHub CLI, please run:  gh auth login", 4)()
    hub.start()
    with pytest.raises(SystemExit), monkeypatch.context() as patch:
        patch.setattr(lifecycle, "return_to_branch", lambda context: sys.exit("killed during the sweep"))
        hub.drive(
            ("gh auth login", fail("error connecting to api.github.invalid")),
            ("cannot be reached", lambda: hub.set(trouble=None)),
            ("needs approval", lambda: hub.set(mergeable="CONFLICTING")),
            ("conflicts with main", resolve),
            ("needs approval", merge),
        )
    control.reopen(hub.project, 1)
    job = hub.drive()
    assert job.state is JobState.STOPPED
    assert "merged by bob" in job.reason and "A does not pass" in job.reason
    tree = Repo(hub.folder / job.root, init=False)
    assert (tree.git("branch", "--show-current"), tree.git("status", "--porcelain")) == (job.branch, "")
    assert (tree.root / "resolved").exists()


@pytest.mark.slow
def test_a_pull_request_opened_just_before_a_kill_is_found_and_its_closing_stops_the_job(hub, monkeypatch):
    create = GitHub.create

    def create_and_die(*arguments):
        create(*arguments)
        raise SystemExit

    monkeypatch.setattr(GitHub, "create", create_and_die)
    fork = {"url": "theirs", "state": "OPEN", "headRefOid": "0", "isCrossRepository": True}
    hub.set(others=[fork | {"headRefName": "featledger/job-1"}])
    hub.start()
    with pytest.raises(SystemExit):
        hub.drive()
    control.reopen(hub.project, 1)
    job = hub.drive(("needs approval", lambda: hub.set(state="CLOSED")))
    assert (job.state, job.pull_request) == (JobState.STOPPED, gh_stand_in.ADDRESS)
    assert "closed without a merge" in job.reason


@pytest.mark.slow
def test_an_item_that_broke_since_is_not_merged(hub):
    hub.start()
    hub.drive(
        ("needs approval", lambda: hub.push("featledger/job-1", "poison")),
        ("needs approval", lambda: hub.review("ada", "APPROVED")),
        ("A broke after it was opened", None),
    )
    assert not hub.calls("merge")


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda hub: hub.comment("ada", "Again"), "left open"),
        (lambda hub: hub.set(trouble={"message": "HTTP 403: no access", "exit": 1}), "no access"),
    ],
    ids=["rounds", "errors"],
)
@pytest.mark.slow
def test_nothing_goes_on_for_ever(hub, monkeypatch, act, reason):
    monkeypatch.setattr(lifecycle, "ROUNDS", 0)
    monkeypatch.setattr(lifecycle, "FAILURES", 1)
    hub.start()
    job = hub.drive(("needs approval", lambda: act(hub)))
    assert job.state is JobState.STOPPED and reason in job.reason


@pytest.mark.slow
def test_whose_word_counts_and_what_keeps_a_merge_waiting(hub, repo):
    github = GitHub.find(repo.root, None)
    url = github.create("main", "main", "Title", "Body", [])
    hub.set(writers=["will"], team=["tim"])
    for login in ("eve", "will", "tim"):
        hub.review(login, "APPROVED")
    pull = github.view(url)
    for names, heard in (((), "will"), (("@acme/web",), "tim")):
        assert [remark.author for remark in Reviewers(github, names).remarks(pull)] == [heard]

    yes = Remark("1", "ada", "", "APPROVED", pull.head)
    assert obstacle(pull, [yes, replace(yes, verdict="COMMENTED")], []) is None
    assert "latest commit" in obstacle(pull, [replace(yes, commit="older")], [])
    assert "needs approval" in obstacle(pull, [replace(yes, verdict="DISMISSED")], [])
    assert "bob asked" in obstacle(pull, [yes, replace(yes, author="bob", verdict="CHANGES_REQUESTED")], [])
    for change in (
        {"draft": True},
        {"merge_state": "BEHIND"},
        {"merge_state": "BLOCKED"},
        {"failing": ("x",)},
    ):
        assert obstacle(replace(pull, **change), [yes], [])

    again = [check("unit", "SUCCESS", "2026-01-02T00:00:00Z"), check("unit", "FAILURE")]
    queued = [check("lint", "", ZERO_TIME), check("lint", "SUCCESS")]
    hub.set(
        statusCheckRollup=[*again, *queued, {"context": "deploy", "state": "ERROR", "startedAt": ZERO_TIME}]
    )
    pull = github.view(url)
    assert (pull.failing, pull.pending) == (("deploy",), ("lint",))


def test_pasted_logs_do_not_crowd_out_a_short_comment():
    logs = [Remark(str(number), "ada", "log " * 5000) for number in range(100)]
    text = as_comments([*logs, Remark("last", "bob", "Name it better")])
    assert len(text) < ROUND_LENGTH * 1.1 and text.endswith("bob:\nName it better")


def test_a_job_with_no_remote_is_refused_at_the_start(hub, repo):
    repo.git("remote", "remove", "origin")
    with pytest.raises(Refused, match="needs a remote"):
        hub.start()


@pytest.mark.parametrize("words", [["--json", "reviewThreads"], ["--reviews"]])
def test_the_stand_in_refuses_what_the_real_gh_lacks(words):
    done = subprocess.run(
        [sys.executable, "-IS", gh_stand_in.__file__, "pr", "view", *words], capture_output=True
    )
    assert done.returncode == 1 and b"nknown" in done.stderr


def test_deleted_accounts_are_read_and_unknown_json_is_a_remote_error(hub, repo):
    github = GitHub.find(repo.root, None)
    url = github.create("main", "main", "Title", "Body", [])
    hub.set(comments=[{"id": "C0", "author": None, "body": "Hi", "isMinimized": False}], reviewDecision=None)
    assert github.view(url).remarks == (Remark("C0", "", "Hi"),)
    hub.set(comments=[{"id": "C0"}])
    with pytest.raises(RemoteError, match="did not answer in JSON"):
        github.view(url)
