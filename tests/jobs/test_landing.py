"""Landing and delivery, with workers that the test plays itself, so that it decides what is in a batch."""

import json
import subprocess
from itertools import count
from pathlib import Path
from threading import Event

import pytest

from featledger.gate import list_edits, review, transitions, verification
from featledger.gate.note_files import add_note
from featledger.git.worktrees import commit_files
from featledger.jobs import commits
from featledger.jobs.context import JobContext
from featledger.jobs.landing import catching_up, checkpoints, kept, queue, records, stacking, train
from featledger.jobs.landing.candidates import Candidate, Deferred, Landed, SentBack
from featledger.jobs.landing.stacking import tree_at
from featledger.jobs.progress import Progress
from featledger.jobs.worktree import working_project
from featledger.store.jobs import load_progress
from scripted import item
from support import LEDGER, Repo, feature

slow = pytest.mark.slow


class Killed(BaseException):
    pass


class Yard:
    def __init__(self, night, *items, ignored=False, worktree=None):
        self.repo = night.repo
        for name, text in {"progress.md": "# Progress\n", "shared": "1\n"}.items():
            self.repo.write(name, text)
        if ignored:
            self.repo.write(".gitignore", f"{LEDGER}\n")
        self.repo.begin(*(items or map(item, "ABC")))
        self.home, job = self.repo.open(), night.create(worktree=worktree)
        self.context = self._context(job, Progress())
        self.context.file("lock").touch()
        self._numbers = count(1)

    def _context(self, job, progress):
        return JobContext(working_project(self.home, job), job, progress, Event(), self.home)

    def restart(self):
        with self.home.store.reading() as db:
            progress = Progress.model_validate(load_progress(db, self.context.job.number))
        self.context = self._context(self.context.job, progress)
        queue.recover(self.context)

    def build(self, id, script=""):
        job, number = self.context.project, next(self._numbers)
        records.take_curation(self.home, job)
        root, base = self.repo.root.parent / f"w{number}", job.head().commit
        self.repo.git("worktree", "add", "-q", "-b", f"w{number}", str(root), base)
        worker = tree_at(job, root)
        records.hand_records(job, worker)
        key = transitions.start(worker, id).key
        subprocess.run(["sh", "-ec", f"echo built > {id}.txt; {script}"], cwd=root, check=True)
        assert verification.verify(worker, id).passed
        add_note(worker, f"{id} was built")
        texts = records.records_to_commit(worker, key)
        assert commit_files(root, commits.changed(worker), id, 60, Event(), texts).exit_code == 0
        commit, branch = worker.head().commit, f"w{number}"
        return Candidate(
            worker=number,
            key=key,
            id=id,
            base=base,
            commit=commit,
            branch=branch,
            result="passed",
            root=str(root),
        )

    def land(self, *candidates):
        self.outcomes = queue.land(self.context, candidates)
        assert self.context.project.head().branch == self.context.job.branch
        return [type(each) for each in self.outcomes]

    def commit(self, name, text):
        self.repo.write(name, text)
        self.repo.git("add", name)
        self.repo.git("commit", "-qm", "Mine")

    @property
    def subjects(self):
        return self.repo.git("log", "--reverse", "--format=%s", "main").splitlines()[1:]

    @property
    def states(self):
        snapshot = self.repo.snapshot()
        assert not snapshot.reviews
        return {entry.id: entry.state.value for entry in snapshot.entries}

    def assert_never_red(self):
        """Every commit, but for the person's own, passes what it marks passing."""
        folder = self.repo.root.parent / "clone"
        self.repo.git("clone", "-q", ".", str(folder))
        clone = Repo(folder, init=False)
        for commit in clone.git("rev-list", "--invert-grep", "--grep=Mine", "HEAD").split():
            clone.git("checkout", "-q", commit)
            for each in json.loads((folder / LEDGER).read_text())["features"]:
                if each["status"] == "passing":
                    assert subprocess.run(each["verification"], shell=True, cwd=folder).returncode == 0


