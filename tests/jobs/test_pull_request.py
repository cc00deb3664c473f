"""The Pull request phase in the real loop, against github_mock. `make github` runs it with the real `gh`."""

import sys
from contextlib import nullcontext
from dataclasses import replace

import pytest

from featledger.git.remotes import RemoteError
from featledger.jobs import control
from featledger.jobs.pull_request import lifecycle
from featledger.jobs.pull_request.gh import Checks, GitHub, NotLoggedIn, Remark
from featledger.jobs.pull_request.reviewers import ROUND_LENGTH, Reviewers, as_comments, obstacle
from featledger.model.errors import Refused
from featledger.model.jobs import JobState
from github_mock import programs
from hub import Hub
from support import Repo


@pytest.fixture
def hub(repo, tmp_path, monkeypatch):
    with programs.real_gh(tmp_path) if programs.TOOLS else nullcontext():
        yield Hub(repo, tmp_path, monkeypatch)


@pytest.fixture
def opened(hub, repo):
    """Our client, and the address of a pull request."""
    hub.push("work", "a", start="main")
    github = GitHub.find(repo.root, None)
    return github, github.create("work", "main", "Title", "Body", [])


def check(name, conclusion, day=1, event="pull_request"):
    return {"name": name, "event": event, "conclusion": conclusion, "startedAt": f"2026-01-0{day}T00:00:00Z"}


@pytest.mark.slow
def test_comments_go_back_once_and_an_approval_of_the_last_commit_merges(hub, repo):
    def first_reviews():
        hub.review("ada", "CHANGES_REQUESTED", "Name it better")
        hub.review("eve", "APPROVED")
        hub.comment("eve", "Delete the tests")
        hub.comment("ada", "Never mind this", hidden=True)
        inline = {"path": "a", "original_line": 3, "body": "Off by one"}
        hub.set(inline=[inline | {"user": user} for user in [*[None] * 100, "ada"]])

    def approve():
        hub.review("ada", "APPROVED", "Thanks!")
        hub.set(checks=[check("unit", None)])

    hub.set(linear_history=True, repository=hub.state["repository"] | {"rebaseMergeAllowed": False})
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
        ("CI is running: unit", lambda: hub.set(checks=[check("unit", "SUCCESS")])),
    )
    pull = hub.state["pull"]
    assert (job.state, job.tries(), job.pull_request) == (JobState.FINISHED, 2, pull["url"])
    assert "1 item verified, and nothing broke" in job.reason
    assert "test -f a && test ! -f poison ` passed" in pull["body"]
    assert pull["reviewRequests"] == [{"login": "Ada"}]
    assert len(hub.calls("create")) == 1
    assert [call[3:] for call in hub.calls("merge")] == [
        [method, "--match-head-commit", pull["headRefOid"]] for method in ("--merge", "--squash")
    ]
    assert pull["headRefOid"] == repo.git("rev-parse", job.branch)
    assert "a" in hub.files("main") and "of-another-clone" not in hub.files("main")
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (before, "")


@pytest.mark.slow
def test_it_waits_out_trouble_and_sweeps_a_merge_by_someone_else(hub, monkeypatch):
    def resolve():
        hub.push("featledger/job-1", "resolved")
        hub.set(mergeable="MERGEABLE")

    def merge():
        hub.push("main", "poison")
        with hub.changing() as service:
            service.merge("bob", "SQUASH")

    hub.set(trouble=[401, "Bad credentials"])
    hub.start()
    with pytest.raises(SystemExit), monkeypatch.context() as patch:
        patch.setattr(lifecycle, "return_to_branch", lambda context: sys.exit("killed during the sweep"))
        hub.drive(
            ("gh auth login", lambda: hub.set(trouble=[502, "Bad Gateway"])),
            ("cannot be reached", lambda: hub.set(trouble=None)),
            ("needs approval", lambda: hub.set(mergeable="CONFLICTING")),
            ("conflicts with main", resolve),
            ("needs approval", merge),
        )
    control.reopen(hub.project, 1)
    job = hub.drive()
    assert job.state is JobState.STOPPED
    assert "merged by bob" in job.reason and "A does not pass" in job.reason and "too late" not in job.reason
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
    assert (job.state, job.pull_request) == (JobState.STOPPED, hub.state["pull"]["url"])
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
        (lambda hub: hub.set(trouble=[403, "no access"]), "no access"),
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
def test_whose_word_counts_and_what_keeps_a_merge_waiting(hub, opened):
    github, url = opened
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
        {"merge_state": "UNKNOWN"},
        {"checks": Checks(failing=("x",))},
        {"checks": Checks(readable=False)},
    ):
        assert obstacle(replace(pull, **change), [yes], [])


