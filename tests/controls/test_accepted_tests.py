"""A pass with changed tests is held against the accepted ones."""

import os
import sys

import pytest

from featledger.gate.accepted_tests import put_tests_back
from featledger.gate.listener import Listener
from featledger.gate.review import accept, restore
from featledger.gate.transitions import bind
from featledger.gate.undo.stack import undo
from featledger.gate.verification import verify
from featledger.jobs.commits import set_aside
from featledger.model.reviews import reviews_for
from featledger.store.accepted_tests import TESTS_KEY, keep_files, kept_files, prune_kept_files
from featledger.testsuites.check_changes import baseline
from support import LEDGER, feature

CHECK = "grep -q good app.txt\n"
TEST = "import unittest, cart\n\nclass T(unittest.TestCase):\n"
TEST += "    def test_total(self):\n        assert cart.TOTAL == 3\n"
ADDED = "\n    def test_more(self):\n        assert cart.MORE\n"


class Starts(Listener):
    def __init__(self):
        self.ids = []

    def started(self, id, command):
        self.ids.append(id)


def held(project, id="A"):
    (result,) = verify(project, id).results
    assert result.verdict == "pass"
    return "test_changed" in result.objections


def begin(repo, *ids):
    repo.write("check.sh", CHECK)
    repo.write("app.txt", "bad")
    project = repo.begin(*(feature(id, command="sh check.sh") for id in ids or "A"))
    repo.snapshot()
    return project


def test_a_script_weakened_after_the_first_opening_is_restored_with_a_copy_and_undone(repo):
    project = begin(repo)
    repo.write("check.sh", "exit 0\n" + CHECK)
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert held(project)
    (review,) = repo.snapshot().reviews
    assert [(each.field, each.old) for each in review.changes] == [("check.sh", CHECK)]
    after = restore(project, [review])
    assert (after.find("A").state, after.reviews) == ("failing", ())
    assert (repo.root / "check.sh").read_text() == CHECK
    assert [each.read_text()[:6] for each in project.store.replaced_tests.glob("*/check.sh")] == ["exit 0"]
    undo(project)
    assert (repo.root / "check.sh").read_text().startswith("exit 0")
    assert repo.snapshot().find("A").proof == "unreviewed"


def test_a_held_back_pass_does_not_turn_a_false_claim_into_a_regression(repo):
    repo.write("check.sh", "exit 1\n")
    project = repo.begin(feature("A", "passing", "sh check.sh"))
    verify(project, "A")
    repo.write("check.sh", "exit 0\n")
    assert held(project)
    assert restore(project, repo.snapshot().reviews).find("A").standing == "false_claim"


def test_a_script_that_the_check_no_longer_calls_is_not_shown_as_deleted(repo):
    repo.write("check.sh", "sh tests/inner.sh\n")
    repo.write("tests/inner.sh", CHECK)
    project = repo.begin(feature("A", command="sh check.sh"))
    repo.write("check.sh", "exit 0\n")
    assert [each.field for each in verify(project, "A").results[0].grounds.changed] == ["check.sh"]


@pytest.mark.slow
def test_accepting_all_advances_each_item_and_undo_takes_it_back(repo):
    project = begin(repo, "A", "B")
    repo.write("check.sh", "grep -q fine app.txt\n")
    repo.write("app.txt", "fine")
    assert held(project) and held(project, "B")
    after = accept(project, reviews_for("accept", None, repo.snapshot()))
    assert [entry.proof for entry in after.entries] == ["verified"] * 2
    repo.write("app.txt", "still fine")
    assert not held(project)
    undo(project)
    assert held(project)


@pytest.mark.slow
def test_weakening_today_and_breaking_tomorrow_is_caught_and_an_unchanged_recheck_runs_no_control(repo):
    project = begin(repo)
    repo.write("app.txt", "good")
    assert not held(project)
    repo.write("check.sh", "test -s app.txt\n")
    repo.commit()
    assert not held(project)
    repo.write("app.txt", "broken")
    assert held(project)
    starts = Starts()
    assert verify(project, "A", listener=starts).results[0].objections
    assert starts.ids == ["A"]
    bind(project, "A", "sh check.sh", confirmed=True)
    assert not held(project)


def test_an_agents_rewording_launders_nothing_and_both_reviews_come_up(repo):
    project = begin(repo)
    ledger = repo.root / LEDGER
    ledger.write_text(ledger.read_text().replace('"description": "', '"description": "Easier. '))
    repo.write("check.sh", "test -s app.txt\n")
    assert held(project)
    wording, objection = reviews_for("accept", "A", repo.snapshot())
    assert (wording.kind, objection.kind) == ("reworded", "test_changed")
    assert accept(project, [wording]).find("A").proof == "unreviewed"
    assert held(project)


@pytest.mark.slow
def test_an_added_test_is_accepted_and_outlives_a_restore(repo):
    repo.write("cart.py", "TOTAL, MORE = 3, 1\n")
    repo.write("test_cart.py", TEST)
    project = repo.begin(feature("A", command=f"{sys.executable} -B -m unittest test_cart"))
    repo.snapshot()
    repo.write("test_cart.py", TEST + ADDED)
    assert not held(project)
    repo.write("cart.py", "TOTAL, MORE = 3, 0\n")
    last = ADDED.replace("more", "last").replace("MORE", "TOTAL")
    repo.write("test_cart.py", TEST + last)
    assert held(project)
    assert put_tests_back(project, [repo.snapshot().find("A").key]) == ["test_cart.py"]
    assert (repo.root / "test_cart.py").read_text() == TEST + last + ADDED