def test_a_batch_lands_around_the_persons_uncommitted_work(night):
    yard = Yard(night)
    batch = [yard.build(id) for id in "AB"]
    yard.repo.write("shared", "draft\n")
    transitions.block(yard.home, "C", "Not yet")
    assert yard.land(*batch) == [Landed, Landed]
    assert yard.subjects == ["A", "B"]
    assert yard.states == {"A": "passing", "B": "passing", "C": "blocked"}
    assert set(yard.repo.git("diff", "--name-only").split()) == {LEDGER, "shared"}
    assert "Not yet" not in yard.repo.git("log", "-p")
    assert (
        night.journal.count("was built") == yard.repo.git("show", "HEAD:progress.md").count("was built") == 2
    )
    assert yard.land(*batch) == [Landed, Landed]  # as after a kill
    assert yard.subjects == ["A", "B"]


@slow
def test_a_commit_that_a_later_one_mends_does_not_stay(night):
    fragile = feature("A", "not_started", "grep built A.txt && { ! test -e B.txt || test -e C.txt; }")
    yard = Yard(night, fragile, item("B"), item("C"))
    assert yard.land(*map(yard.build, "ABC")) == [Landed, SentBack, Landed]
    assert yard.outcomes[1].cause.startswith("on the merged code A fails")
    assert night.standings == {"A": "verified", "B": "not_started", "C": "verified"}
    assert night.is_clean
    yard.assert_never_red()


@slow
def test_of_two_that_fail_together_one_lands(night):
    yard = Yard(night, item("A"), feature("B", "not_started", "grep built B.txt && ! test -e A.txt"))
    assert yard.land(*map(yard.build, "AB")) == [Landed, SentBack]
    assert yard.states == {"A": "passing", "B": "not_started"}


@slow
def test_a_conflict_goes_back_and_its_markers_never_land(night):
    yard = Yard(night)
    first, second = (yard.build(id, f"echo {id} > shared") for id in "AB")
    assert yard.land(first, second) == [Landed, SentBack]
    worker, tip = Repo(yard.repo.root.parent / "w2", init=False), yard.home.head().commit
    for _ in range(2):
        assert queue.move_onto(worker.open(), second, tip) == ["shared"]
    assert set(worker.git("status", "--porcelain").split()) == {"M", "shared", "??", "B.txt"}
    worker.git("add", "-A")
    worker.git("commit", "-qm", "B")
    again = second.model_copy(update={"base": tip, "commit": worker.open().head().commit})
    assert yard.land(again) == [SentBack]
    assert yard.outcomes[0].cause == "conflict markers are left in shared"


@slow
@pytest.mark.parametrize("ignored", [False, True])
def test_commits_wait_for_uncommitted_code_and_are_rechecked_on_the_persons_commit(night, ignored):
    yard = Yard(night, ignored=ignored)
    batch = [yard.build("A"), yard.build("B", "echo B > shared"), yard.build("C")]
    yard.repo.write("shared", "mine\n")
    assert yard.land(*batch) == [Landed] * 3
    assert (yard.subjects, yard.context.job.undelivered) == ([], 3)
    assert "uncommitted changes in shared" in yard.context.job.waiting
    assert "passing" not in yard.states.values()
    yard.commit("shared", "mine\n")
    assert yard.land(*batch) == [Landed, SentBack, Landed]
    assert (yard.subjects, yard.context.job.waiting) == (["Mine", "A", "C"], "")
    assert yard.states == {"A": "passing", "B": "not_started", "C": "passing"}
    assert night.is_clean


@slow
@pytest.mark.parametrize("waiting", ["not_started", False])
def test_the_persons_block_wins_over_a_pass_that_waits(night, waiting):
    yard = Yard(night, item("A", waiting))
    yard.repo.write("shared", "mine\n")
    yard.land(yard.build("A", "echo A > shared"))
    transitions.block(yard.home, "A", "Wait for legal")
    records.take_curation(yard.home, yard.context.project)
    yard.repo.git("checkout", "shared")
    queue.catch_up(yard.context)
    entry = yard.repo.snapshot().find("A")
    assert (yard.subjects, yard.states, entry.note) == (["A"], {"A": "blocked"}, "Wait for legal")
    assert entry.proof != "regressed"


