"""The whole suite after a commit: what counts as newly failing, and what cries no wolf."""

import sys
from threading import Event

import pytest

from featledger.gate.listener import Listener
from featledger.model.alarms import alarms_between
from featledger.proving import whole_suite
from featledger.report.compose import compose_report
from support import feature

TESTS = """import os, pathlib, unittest
import app

class Shop(unittest.TestCase):
    def test_total(self): self.assertEqual(app.TOTAL, 3)
    def test_old(self): self.assertEqual(app.TOTAL, 0)
    def test_machine(self): self.assertFalse(os.path.exists({down!r}))
    def test_flaky(self):
        once = pathlib.Path({once!r})
        if once.exists():
            once.unlink()
            self.fail()
"""


class Shop(Listener):
    def __init__(self, repo, outside):
        self.repo, self.down, self.once, self.runs = repo, outside / "down", outside / "once", 0
        repo.write("app.py", "TOTAL = 3\n")
        repo.write("test_app.py", TESTS.format(down=str(self.down), once=str(self.once)))
        self.project = repo.begin(feature("A", "passing"))
        self.cancel = Event()
        self.follow()

    def started(self, id, command):
        self.runs += 1

    def follow(self):
        """Runs what is due, and returns the findings about the suite and the alarms."""
        before = self.repo.snapshot()
        whole_suite.run_suite(self.project, before, None, listener=self, cancel=self.cancel)
        after = self.repo.snapshot()
        found = [each for each in after.findings if each.kind in ("test_broke", "suite_not_run")]
        return found, [alarm.kind for alarm in alarms_between(before, after)]

    def commit(self, text, name="app.py"):
        self.repo.write(name, text)
        self.repo.commit()
        return self.follow()


@pytest.fixture
def shop(repo, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(whole_suite, "suite_command", lambda _: f"{sys.executable} -m unittest")
    return Shop(repo, tmp_path_factory.mktemp("outside"))


@pytest.mark.slow
def test_a_new_failure_rings_once_and_shows_until_it_is_mended(shop, cli):
    (finding,), alarms = shop.commit("TOTAL = 4\n")
    assert (finding.kind, finding.severity, alarms) == ("test_broke", "error", ["test_broke"])
    assert "test_total began to fail" in finding.message and "4 != 3" in finding.message
    assert "test_total" in cli("status").out
    assert "test_total" in compose_report(shop.project).sections[0].rows[0].text
    assert shop.commit("TOTAL = 5\n") == ([finding], [])
    assert shop.commit("TOTAL = 3\n") == ([], [])
    assert shop.runs == 3 + 1 + 1


def test_old_failures_the_machine_a_flake_and_uncommitted_edits_cry_no_wolf(shop):
    shop.down.touch()
    shop.once.touch()
    shop.repo.write("app.py", "TOTAL = 1 + 2\n")
    shop.repo.commit()
    shop.repo.write("app.py", "TOTAL = 'half done'\n")
    assert shop.follow() == ([], [])


@pytest.mark.slow
def test_a_missing_library_is_only_a_hint_and_hides_no_later_failure(shop):
    (finding,), alarms = shop.commit("import not_installed_anywhere\nTOTAL = 4\n")
    assert (finding.kind, finding.severity, alarms) == ("suite_not_run", "hint", [])
    assert shop.commit("TOTAL = 4\n")[1] == ["test_broke"]


@pytest.mark.slow
def test_code_that_no_longer_loads_is_a_new_failure(shop):
    assert shop.commit("TOTAL = (\n")[1] == ["test_broke"]
    assert shop.commit("TOTAL = 3\n") == ([], [])


@pytest.mark.slow
def test_a_commit_of_the_ledger_runs_nothing_and_a_cancelled_run_is_still_due(shop):
    shop.repo.edit("A", status="failing")
    shop.repo.commit()
    assert (shop.follow(), shop.runs) == (([], []), 0)
    shop.cancel.set()
    assert shop.commit("TOTAL = 4\n") == ([], [])
    shop.cancel.clear()
    assert shop.follow()[1] == ["test_broke"]
