"""The records between the person's tree, a job's tree and a worker's, with real worktrees."""

from dataclasses import replace
from threading import Event

import pytest

from featledger.gate import backlog, edits, first_tests, list_edits, transitions, verification
from featledger.gate.note_files import add_note
from featledger.gate.undo.stack import undo
from featledger.git.worktrees import commit_files
from featledger.jobs import commits
from featledger.jobs.landing import checkpoints, records
from featledger.model.wording import Wording
from featledger.project import Project
from support import LEDGER, Repo, feature

slow = pytest.mark.slow


class Trees:
    def __init__(self, repo):
        self.repo, self.home = repo, repo.open()
        self.job, self.worker = self._add("job"), self._add("worker")

    def _add(self, name):
        folder = self.repo.root.parent / name
        self.repo.git("worktree", "add", "-q", "-b", name, str(folder))
        return Repo(folder, init=False)

    def project(self, tree):
        repository = replace(self.home.repository, root=tree.root)
        git_dir = repository.common_dir / "worktrees" / tree.root.name
        return Project(tree.root, (tree.root / LEDGER,), replace(repository, git_dir=git_dir), False)

    def lease(self):
        records.take_curation(self.home, self.project(self.job))
        self.worker.git("reset", "-q", "--hard", "job")
        records.hand_records(self.project(self.job), self.project(self.worker))
        return self.project(self.worker)

    def build(self, id):
        worker = self.lease()
        transitions.start(worker, id)
        self.worker.write(id, "built")
        verification.verify(worker, id)
        add_note(worker, f"{id} was built")

    def land(self, id):
        job, key = self.project(self.job), self.worker.snapshot().find(id).key
        records.take_curation(self.home, job)
        if (self.worker.root / id).exists():
            self.job.write(id, "built")
        records.carry_records(self.project(self.worker), job, key)
        texts = records.records_to_commit(job, key)
        assert commit_files(job.root, commits.changed(job), id, 60, Event(), texts).exit_code == 0
        assert commits.changed(job) == []
        records.take_curation(self.home, job)

    def deliver(self):
        base, tip = self.repo.git("rev-parse", "main", "job").split()
        for _ in range(2):  # as after a kill
            records.deliver_records(self.home, self.project(self.job), base, tip)
        for name in self.repo.git("diff", "--name-only", base, tip).split():
            if not self.home.is_record(name):
                self.repo.write(name, "built")
        self.repo.git("reset", "-q", tip)
        return self.repo.snapshot()

    def reword(self, id, text):
        entry = self.repo.snapshot().find(id)
        shown = Wording.of(entry.item)
        edits.edit(self.home, entry.key, shown, shown.with_texts({"description": text}))


def begin(repo, waiting="not_started"):
    repo.write("progress.md", "# Progress\n")
    repo.begin(*(feature(id, waiting, f"test -f {id}") for id in ("F1", "F2", "F3")))
    repo.snapshot()
    return Trees(repo)


def assert_quiet(snapshot):
    assert snapshot.reviews == ()
    assert not any(entry.flipped or entry.proof == "regressed" for entry in snapshot.entries)
    assert snapshot.gate.open


def test_work_arrives_proven_beside_edits_that_stay_uncommitted_and_can_be_undone(repo):
    trees = begin(repo)
    trees.reword("F2", "A user prints a receipt")
    trees.build("F1")
    assert trees.worker.item("F2")["description"] == "A user prints a receipt"
    add_note(trees.home, "Mine alone")
    trees.land("F1")
    snapshot = trees.deliver()

    assert_quiet(snapshot)
    assert snapshot.find("F1").proof == "verified"
    committed = repo.git("show", "HEAD")
    assert "F1 was built" in committed and "receipt" not in committed and "Mine alone" not in committed
    journal = (repo.root / "progress.md").read_text()
    assert (journal.count("F1 was built"), journal.count("Mine alone")) == (1, 1)
    undo(trees.home)
    undo(trees.home)
    assert repo.git("status", "--porcelain") == ""