@slow
def test_a_pass_that_rests_on_what_only_its_worker_has_goes_back(night):
    night.repo.write(".gitignore", "installed\n")
    yard = Yard(night, feature("A", "not_started", "grep built A.txt && grep -q library installed"))
    assert yard.land(yard.build("A", "echo library > installed")) == [SentBack]
    assert (yard.subjects, yard.states) == ([], {"A": "not_started"})


@slow
def test_a_waiting_commit_that_no_longer_fits_is_kept_on_a_branch(night):
    yard = Yard(night)
    yard.repo.write("shared", "mine\n")
    yard.land(yard.build("A", "echo A > shared"))
    yard.land()
    yard.commit("shared", "mine\n")
    queue.catch_up(yard.context)
    (aside,) = yard.repo.git("for-each-ref", "--format=%(refname)", "refs/heads/featledger/aside").split()
    assert yard.repo.git("show", f"{aside}:shared").strip() == "A"
    assert yard.context.project.head().commit == yard.home.head().commit


@slow
def test_what_the_person_broke_is_not_the_authors_fault_and_not_marked_passing(night):
    yard = Yard(night)
    yard.land(yard.build("A"))
    waiting = yard.build("B")
    yard.commit("A.txt", "broken\n")
    assert yard.land(waiting) == [Landed]
    assert night.standings["A"] == "regressed"
    yard.assert_never_red()


@slow
def test_a_commit_that_the_person_took_back_is_not_delivered_again(night):
    yard = Yard(night)
    yard.land(yard.build("A"))
    waiting = yard.build("B")
    yard.repo.git("reset", "-q", "--hard", "HEAD^")
    assert yard.land(waiting) == [Landed]
    assert yard.subjects == ["B"]
    yard.assert_never_red()


@slow
def test_a_broken_ledger_of_the_persons_makes_the_commits_wait(night):
    yard = Yard(night)
    candidate, sound = yard.build("A"), (yard.repo.root / LEDGER).read_text()
    yard.repo.write(LEDGER, "{")
    assert yard.land(candidate) == [Landed]
    assert "cannot be merged" in yard.context.job.waiting
    yard.commit(LEDGER, "{")
    queue.catch_up(yard.context)
    assert "last commit has a fault" in yard.context.job.waiting
    yard.commit(LEDGER, sound)
    queue.catch_up(yard.context)
    assert yard.subjects == ["Mine", "Mine", "A"]


@slow
def test_a_branch_that_the_person_left_moves_alone(night):
    yard = Yard(night)
    candidate = yard.build("A")
    yard.repo.git("switch", "-qc", "other")
    yard.land(candidate)
    assert yard.subjects == ["A"]
    assert night.is_clean and not (yard.repo.root / "A.txt").exists()


@slow
@pytest.mark.parametrize("whose", ["A", "B"])
def test_a_fault_of_the_machine_is_nobodys(night, whose):
    (tool := night.desk / "tool").write_text("")
    tool.chmod(0o755)
    commands = {id: f"{f'env {tool} && ' * (id == whose)}grep built {id}.txt" for id in "AB"}
    yard = Yard(night, *(feature(id, "not_started", command) for id, command in commands.items()))
    first, second = map(yard.build, "AB")
    yard.land(first)
    away = tool.rename(tool.with_name("away"))
    assert yard.land(second) == yard.land(second) == [Deferred]
    away.rename(tool)
    assert yard.land(second) == [Landed]


@slow
def test_hooks_and_signing_hold_for_the_merged_commit(night):
    yard = Yard(night)
    first, second, third = map(yard.build, "ABC")
    yard.repo.write(".git/hooks/pre-commit", "#!/bin/sh\n! test -e B.txt || { echo No B; exit 1; }\n")
    (yard.repo.root / ".git/hooks/pre-commit").chmod(0o755)
    assert yard.land(first, second) == [Landed, SentBack]
    assert "No B" in yard.outcomes[1].output
    yard.repo.git("config", "commit.gpgSign", "true")
    yard.repo.git("config", "gpg.program", "false")
    assert yard.land(third) == [Deferred]
    assert "cannot sign" in yard.outcomes[0].reason


