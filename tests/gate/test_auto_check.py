"""Auto-verify: what it picks up, what it leaves alone, and that it comes to rest."""

import time
from dataclasses import replace
from threading import Event

import pytest

from featledger.gate.auto_check import AutoCheck, set_auto_check
from featledger.gate.listener import Listener
from featledger.gate.verification import verify_unattended
from featledger.model.errors import Refused
from support import feature

CHECK = "grep -q works app.txt"


class Night:
    """Hands snapshots to auto-verify and runs what it asks for, until it asks for no more."""

    def __init__(self, repo, *items):
        self.repo, self.due = repo, []
        self.project = repo.begin(*items)
        set_auto_check(self.project, True)
        self.auto = AutoCheck(self.due.append, quiet=0)

    def settle(self):
        verdicts = []
        for _ in range(10):
            self.auto.consider(self.repo.snapshot())
            if self.auto._timer:
                self.auto._timer.join()
            if not self.due:
                return verdicts
            report = verify_unattended(self.project, self.due.pop(), listener=Listener(), cancel=Event())
            verdicts += [(result.id, result.verdict) for result in report.results]
        raise AssertionError(f"It never came to rest: {verdicts}")

    def proof(self, id="A"):
        return self.repo.snapshot().find(id).proof


def test_a_claim_is_checked_as_it_appears_and_swept_after_each_commit(repo):
    repo.write("app.txt", "works")
    night = Night(repo, feature("A", False, CHECK))
    assert night.settle() == []
    repo.edit("A", passes=True)
    assert (night.settle(), night.proof()) == ([("A", "pass")], "verified")
    repo.write("app.txt", "broken")
    assert (night.settle(), night.proof()) == ([], "stale")
    repo.commit()
    assert (night.settle(), night.proof()) == ([("A", "fail")], "regressed")


def test_a_failure_on_uncommitted_code_is_shown_but_demotes_only_after_the_commit(repo):
    night = Night(repo, feature("A", False, CHECK))
    repo.write("app.txt", "half done")
    repo.edit("A", passes=True)
    assert (night.settle(), repo.item("A")["passes"]) == ([("A", "fail")], True)
    assert repo.snapshot().findings[0].kind == "unconfirmed"
    repo.write("app.txt", "nearly done")
    assert night.settle() == [("A", "fail")]
    repo.commit()
    assert (night.settle(), repo.item("A")["passes"]) == ([("A", "fail")], False)


@pytest.mark.parametrize("where", ["item", "config", "consent", "detached"])
def test_it_runs_nothing_that_a_person_would_not_expect(repo, where):
    night = Night(repo, feature("A", False, "touch ran"))
    repo.edit("A", passes=True)
    if where == "item":
        repo.edit("A", verification="touch ran && test -d .")
    elif where == "config":
        repo.write(".featledger.toml", 'check = "touch ran"')
    elif where == "detached":
        repo.git("checkout", "-q", "--detach")
    else:
        set_auto_check(night.project, False)
    assert (night.settle(), (repo.root / "ran").exists()) == ([], False)


def test_an_inconclusive_run_is_tried_again_but_not_for_ever(repo):
    repo.write("app.txt", "")
    night = Night(repo, feature("A", True, "echo more >> app.txt && test -s app.txt"))
    assert night.settle() == [("A", "inconclusive")] * 3


def test_it_waits_for_a_quiet_tree(repo):
    night = Night(repo, feature("A", True, CHECK))
    night.auto.consider(replace(repo.snapshot(), code_changed=time.monotonic() + 3600))
    night.auto.close()
    night.auto._timer.join()
    assert night.due == []


def test_an_agent_cannot_consent(repo, monkeypatch):
    project = repo.begin(feature("A", True, CHECK))
    monkeypatch.setenv("FEATLEDGER_ITEM", "A")
    with pytest.raises(Refused):
        set_auto_check(project, True)
    assert repo.snapshot().auto_check is None