@slow
@pytest.mark.parametrize("waiting", ["not_started", False])
def test_a_block_arrives_with_its_reason_and_an_unblocked_item_is_built(repo, waiting):
    trees = begin(repo, waiting)
    transitions.block(trees.lease(), "F1", "Needs the mail server", journal=False)
    trees.land("F1")
    assert trees.job.snapshot().find("F1").state == "blocked"
    snapshot = trees.deliver()
    assert (snapshot.find("F1").state, snapshot.find("F1").note) == ("blocked", "Needs the mail server")
    assert_quiet(snapshot)

    transitions.unblock(trees.home, "F1")
    trees.build("F1")
    trees.land("F1")
    assert trees.job.snapshot().find("F1").state == "passing"
    snapshot = trees.deliver()
    assert snapshot.find("F1").proof == "verified"
    assert_quiet(snapshot)


@slow
@pytest.mark.parametrize("waiting", ["not_started", False])
def test_the_persons_block_wins_over_a_pass(repo, waiting):
    trees = begin(repo, waiting)
    trees.build("F1")
    trees.land("F1")
    transitions.block(trees.home, "F1", "Wait for legal")
    snapshot = trees.deliver()
    assert (snapshot.find("F1").state, snapshot.find("F1").note) == ("blocked", "Wait for legal")
    assert_quiet(snapshot)
    trees.lease()
    assert trees.worker.snapshot().find("F1").state == "blocked"


@slow
def test_only_accepted_edits_reach_the_job(repo):
    trees = begin(repo)
    repo.edit("F1", description="Anything goes", priority=1)
    repo.write_ledger(*repo.items()[:2], feature("F9", description="Sneaked in by an agent"))
    repo.write("featledger.toml", 'check = "true"\n')
    transitions.start(trees.home, "F2")
    trees.lease()
    assert [(item["id"], item["status"]) for item in trees.worker.items()] == [
        (id, "not_started") for id in ("F1", "F2", "F3")
    ]
    assert trees.worker.item("F1") == feature("F1", command="test -f F1", priority=1)
    assert trees.worker.snapshot().config.check is None
    assert_quiet(trees.worker.snapshot())
    assert commits.changed(trees.project(trees.worker)) == []


@slow
def test_an_uncommitted_item_is_committed_only_once_it_is_built(repo):
    trees = begin(repo)
    for text, id in (("A user exports a list", "F4"), ("An admin bans a user", "F5")):
        edits.add(trees.home, Wording(description=text, command=f"test -f {id}"), confirmed=True)
    trees.build("F5")
    trees.land("F5")
    trees.reword("F5", "Someone is thrown out for good")
    trees.lease()
    assert [item["id"] for item in trees.worker.items()] == ["F1", "F2", "F3", "F4", "F5"]
    base, tip = (repo.git("show", f"{branch}:{LEDGER}").encode() for branch in ("main", "job"))
    merged = records.merge_record(trees.home, LEDGER, base, trees.home.ledger.read_bytes(), tip)
    assert len(trees.home.parse(merged).items) == 5
    snapshot = trees.deliver()
    assert [entry.id for entry in snapshot.entries] == ["F1", "F2", "F3", "F4", "F5"]
    assert repo.item("F5")["description"] == "Someone is thrown out for good"
    assert snapshot.find("F5").state == "passing" and snapshot.reviews == ()
    assert "F4" not in repo.git("show", f"HEAD:{LEDGER}")


@slow
def test_a_reopened_claim_is_built_and_can_be_reopened_again(repo):
    repo.begin(feature("F1", True, "test -f F1"), feature("F2", False))
    trees, key = Trees(repo), repo.snapshot().find("F1").key
    list_edits.reopen(trees.home, [key])
    trees.build("F1")
    trees.land("F1")
    snapshot = trees.deliver()
    assert snapshot.find("F1").proof == "verified"
    assert_quiet(snapshot)
    repo.edit("F1", passes=False)
    assert trees.deliver().find("F1").state == "not_started"


@slow
@pytest.mark.parametrize("ignored", [True, False])
def test_a_ledger_that_git_lacks_is_delivered_and_never_committed(repo, ignored):
    repo.write(".gitignore", f"{LEDGER}\nprogress.md\n" * ignored)
    repo.commit()
    repo.write_ledger(*(feature(id, False, f"test -f {id}") for id in ("F1", "F2", "F3")))
    repo.snapshot()
    trees = Trees(repo)
    for id in ("F1", "F2"):
        trees.build(id)
        trees.reword("F3", f"A user waits for {id}")
        add_note(trees.home, f"Mine during {id}")
        trees.land(id)
        snapshot = trees.deliver()
    assert [entry.proof for entry in snapshot.entries] == ["stale", "verified", "none"]
    assert repo.item("F3")["description"] == "A user waits for F2"
    assert_quiet(snapshot)
    assert LEDGER not in repo.git("ls-files") and "Mine" not in repo.git("log", "-p")
    journal = (repo.root / "progress.md").read_text()
    assert [journal.count(text) for text in ("F1 was", "F2 was", "during F1", "during F2")] == [1] * 4