@slow
@pytest.mark.parametrize(
    ("module", "name"),
    [(train, "recheck"), (checkpoints, "move_ref"), (catching_up, "deliver"), (catching_up, "_tell_home")],
)
def test_a_landing_that_is_cut_short_lands_once(night, monkeypatch, module, name):
    yard = Yard(night)
    batch = [yard.build(id) for id in "AB"]
    queue.catch_up(yard.context)
    with monkeypatch.context() as dying:
        real = getattr(module, name)

        def die(*given):
            if name == "_tell_home" and not yard.subjects:
                return
            real(*given)
            dying.setattr(checkpoints, "arrive", lambda *_, **__: None)
            raise Killed

        dying.setattr(module, name, die)
        with pytest.raises(Killed):
            yard.land(*batch)
    yard.restart()
    assert yard.land(*batch) == [Landed, Landed]
    assert yard.subjects == ["A", "B"]
    assert night.journal.count("was built") == 2 and night.is_clean


@slow
@pytest.mark.parametrize("edit", ["block", "deprecate"])
def test_a_pass_that_the_person_withdrew_without_committing_leaves_no_commit_red(night, edit):
    yard = Yard(night)
    yard.land(yard.build("A"))
    if edit == "block":
        list_edits.reopen(yard.home, ["A"])
    getattr(transitions, edit)(yard.home, "A", "We no longer want it")
    before = yard.states["A"]
    assert yard.land(yard.build("B", "rm A.txt")) == yard.land(yard.build("C")) == [Landed]
    assert (yard.states["A"], yard.states["B"]) == (before, "passing")
    assert "no longer want" not in yard.repo.git("log", "-p")
    yard.assert_never_red()


@slow
@pytest.mark.parametrize("leaning", ["item", "project check"])
def test_no_run_of_a_workers_counts_for_the_merged_code(night, leaning):
    needs = "{ ! test -e B.txt || grep -q library installed; }"
    night.repo.write(".gitignore", "installed\n")
    if leaning == "project check":
        night.repo.write(".featledger.toml", f'check = "{needs}"\n')
    command = "grep built A.txt" + f" && {needs}" * (leaning == "item")
    yard = Yard(night, feature("A", "not_started", command), item("B"))
    assert yard.land(yard.build("A")) == [Landed]
    candidate = yard.build("B", "echo library > installed")
    assert verification.verify(tree_at(yard.home, Path(candidate.root)), "A").passed
    assert yard.land(candidate) == [SentBack]
    assert yard.subjects == ["A"]


@slow
@pytest.mark.parametrize(
    ("module", "name", "where"),
    [(train, "recheck", "branch"), (train, "recheck", "detached"), (checkpoints, "move_ref", "branch")],
)
def test_what_a_person_commits_after_a_kill_is_kept(night, monkeypatch, module, name, where):
    yard = Yard(night)
    candidate, tree = yard.build("A"), Repo(yard.context.project.root, init=False)
    with monkeypatch.context() as dying:

        def die(*_):
            dying.setattr(checkpoints, "arrive", lambda *_, **__: None)
            raise Killed

        dying.setattr(module, name, die)
        with pytest.raises(Killed):
            yard.land(candidate)
    if where == "branch":
        tree.git("checkout", "-qf", yard.context.job.branch)
    tree.write("mine", "mine\n")
    tree.git("add", "mine")
    tree.git("commit", "-qm", "Mine")
    mine = tree.git("rev-parse", "HEAD").strip()
    yard.restart()
    assert yard.land(candidate) == [Landed]
    if (name, where) == ("recheck", "branch"):
        assert yard.subjects == ["Mine", "A"] and (tree.root / "mine").exists()
    else:
        assert yard.subjects == ["A"] and "featledger/aside/" in tree.git("branch", "--contains", mine)
    assert yard.states["A"] == "passing"


