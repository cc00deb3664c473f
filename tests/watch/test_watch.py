import shutil
from queue import Queue

import pytest

from featledger.gate.verification import verify
from featledger.git.head_probe import HeadProbe
from featledger.store.activity import add_activity
from featledger.watch.watcher import Watcher
from support import LEDGER, feature


@pytest.fixture
def watch():
    """Starts a watcher, and returns a function that waits for the first snapshot that fits."""
    watchers = []

    def start(project):
        snapshots = Queue()
        watchers.append(Watcher.of_project(project, snapshots.put, pytest.fail))
        watchers[-1].start()

        def until(fits):
            while not fits(snapshot := snapshots.get(timeout=60)):
                pass
            return snapshot

        until(lambda snapshot: True)
        return until

    yield start
    for watcher in watchers:
        watcher.stop()


def described(text):
    return lambda snapshot: snapshot.entries[0].item.description == text and not snapshot.problem


def test_it_follows_renames_deletion_and_same_size_edits(repo, watch):
    until = watch(repo.begin(feature("A")))
    path = repo.root / LEDGER
    for text in ("one", "two", "six"):
        repo.write("new.json", f'[{{"id": "A", "description": "{text}", "passes": false}}]').replace(path)
        until(described(text))
    path.unlink()
    assert until(lambda snapshot: snapshot.problem).entries[0].item.description == "six"
    repo.write_ledger(feature("A", description="aaa"))
    repo.write_ledger(feature("A", description="bbb"))
    until(described("bbb"))
    repo.git("checkout", "--", LEDGER)
    until(described("A user can do thing A"))


@pytest.mark.parametrize(
    "broken", ['{"features": [\n  {"id": "A",', "", "<<<<<<< HEAD\n[]\n=======\n[]\n>>>>>>> b\n"]
)
def test_a_broken_ledger_keeps_the_last_good_list_and_recovers(repo, watch, broken):
    until = watch(repo.begin(feature("A", "passing")))
    path = repo.write(LEDGER, broken)
    kept = until(lambda snapshot: snapshot.problem)
    assert (LEDGER in kept.problem, len(kept.entries), path.read_text()) == (True, 1, broken)
    repo.git("checkout", "--", LEDGER)
    recovered = until(lambda snapshot: not snapshot.problem)
    assert [finding.severity for finding in recovered.findings] == ["hint"]


def test_it_survives_the_ledgers_folder_being_made_again(repo, watch):
    ledger = '[{"description": "%s", "passes": false}]'
    repo.write(f".agent/{LEDGER}", ledger % "old")
    until = watch(repo.open())
    shutil.rmtree(repo.root / ".agent")
    for text in ("new", "newer"):
        repo.write(f".agent/{LEDGER}", ledger % text)
        assert until(described(text)).problem is None


def test_notes_that_appear_later_code_edits_and_store_only_changes_all_show(repo, watch):
    repo.write("src/deep/app.py", "1")
    project = repo.begin(feature("A", False, "test -d src"), feature("B", False))
    verify(project, "A")
    until = watch(project)
    repo.write("BACKLOG.md", "- [ ] Tidy up\n")
    assert until(lambda snapshot: snapshot.backlog.entries).backlog.entries[0].text == "Tidy up"
    repo.write("src/deep/app.py", "2")
    until(lambda snapshot: snapshot.find("A").proof == "stale")
    repo.cli("start", "B")
    until(lambda snapshot: snapshot.find("B").state == "active")
    commit = repo.commit()
    until(lambda snapshot: snapshot.head.commit == commit)


def test_the_timeline_follows_commits_and_edits(repo, watch):
    until = watch(repo.begin(feature("A")))

    def latest(snapshot):
        return snapshot.timeline and (
            snapshot.timeline.events[0].kind,
            snapshot.timeline.events[0].commit,
        )

    until(latest)
    repo.edit("A", status="passing")
    until(lambda snapshot: latest(snapshot) == ("passed", None))
    commit = repo.commit()
    assert len(until(lambda snapshot: latest(snapshot) == ("passed", commit)).timeline.events) == 2


def test_an_agents_act_is_activity_and_costs_no_new_reading(repo, watch):
    project = repo.begin(feature("A"))
    until = watch(project)
    before = until(lambda snapshot: snapshot.timeline)
    kept = []
    for text in "abcd":
        add_activity(project.activity_log, "claude", "ran", text)
        now = until(lambda snapshot, text=text: snapshot.activity and snapshot.activity[0].text == text)
        assert now.last_activity == now.activity[0].time
        kept.append(now.entries is before.entries)
        before = now
    assert any(kept)  # the store may still be settling at first
    repo.edit("A", description="new")
    assert [each.text for each in until(described("new")).activity] == list("dcba")


def test_the_probe_follows_head_and_asks_git_only_after_a_change(repo, monkeypatch):
    repository = repo.begin(feature("A")).repository
    probe = HeadProbe(repository)
    for move in (
        ("commit", "-q", "--allow-empty", "-m", "More"),
        ("checkout", "-q", "-b", "side/work"),
        ("pack-refs", "--all"),
        ("update-ref", "refs/heads/side/work", "HEAD^"),
        ("checkout", "-q", "--detach"),
        ("checkout", "-q", "--orphan", "unborn"),
        ("commit", "-q", "-m", "Anew"),
        ("pack-refs", "--all"),
    ):
        repo.git(*move)
        assert probe.read() == repository.head()
    head = repository.head()
    monkeypatch.delattr(type(repository), "head")
    assert probe.read() == head


def test_an_edit_is_compared_with_the_file_as_it_was_though_a_commit_was_parsed_since(repo):
    project = repo.begin(feature("A", description="First"), feature("B", description="Second"))
    committed = project.ledger.read_bytes()
    project.ledger.write_bytes(edited := committed.replace(b"First", b"One"))
    before = project.read_ledger()
    project.parse(committed)  # as the replay of the history does
    project.ledger.write_bytes(edited.replace(b"Second", b"Two"))
    assert project.read_ledger().items[0] is before.items[0]
