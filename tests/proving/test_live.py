"""A live session proves claims as they appear, and only with consent."""

from contextlib import closing
from queue import SimpleQueue
from threading import Event

import pytest

from featledger.gate.auto_check import set_auto_check
from featledger.gate.queue import VerifyQueue
from featledger.model.arrivals import Arrivals
from featledger.proving.unattended import AutoTests
from featledger.views.session import LiveSession, Loaded
from support import feature

TEST = "import {0}\n\ndef test_{0}():\n    assert {0}.{0}() == 1\n"


def build(repo, id, name):
    repo.write(f"{name}.py", f"def {name}():\n    return 1\n")
    repo.edit(id, status="passing")


@pytest.mark.controls
@pytest.mark.slow
def test_claims_are_proved_with_no_key_though_a_test_comes_late(repo):
    repo.write(".gitignore", "__pycache__\n.pytest_cache\n")
    repo.write("test_start.py", "def test_start():\n    assert True\n")
    project = repo.begin(
        feature("OLD", "passing"),
        feature("A", description="A user gets a refund"),
        feature("B", description="A user prints an invoice"),
    )
    set_auto_check(project, True, tests=True)
    events = SimpleQueue()

    def wait_for(**outcomes):
        while {each.id: each.outcome for each in session.proving.items if each.settled} != outcomes:
            if isinstance(event := events.get(timeout=60), Loaded):
                session.consider(event.snapshot)

    with closing(LiveSession(project, events.put)) as session:
        session.painted.set()
        session.watch()
        # A claim that the first reading already holds is an old one.
        session.consider(events.get(timeout=60).snapshot)
        build(repo, "A", "refund")
        repo.commit()
        wait_for(A="no_test")
        repo.write("test_refund.py", TEST.format("refund"))
        repo.commit()
        build(repo, "B", "invoice")
        repo.write("test_invoice.py", TEST.format("invoice"))
        repo.commit()
        wait_for(A="proven", B="proven")
    assert {entry.proof for entry in repo.snapshot().entries} == {"claimed"}


class Labels(list):
    def add_task(self, label, work, unattended):
        self.append(label)


@pytest.mark.parametrize(("tests", "queued"), [(None, []), (False, []), (True, ["new claims", "test suite"])])
def test_the_narrower_consent_runs_none_of_the_projects_tests(repo, tests, queued):
    project, queue = repo.begin(feature("A")), Labels()
    set_auto_check(project, True, tests=tests)
    repo.edit("A", status="passing")
    auto = AutoTests(project, Arrivals(), queue, print, print)
    for _ in range(2):
        auto.consider(repo.snapshot())
    assert queue == queued


def test_auto_checks_long_work_gives_way_to_a_person_and_starts_again(repo):
    ran, began = SimpleQueue(), Event()

    def suite(listener, cancel):
        if not began.is_set():
            began.set()
            cancel.wait(60)
        ran.put("stopped" if cancel.is_set() else "suite")

    with closing(VerifyQueue(repo.begin(feature("A")), *[lambda *_: None] * 4)) as queue:
        queue.add_task("suite", suite, unattended=True)
        began.wait(60)
        queue.add_task("prove", lambda **_: ran.put("person"))
        assert [ran.get(timeout=60) for _ in range(3)] == ["stopped", "person", "suite"]