@slow
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_command_that_the_person_replaced_without_committing_must_still_pass(night, by_hand):
    yard = Yard(night)
    yard.land(yard.build("A"))
    if by_hand:
        yard.repo.edit("A", verification="grep -q 1 ./shared")
        review.accept(yard.home, yard.repo.snapshot().reviews)
    else:
        transitions.bind(yard.home, "A", "grep -q 1 ./shared", confirmed=True)
    assert verification.verify(yard.home, "A").passed
    assert yard.land(yard.build("B", "rm A.txt")) == [SentBack]
    assert "grep built A.txt" in yard.outcomes[0].output
    assert yard.land(yard.build("C")) == [Landed]
    yard.assert_never_red()
    yard.commit("A.txt", "broken\n")
    assert yard.land(yard.build("B")) == [Deferred]
    assert "commit your edit" in yard.outcomes[0].reason


@slow
def test_what_a_person_left_uncommitted_after_a_kill_is_kept(night, monkeypatch):
    yard = Yard(night)
    candidate, tree = yard.build("A"), Repo(yard.context.project.root, init=False)
    with monkeypatch.context() as dying:

        def die(*_):
            dying.setattr(checkpoints, "arrive", lambda *_, **__: None)
            raise Killed

        dying.setattr(train, "recheck", die)
        with pytest.raises(Killed):
            yard.land(candidate)
    edits = {"shared": "edited\n", "new/mine": "mine\n"}
    for name, text in edits.items():
        tree.write(name, text)
    yard.restart()
    assert yard.land(candidate) == [Landed]
    (folder,) = yard.home.store.folder.glob("kept/*")
    assert {name: (folder / name).read_text() for name in edits} == edits
    assert str(folder) in str(night.feed)

    def left():
        assert kept.prune(yard.home) == [folder] * folder.exists()
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}

    assert left() == set(edits)
    for name, text in edits.items():
        yard.commit(name, text)
        yard.commit(name, "something newer\n")
        assert name not in left()
    assert not folder.exists()


def test_a_kept_record_goes_only_if_it_adds_nothing_but_states(night):
    yard = Yard(night)
    tree = Repo(yard.context.project.root, init=False)
    yard.repo.write("progress.md", "# Progress\nOne\nTwo\n")

    def left():
        return kept.keep_copies(yard.context.project, yard.home, 1, [LEDGER, "progress.md"])[1]

    tree.edit("A", status="passing", evidence="It passed")
    tree.write("progress.md", "# Progress\nTwo\n")
    assert left() == kept.prune(yard.home) == []
    tree.edit("A", thought="Mine")
    tree.write("progress.md", "# Progress\nThree\n")
    assert left() == [LEDGER, "progress.md"]


@slow
@pytest.mark.parametrize("rewrite", ["reset -q --hard HEAD^", "commit -q --amend -m Mine"])
def test_a_delivery_that_was_killed_is_not_repeated_after_the_person_rewrote_it(night, monkeypatch, rewrite):
    yard, deliver = Yard(night), catching_up.deliver

    def die(*arguments):
        deliver(*arguments)
        raise Killed

    with monkeypatch.context() as dying, pytest.raises(Killed):
        dying.setattr(catching_up, "deliver", die)
        yard.land(yard.build("A"))
    yard.repo.git("rm", "-q", "A.txt")
    yard.repo.git(*rewrite.split())
    theirs = yard.repo.git("rev-parse", "main")
    yard.restart()
    queue.catch_up(yard.context)
    assert (yard.repo.git("rev-parse", "main"), yard.context.job.undelivered) == (theirs, 0)


@slow
@pytest.mark.parametrize("taking", ["merge --squash {}", "merge --no-ff --no-commit {}", "cherry-pick -n {}"])
def test_a_waiting_commit_that_the_person_took_in_is_not_delivered_again(night, taking):
    yard = Yard(night)
    yard.repo.write("shared", "draft\n")
    assert yard.land(yard.build("A", "echo 2 > shared")) == [Landed]
    yard.repo.git("checkout", "shared")
    yard.repo.git(*taking.format(yard.context.job.branch).split())
    yard.repo.git("commit", "-qm", "Mine")
    queue.catch_up(yard.context)
    assert (yard.subjects[-1], yard.context.job.undelivered, yard.states["A"]) == ("Mine", 0, "passing")
    assert night.journal.count("was built") == 1