@slow
def test_a_bound_test_a_question_and_a_new_item_are_carried(repo):
    repo.begin(feature("F1"), feature("F2"))
    trees = Trees(repo)
    worker = trees.lease()
    edits.add(trees.home, Wording(description="A user exports a list"), confirmed=True)
    first_tests.bind_written(worker, trees.worker.snapshot().find("F1").key, "test -f F1", freeze=False)
    edits.add(worker, Wording(description="An admin bans a user"), confirmed=False)
    backlog.add(worker, ["Which mailer should be used?"])
    trees.land("F1")
    snapshot = trees.deliver()
    assert snapshot.find("F1").item.command == "test -f F1"
    assert [(entry.id, entry.item.title) for entry in snapshot.entries[2:]] == [
        ("F3", "A user exports a list"),
        ("F4", "An admin bans a user"),
    ]
    assert "exports" not in repo.git("show", "HEAD") and "mailer" in repo.git("show", "HEAD")
    trees.lease()
    assert len(trees.worker.items()) == 4


@slow
def test_a_broken_ledger_or_another_branch_leaves_the_job_what_it_had(repo):
    trees = begin(repo)
    trees.reword("F2", "A user prints a receipt")
    trees.lease()
    repo.write(LEDGER, "{")
    trees.lease()
    assert trees.worker.item("F2")["description"] == "A user prints a receipt"
    repo.git("checkout", "-q", "-f", "-b", "other")
    trees.reword("F3", "Only on the other branch")
    trees.lease()
    assert "other branch" not in str(trees.worker.items())


@slow
def test_a_commit_is_replayed_on_the_persons_by_id(repo):
    trees = begin(repo)
    base = repo.git("rev-parse", "HEAD")
    trees.build("F1")
    trees.land("F1")
    transitions.start(trees.home, "F1")
    trees.reword("F2", "A user prints a receipt")
    add_note(trees.home, "Mine")
    files = records.merge_commits(trees.home, base, repo.commit(), "job")
    first, second, _ = trees.home.parse(files[LEDGER]).items
    assert (first.state, second.description) == ("passing", "A user prints a receipt")
    assert b"Mine" in files["progress.md"] and b"F1 was built" in files["progress.md"]


@slow
def test_what_init_wrote_reaches_the_job_and_no_commit(repo, cli):
    repo.write("AGENTS.md", "# Shop\n")
    repo.begin(feature("F1", False, "test -f F1"))
    assert cli("init", "--agent", "claude", "--yes").code == 0
    trees = Trees(repo)
    trees.build("F1")
    assert "featledger" in (trees.worker.root / "AGENTS.md").read_text()
    assert (trees.worker.root / ".claude/settings.json").is_file()
    assert (trees.worker.root / "init.sh").stat().st_mode & 0o100
    trees.land("F1")
    assert trees.job.git("show", "--name-only", "--format=").split() == ["F1", LEDGER, "progress.md"]


@pytest.mark.parametrize("kill", ["while laying", "in a trial"])
def test_no_kill_makes_the_persons_edits_the_jobs(repo, monkeypatch, kill):
    trees = begin(repo)
    job = trees.project(trees.job)
    trees.reword("F2", "A user prints a receipt")
    records.take_curation(trees.home, job)
    point = checkpoints.take(job)
    trees.reword("F2", "A user mails a receipt")
    add_note(trees.home, "Mine alone")
    if kill == "in a trial":
        records.take_curation(trees.home, job)
        checkpoints.restore(job, point)
    else:
        lay_ledger = records.curation.lay_ledger

        def dying(*arguments):
            lay_ledger(*arguments)
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(records.curation, "lay_ledger", dying)
            records.take_curation(trees.home, job)
    assert (records.records_to_commit(job), commits.changed(job)) == ({}, [])
    records.take_curation(trees.home, job)
    assert trees.job.item("F2")["description"] == "A user mails a receipt"
    assert commits.changed(job) == []
