"""Alarms, from a real watcher's snapshots."""

import json
import os
from contextlib import closing, contextmanager
from itertools import pairwise
from queue import SimpleQueue
from threading import Event

import pytest

from featledger.config.loader import preferences_path
from featledger.gate.listener import Listener
from featledger.gate.verification import verify, verify_all
from featledger.model.alarms import alarms_between
from featledger.model.errors import ConfigError
from featledger.snapshot.build import read_snapshot, runs_of
from featledger.snapshot.full import take_full_snapshot
from featledger.store.database import Store
from featledger.watch.alarms import Alarms
from featledger.watch.watcher import Watcher
from support import feature

CHECK = "grep -q works app.txt"


class Night:
    def __init__(self, project):
        self.heard, self.seen = SimpleQueue(), SimpleQueue()
        self.alarms = Alarms(project, lambda alarms: [self.heard.put(one) for one in alarms], self.heard.put)
        self.watcher = Watcher.of_project(project, self.consider, self.heard.put)
        self.watcher.start()
        self.until(lambda snapshot: snapshot.notes_read)

    def consider(self, snapshot):
        self.alarms.consider(snapshot)
        self.seen.put(snapshot)

    def until(self, wanted):
        while not wanted(snapshot := self.seen.get(timeout=60)):
            pass
        return snapshot

    def next(self):
        return self.heard.get(timeout=60)


@pytest.fixture
def night(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    preferences_path().parent.mkdir(parents=True)
    nights = []
    yield lambda project: nights.append(Night(project)) or nights[-1]
    for each in nights:
        each.watcher.stop()
        each.alarms.close()


def test_each_kind_is_raised_once_and_what_was_there_before_is_not(repo, night):
    repo.write("app.txt", "works")
    repo.write("BACKLOG.md", "- [ ] Is this old?\n")
    project = repo.begin(feature("A", True, CHECK), feature("B", False, "test -f b.txt"))
    watch = night(project)
    repo.write("BACKLOG.md", "- [ ] Is this old?\n- [ ] Which mail server?\n")
    assert watch.next().message.endswith("Which mail server?")
    repo.edit("B", passes=True)
    assert watch.next().kind == "finished"
    verify(project, "B")
    assert watch.next().kind == "false_claim"
    repo.write("app.txt", "broken")
    verify(project, "A")
    alarm = watch.next()
    assert (alarm.kind, alarm.id, watch.heard.empty()) == ("regression", "A", True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_that_waits_for_its_retry_raises_none(repo, monkeypatch, jobs):
    project = repo.begin(feature("A", True, "test -f a.txt"), feature("B", False, "test -f b.txt"))
    repo.edit("B", passes=True)
    seen, writing = [repo.snapshot()], Store.writing

    @contextmanager
    def watched(store, *arguments):
        with writing(store, *arguments) as db:
            yield db
        config = project.read_config()
        seen.append(read_snapshot(project, config, project.code(config).fingerprint))

    monkeypatch.setattr(Store, "writing", watched)
    verify_all(project, jobs=jobs)
    alarms = [(alarm.kind, alarm.id) for pair in pairwise(seen) for alarm in alarms_between(*pair)]
    assert sorted(alarms) == [("false_claim", "B"), ("regression", "A")]
    assert [run.verdict for run in runs_of(project, seen[0].find("A").key)] == ["fail", "fail"]


def test_a_failure_is_kept_when_its_retry_is_cancelled(repo):
    project = repo.begin(feature("A", True, "test -f a.txt"), feature("B", True, "test -f b.txt"))
    cancel, starts = Event(), []

    class CancelsTheFirstRetry(Listener):
        def started(self, id, command):
            if id in starts:
                cancel.set()
            starts.append(id)

    verify_all(project, jobs=2, listener=CancelsTheFirstRetry(), cancel=cancel)
    assert len(starts) == 3
    assert [runs_of(project, entry.key)[-1].verdict for entry in repo.snapshot().entries] == ["fail", "fail"]


def test_a_branch_switch_raises_none(repo):
    repo.begin(feature("A", True))
    repo.git("checkout", "-qb", "work")
    repo.edit("A", passes=False)
    repo.commit()
    before = repo.snapshot()
    repo.git("checkout", "-q", "main")
    assert alarms_between(before, repo.snapshot()) == []


def test_a_stall_reaches_the_notify_command_as_json(repo, night, tmp_path):
    os.mkfifo(tmp_path / "event")
    preferences_path().write_text("notify = 'cat > event'")
    repo.write(".featledger.toml", "stall = 0.1")
    night(repo.begin(feature("A [/] $(x)", "active")))
    event = json.loads((tmp_path / "event").read_text())
    assert (event["kind"], event["id"], event["project"]) == ("stall", "A [/] $(x)", str(repo.root))


def test_a_commit_on_a_clean_tree_puts_the_stall_off(repo, night):
    watch = night(repo.begin(feature("A", "active")))
    for _ in range(2):
        quiet_since = watch.alarms._quiet_since
        commit = repo.commit()
        # A snapshot that was under way may have the new commit and still the old time.
        while watch.until(bool).head.commit != commit or watch.alarms._quiet_since <= quiet_since:
            pass


def test_a_project_at_rest_does_not_stall(repo, night):
    assert night(repo.begin(feature("A"))).alarms._timer is None


def test_a_failing_notify_command_is_reported(repo, night):
    preferences_path().write_text("notify = 'echo No network; exit 7'")
    repo.write(".featledger.toml", "stall = 0.1")
    watch = night(repo.begin(feature("A", "active")))
    assert "The notify command failed: exit 7 No network" in (watch.next(), watch.next())


def test_a_project_cannot_set_the_notify_command(repo):
    repo.write(".featledger.toml", "notify = 'touch ran'")
    with pytest.raises(ConfigError, match="your own config"):
        repo.begin(feature("A")) and repo.snapshot()


def test_a_regression_before_the_notes_are_read_is_news_and_an_old_question_is_not(repo):
    repo.write("BACKLOG.md", "- [ ] QUESTION: which database?\n")
    project = repo.begin(feature("F1", "passing"), feature("F2"))
    raised = []
    with closing(Alarms(project, raised.extend, pytest.fail)) as alarms:
        alarms.consider(repo.snapshot())
        repo.edit("F1", status="failing")
        later = take_full_snapshot(project)
        alarms.consider(later)
    assert later.backlog.entries[0].question
    assert [(alarm.kind, alarm.id) for alarm in raised] == [("regression", "F1")]
