"""Git habits that must neither earn green nor raise an alarm."""

import pytest

from featledger.gate.transitions import start
from featledger.gate.verification import verify
from featledger.model.errors import ConfigError
from support import Repo, feature

CHECK = "grep -q works app.txt"


def begin(repo, status=False):
    repo.write("app.txt", "works")
    return repo.begin(feature("A", status, CHECK), feature("B", status, CHECK + " # b"))


def proof(repo, id="A"):
    return repo.snapshot().find(id).proof


def test_a_project_check_does_not_vouch_for_code_that_changed_under_it(repo):
    repo.write("other.txt", "base")
    repo.write(".featledger.toml", "check = 'grep -q base other.txt && echo broken > other.txt'")
    assert verify(begin(repo), "A").results[0].verdict == "check_failed"


def test_a_project_check_may_format_the_code(repo):
    repo.write("other.txt", "untidy")
    repo.write(".featledger.toml", "check = 'echo tidy > other.txt'")
    assert verify(begin(repo), "A").passed


def test_a_pass_on_another_branch_does_not_back_a_hand_flip(repo):
    project = begin(repo)
    repo.git("checkout", "-qb", "work")
    repo.write("new.txt", "")
    verify(project, "A")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.snapshot()
    repo.edit("A", passes=True)
    assert (proof(repo), repo.snapshot().vcr.proven) == ("claimed", 0)


def test_merging_verified_work_is_no_claim(repo):
    project = begin(repo)
    start(project, "A")
    repo.git("checkout", "-qb", "work")
    verify(project, "A")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.write("README", "More")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "work")
    assert (proof(repo), repo.snapshot().gate.open) == ("stale", True)


def test_a_new_branch_keeps_the_marks_but_a_new_worktree_does_not(repo, tmp_path):
    start(begin(repo), "A")
    repo.git("worktree", "add", "-qb", "beside", str(tmp_path / "beside"))
    assert Repo(tmp_path / "beside", init=False).snapshot().gate.open
    repo.git("checkout", "-qb", "work")
    assert repo.snapshot().gate.reason == "A is active"


@pytest.mark.parametrize(("how", "expected"), [("reset", "none"), ("amend", "regressed")])
def test_a_reset_to_a_sibling_is_not_an_amend(repo, how, expected):
    begin(repo)
    repo.git("checkout", "-qb", "other")
    repo.commit("Unrelated")
    repo.git("checkout", "-q", "main")
    repo.edit("A", passes=True)
    repo.commit()
    repo.snapshot()
    if how == "reset":
        repo.git("reset", "-q", "--hard", "other")
    else:
        repo.edit("A", passes=False)
        repo.git("commit", "-qa", "--amend", "--allow-empty", "--no-edit")
    assert proof(repo) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("lib/a.txt", "stale"), ("app/test-results/page.tsx", "stale"), ("test-results/run.json", "verified")],
)
def test_what_counts_as_code(repo, name, expected):
    library = Repo(repo.root / "lib")
    repo.write(name, "one")
    library.commit()
    repo.git("submodule", "add", "-q", "./lib", "lib")
    verify(begin(repo), "A")
    repo.write(name, "two")
    assert proof(repo) == expected


def test_a_project_in_a_folder_that_git_ignores_has_its_own_code(repo):
    repo.write(".gitignore", "projects/")
    inner = Repo(repo.root / "projects" / "p", init=False)
    inner.write("app.txt", "works")
    inner.write_ledger(feature("A", False, CHECK))
    assert verify(inner.open(), "A").passed
    inner.write("app.txt", "broken")
    assert proof(inner) == "stale"


def test_a_bad_ignore_pattern_is_named(repo):
    begin(repo)
    repo.write(".featledger.toml", "ignore = ['!']")
    with pytest.raises(ConfigError, match="ignore"):
        repo.snapshot()


def test_a_branch_made_while_nobody_looked_keeps_a_regression(repo):
    project = begin(repo, True)
    repo.write("app.txt", "broken")
    verify(project, "A")
    repo.commit()
    repo.git("checkout", "-qb", "next")
    repo.commit()
    assert proof(repo) == "regressed"


def test_a_first_visit_to_a_branch_that_is_ahead_raises_no_alarm(repo):
    begin(repo, True)
    repo.git("checkout", "-qb", "ahead")
    repo.edit("A", passes=False)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.snapshot()
    repo.git("checkout", "-q", "ahead")
    assert proof(repo) == "none"


def test_a_squash_does_not_hide_a_removal(repo):
    begin(repo)
    repo.commit()
    repo.commit()
    repo.snapshot()
    repo.git("reset", "--soft", "HEAD~2")
    repo.write_ledger(repo.item("A"))
    repo.commit()
    assert [(review.kind, review.id) for review in repo.snapshot().reviews] == [("removed", "B")]


def test_an_item_that_passed_and_fell_while_nobody_looked_has_regressed(repo):
    begin(repo)
    repo.snapshot()
    for passes in (True, False):
        repo.edit("A", passes=passes)
        repo.commit()
    assert (proof(repo), proof(repo, "B")) == ("regressed", "none")


def test_head_reads_the_same_however_git_keeps_it(repo):
    project = repo.begin(feature("A"))
    commit = repo.git("rev-parse", "HEAD")
    for words, branch in (
        ("checkout -qb a/b", "a/b"),
        ("pack-refs --all", "a/b"),
        ("checkout -q --detach", None),
    ):
        repo.git(*words.split())
        assert (project.head().branch, project.head().commit) == (branch, commit)
    assert project.repository.committed("HEAD", "new.txt") is None
    repo.write("new.txt", "new")
    repo.commit()
    assert project.repository.committed("HEAD", "new.txt") == b"new"