@slow
def test_each_waiting_commit_must_pass_what_the_person_has_since_committed_as_passing(night):
    yard = Yard(night)
    yard.repo.write("A.txt", "draft\n")
    assert yard.land(yard.build("A", "echo 2 > shared")) == [Landed]
    assert yard.land(yard.build("B", "echo 1 > shared")) == [Landed]
    (yard.repo.root / "A.txt").unlink()
    transitions.bind(yard.home, "C", "grep -q 1 ./shared", confirmed=True)
    assert verification.verify(yard.home, "C").passed
    yard.repo.git("commit", "-qam", "Mine")
    queue.catch_up(yard.context)
    assert "A" not in yard.subjects
    yard.assert_never_red()


@slow
@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize("theirs", ["built\n", "built by me\n"], ids=["alike", "in conflict"])
@pytest.mark.parametrize("waits", [False, True])
def test_work_on_an_item_that_has_come_to_pass_at_home_does_not_land(night, waits, theirs, ignored):
    yard = Yard(night, ignored=ignored)
    batch = [yard.build("A", "echo second > second"), yard.build("B")]
    yard.repo.write("A.txt", theirs)
    if waits:
        yard.repo.write("second", "draft\n")
        assert yard.land(*batch) == [Landed, Landed] and yard.subjects == []
        (yard.repo.root / "second").unlink()
    transitions.start(yard.home, "A")
    assert verification.verify(yard.home, "A").passed
    yard.repo.commit("Mine")
    assert yard.land(*batch) == [SentBack, Landed]
    assert yard.outcomes[0].is_duplicate
    assert yard.subjects == ["Mine", "B"] and not (yard.repo.root / "second").exists()
    assert yard.states == {"A": "passing", "B": "passing", "C": "not_started"}
    assert yard.context.snapshot().find("A").state == "passing"


def kept_files(yard):
    files = (path for path in yard.home.store.folder.glob("kept/*/**/*") if path.is_file())
    return {path.name: path.read_text() for path in files}


@slow
@pytest.mark.parametrize("edits", [False, True])
@pytest.mark.parametrize("failure", ["check", "hook", "conflict"])
def test_what_a_person_edits_in_the_jobs_tree_during_a_failing_landing_is_kept(
    night, monkeypatch, failure, edits
):
    second = feature("B", "not_started", "grep built B.txt && ! test -e A.txt")
    yard = Yard(night, item("A"), second, item("C"), worktree=True)
    first = yard.build("A", "echo A > shared")
    candidate = yard.build("B", "echo B > shared" * (failure == "conflict"))
    assert yard.land(first) == [Landed]
    if failure == "hook":
        yard.repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    module, name = {
        "check": (train, "recheck"),
        "hook": (stacking, "_commit"),
        "conflict": (stacking.picks, "with_markers"),
    }[failure]
    tree, real = Repo(yard.context.project.root, init=False), getattr(module, name)

    def edit(*given):
        if edits:
            tree.write("shared", "mine\n")
            tree.write("new/draft", "an idea\n")
            tree.edit("C", thought="My thought")
        return real(*given)

    monkeypatch.setattr(module, name, edit)
    assert yard.land(candidate) == [SentBack]
    copies = kept_files(yard)
    if not edits:
        assert copies == {} and "kept" not in str(night.feed)
        return
    for name, text in {"shared": "mine\n", "new/draft": "an idea\n", LEDGER: "My thought"}.items():
        there = (tree.root / name).read_text() if (tree.root / name).exists() else ""
        assert text in there or text in copies.get(Path(name).name, "")
    assert all(str(folder) in str(night.feed) for folder in yard.home.store.folder.glob("kept/*"))


@slow
def test_a_persons_draft_in_the_jobs_tree_is_kept_if_a_landing_needs_its_place(night):
    yard = Yard(night, worktree=True)
    candidate, tree = yard.build("A"), Repo(yard.context.project.root, init=False)
    tree.write("A.txt", "draft\n")
    assert yard.land(candidate) == [Landed]
    assert kept_files(yard) == {"A.txt": "draft\n"}