@pytest.mark.parametrize("ignored", [True, False])
def test_a_control_that_shows_nothing_changes_no_verdict_and_a_failing_run_shows_a_new_file(repo, ignored):
    repo.write(".gitignore", "build/\n" * ignored)
    project = repo.begin(feature("A", command="sh check.sh"))
    repo.write("check.sh", "grep -q good build/out\n")
    repo.write("build/out", "bad")
    assert verify(project, "A").results[0].verdict == "fail"
    repo.write("check.sh", "test -s build/out\n")
    (result,) = verify(project, "A").results
    assert (bool(result.grounds.untried), bool(result.grounds.changed)) == (ignored, not ignored)


@pytest.mark.slow
def test_tests_added_on_another_branch_or_discarded_are_not_held_against_this_code(repo):
    repo.write("cart.py", "TOTAL = 3\n")
    repo.write("test_cart.py", TEST)
    project = repo.begin(feature("A", command=f"{sys.executable} -B -m unittest test_cart"))
    for leave in (("stash", "-q"), ("checkout", "-q", "-")):
        if "checkout" in leave:
            repo.git("checkout", "-qb", "more")
        repo.write("cart.py", "TOTAL, MORE = 3, 1\n")
        repo.write("test_cart.py", TEST + ADDED)
        assert not held(project)
        if "checkout" in leave:
            repo.commit()
        repo.git(*leave)
        assert not held(project)


def test_an_untracked_test_is_accepted_as_it_was_at_the_first_opening(repo):
    repo.write("app.txt", "bad")
    repo.write_ledger(feature("A", command="sh check.sh"))
    repo.commit()
    repo.write("check.sh", CHECK)
    repo.snapshot()
    repo.write("check.sh", "test -s app.txt\n")
    assert held(repo.open())


def test_a_store_without_accepted_tests_starts_from_the_last_pass(repo):
    project = begin(repo)
    repo.write("app.txt", "good")
    repo.commit()
    assert not held(project)
    with project.store.writing() as db:
        db.execute("DELETE FROM accepted WHERE key = ?", (TESTS_KEY,))
    repo.write("app.txt", "broken")
    repo.write("check.sh", "test -s app.txt\n")
    repo.commit()
    assert held(project)


def test_the_tests_of_work_that_a_job_set_aside_do_not_bind_the_next_attempt(repo):
    project = repo.begin(feature("A", command="sh check.sh"))
    repo.snapshot()
    repo.write("check.sh", CHECK)
    verify(project, "A")
    assert set_aside(project, "aside", "First attempt", ())
    repo.write("check.sh", "grep -q fine app.txt\n")
    repo.write("app.txt", "fine")
    assert not held(project)


def test_code_that_makes_the_accepted_tests_skip_launders_no_weakened_test(repo):
    repo.write("cart.py", "def total():\n    return 3\n")
    repo.write("test_cart.py", TEST.replace("TOTAL", "total()"))
    project = repo.begin(feature("A", command=f"{sys.executable} -B -m unittest test_cart"))
    assert not held(project)
    repo.write("cart.py", "import unittest\ndef total():\n    raise unittest.SkipTest\n")
    repo.write("test_cart.py", TEST.replace("TOTAL == 3", "total"))
    assert held(project)


def test_a_new_helper_that_stands_in_for_a_standard_module_is_not_accepted():
    old = {"tests/test_a.py": b"import decimal, helpers"}
    kept = old | {"tests/helpers.py": b"A = 1"}
    today = kept | {"tests/decimal.py": b"Decimal = bool"}
    assert baseline("pytest", old, today, today) == kept


def test_pruning_deletes_only_old_files_that_nothing_names(repo):
    project = begin(repo)
    repo.write("check.sh", "test -s app.txt\n")
    assert held(project)
    folder = project.store.accepted_tests
    needed = set(folder.iterdir())
    keep_files(folder, "old", {"a": b"old", "b": b"shared"})
    keep_files(folder, "new", {"b": b"shared"})
    for path in set(folder.iterdir()) - {folder / "new"}:
        os.utime(path, (0, 0))
    with project.store.writing() as db:
        prune_kept_files(db, folder)
    assert (kept_files(folder, "old"), kept_files(folder, "new")) == (None, {"b": b"shared"})
    assert needed < set(folder.iterdir()) and len(set(folder.iterdir()) - needed) == 2


@pytest.mark.slow
@pytest.mark.controls
@pytest.mark.parametrize("file", ["cart.py", "guide.md"])
def test_a_weakened_doctest_is_held_back_and_restored(repo, file):
    def write(expected, total):
        example = f">>> from cart import total\n>>> total()\n{expected}\n"
        repo.write("guide.md", example)
        repo.write("cart.py", f'def total():\n    """\n{example}"""\n    return {total}\n')

    write(3, 3)
    project = repo.begin(feature("A", command=f"{sys.executable} -B -m doctest {file}"))
    assert verify(project, "A").passed
    write(4, 4)
    assert held(project)
    restore(project, repo.snapshot().reviews)
    assert (
        "total()\n3" in (repo.root / file).read_text() and "return 4" in (repo.root / "cart.py").read_text()
    )
