"""Before a commit."""

import shutil

import pytest

from featledger.agents.hooks.pre_commit import refuse_commit
from featledger.gate.review import accept
from featledger.gate.transitions import bind
from featledger.gate.verification import verify
from support import LEDGER, feature

A, B, C = feature("A", command="test -d .git"), feature("B"), feature("C", "passing", "test -d .git")


def refusal(repo):
    repo.git("add", "-A")
    return refuse_commit(repo.open())


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ((A, C), "B is removed"),
        ((A, B | {"status": "deprecated"}, C), "B is deprecated"),
        ((A, B, C | {"description": "Less"}), "C passes with a new wording"),
        (tuple(map(feature, "XYZ")), "`featledger accept list`"),
    ],
)
def test_an_outside_edit_commits_only_once_a_person_accepts_it(repo, items, expected):
    project = repo.begin(A, B, C)
    repo.write_ledger(*items)
    assert expected in refusal(repo)
    accept(project, repo.snapshot().reviews)
    assert refusal(repo) is None


def test_a_flip_commits_only_after_a_pass(repo):
    project = repo.begin(A, B, C)
    repo.write_ledger(A | {"status": "passing"}, B | {"status": "passing"}, C)
    reason = refusal(repo)
    assert "`featledger verify A`" in reason
    assert "- B" not in reason  # it has no command
    verify(project, "A")
    repo.write("more.py", "")
    assert refusal(repo) is None


def test_binding_a_first_command_and_verifying_is_honest_work(repo):
    project = repo.begin(A, B, C)
    bind(project, "B", "test -d .git", confirmed=False)
    verify(project, "B")
    assert refusal(repo) is None


def test_a_first_description_beside_a_title_is_no_rewording(repo):
    titled = {"id": "D", "title": "Log in", "status": "passing"}
    repo.begin(A, titled)
    repo.write_ledger(A, titled | {"description": "A user logs in with a password"})
    assert refusal(repo) is None
    repo.write_ledger(A, titled | {"title": "Log in somehow"})
    assert "D passes with a new wording" in refusal(repo)


def test_it_judges_the_index_that_git_names_and_not_the_file(repo, monkeypatch):
    project = repo.begin(A, B, C)
    shutil.copy(repo.root / ".git/index", repo.root / ".git/next-index")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")
    repo.write_ledger(A | {"status": "passing"}, C)
    repo.git("add", LEDGER)
    repo.write_ledger(A, B, C)
    reason = refuse_commit(project)
    assert "A is marked passing" in reason
    assert "B is in the file" in reason
    repo.write(LEDGER, "{")
    assert "Mend it" in refusal(repo)
    repo.git("rm", "-qf", "--cached", LEDGER)
    assert "removes the ledger" in refuse_commit(project)
    monkeypatch.delenv("GIT_INDEX_FILE")
    assert refuse_commit(project) is None


def test_a_first_commit_may_hold_passing_items(repo):
    repo.write_ledger(A, B, C)
    assert refusal(repo) is None


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_merge_brings_its_own_passes_and_removals(repo, how):
    repo.begin(A, B, C)
    repo.git("switch", "-qc", "theirs")
    repo.write_ledger(A | {"status": "passing"}, C)
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", how, "theirs")
    assert refusal(repo) is None