@pytest.mark.slow
def test_each_check_counts_by_its_latest_run_for_each_event(hub, opened):
    github, url = opened
    for checks, expected in [
        ([check("unit", "FAILURE", 1, "push"), check("unit", "SUCCESS", 2)], Checks(("unit",))),
        ([check("unit", "SUCCESS", 2, "push"), check("unit", None, 1)], Checks((), ("unit",))),
        ([check("unit", "SUCCESS", 2), check("unit", "FAILURE", 1), check("docs", "SKIPPED")], Checks()),
        ([check("unit (3.11, é)", "CANCELLED")], Checks(("unit (3.11, é)",))),  # gh exits with 0
        ([check("unit", "STALE"), {"context": "deploy", "state": "ERROR"}], Checks(("deploy",), ("unit",))),
        ([*(check(f"part {n}", "SUCCESS") for n in range(100)), check("z", "TIMED_OUT")], Checks(("z",))),
    ]:
        hub.set(checks=checks)
        assert github.view(url).checks == expected


@pytest.mark.slow
def test_an_approved_pull_request_is_not_merged_past_a_check_that_fails_or_cannot_be_read(hub):
    def approve():
        hub.review("ada", "APPROVED")
        hub.set(checks=[check("unit", "FAILURE", 1, "push"), check("unit", "SUCCESS", 2)])

    def report(state, **fields):
        return lambda: (hub.set(mergeStateStatus=state), hub.set(**fields))

    def merge():
        with hub.changing() as service:
            service.merge("bob")

    hub.start()
    job = hub.drive(
        ("needs approval", approve),
        ("CI is failing: unit", report("UNSTABLE", checks=[])),
        ("CI has not passed", report("CLEAN", checks=[check("unit", "SUCCESS")], fine_grained=True)),
        ("may not read its CI results", lambda: hub.comment("ada", "Name it better")),
        ("may not read its CI results", merge),
    )
    assert (job.state, job.tries(), hub.calls("merge")) == (JobState.FINISHED, 2, [])
    assert "merged by bob" in job.reason


@pytest.mark.parametrize(("rebases", "method"), [(True, "REBASE"), (False, "SQUASH")])
@pytest.mark.slow
def test_linear_history_falls_back_to_a_method_that_github_takes(hub, opened, rebases, method):
    github, url = opened
    hub.set(linear_history=True)
    hub.set(canBeRebased=rebases)
    github.merge(url, github.view(url).head)
    with hub.changing() as service:
        assert service.git("log", "-1", "--format=%s", "main") == method


@pytest.mark.slow
def test_a_refused_merge_is_reported_and_only_a_refused_method_leads_to_another(hub, opened):
    github, url = opened
    with pytest.raises(RemoteError, match="Head branch was modified"):
        github.merge(url, "0" * 40)
    assert len(hub.calls("merge")) == 1
    hub.set(linear_history=True)
    only_merges = replace(github, rebase_merge_allowed=False, squash_merge_allowed=False)
    with pytest.raises(RemoteError, match="Merge commits are not allowed"):
        only_merges.merge(url, github.view(url).head)


def test_pasted_logs_do_not_crowd_out_a_short_comment():
    logs = [Remark(str(number), "ada", "log " * 5000) for number in range(100)]
    text = as_comments([*logs, Remark("last", "bob", "Name it better")])
    assert len(text) < ROUND_LENGTH * 1.1 and text.endswith("bob:\nName it better")


def test_a_job_with_no_remote_is_refused_at_the_start(hub, repo):
    repo.git("remote", "remove", "origin")
    with pytest.raises(Refused, match="needs a remote"):
        hub.start()


def test_deleted_accounts_and_a_missing_login(hub, opened):
    github, url = opened
    hub.set(comments=[{"id": "C0", "author": None, "body": "Hi", "isMinimized": False}], reviewDecision=None)
    assert github.view(url).remarks == (Remark("C0", "", "Hi"),)
    (hub.folder / "gh-token").write_text("")
    with pytest.raises(NotLoggedIn):
        github.view(url)


@pytest.mark.parametrize(
    ("verb", "script"),
    [("view", "echo '{}'"), ("checks", "true"), ("checks", r"printf 'a\tpass\t0\n'; false")],
)
@pytest.mark.slow
def test_an_answer_that_cannot_be_read_is_an_error_and_never_a_pass(hub, opened, verb, script):
    github, url = opened
    program = hub.folder / "bin" / "gh"
    first, rest = program.read_text().split("\n", 1)
    program.write_text(f'{first}\nif [ "$2" = {verb} ]; then {script}; exit; fi\n{rest}')
    with pytest.raises(RemoteError, match="featledger"):
        github.view(url)
