"""A test that was weakened earlier in history is caught by a new store and by `audit --rerun`."""

import shutil
import sys

import pytest

from featledger.gate.verification import verify
from support import feature

TEST = "import unittest, cart\n\nclass T(unittest.TestCase):\n"
TEST += "    def test_total(self):\n        assert cart.{}\n"


def changed_long_ago(repo, code="TOTAL = 44\n", asserted="TOTAL"):
    repo.write(".gitignore", "__pycache__/\n")
    repo.write("cart.py", "TOTAL = 3\n")
    repo.write("test_cart.py", TEST.format("TOTAL == 3"))
    repo.write_ledger(feature("A", "passing", f"{sys.executable} -m unittest test_cart"))
    repo.commit("Pass A")
    repo.write("cart.py", code)
    repo.write("test_cart.py", TEST.format(asserted))
    repo.commit("Tidy up")
    return repo.open()


def objections(project):
    (result,) = verify(project, "A").results
    assert result.verdict == "pass"
    return list(result.objections)


def audited(repo, cli, branch):
    repo.git("checkout", "-qb", branch)
    repo.write(f"{branch}.txt", "")
    repo.commit()
    return cli("audit", "--rerun", "--base", "HEAD~1")


def test_a_new_store_holds_it_back_until_an_approval_is_committed(repo, cli):
    project = changed_long_ago(repo)
    assert objections(project) == objections(project) == ["test_changed"]
    assert cli("accept", "A", "--yes").code == 0
    repo.commit("Approve")
    shutil.rmtree(project.store.folder)
    assert objections(repo.open()) == []


@pytest.mark.slow
def test_a_renaming_objects_to_nothing(repo, cli):
    assert objections(changed_long_ago(repo, "AMOUNT = 3\n", "AMOUNT == 3")) == []
    assert audited(repo, cli, "next").code == 0


@pytest.mark.slow
def test_audit_fails_a_later_branch_until_a_person_approves(repo, cli):
    changed_long_ago(repo)
    done = audited(repo, cli, "next")
    assert done.code == 1 and "test_cart.py changed" in " ".join(done.out.split())
    assert cli("accept", "A", "--yes").code == 0
    repo.commit("Approve")
    assert cli("audit", "--rerun", "--base", "HEAD~2").code == 0
    assert audited(repo, cli, "later").code == 0
