import os
from threading import Event

import pytest

from featledger.gate.listener import Listener
from featledger.gate.transitions import block, start
from featledger.gate.verification import verify, verify_all
from featledger.model.errors import LedgerNotFound, NothingToRun, Refused
from support import LEDGER, Repo, feature


def verdict(project, id):
    return verify(project, id).results[0].verdict


def test_a_pass_grants_passing_with_evidence_and_a_recheck_writes_nothing(repo):
    repo.write("a.txt", "a")
    project = repo.begin(feature("A", command="test -f a.txt"))
    assert verdict(project, "A") == "pass"
    assert repo.item("A")["status"] == "passing"
    assert repo.item("A")["evidence"].startswith(repo.git("rev-parse", "--short=7", "HEAD") + ": ")
    repo.write("b.txt", "b")
    repo.commit()
    assert verdict(project, "A") == "pass"
    assert repo.git("status", "--porcelain") == ""
    assert repo.snapshot().vcr.ratio == "1/1"


def test_a_failure_leaves_unfinished_work_as_it_is(repo):
    project = repo.begin(feature("A", command="test -f a.txt"))
    start(project, "A")
    assert verdict(project, "A") == "fail"
    assert repo.snapshot().find("A").state == "active"


def test_proof_follows_the_content_of_the_code(repo):
    project = repo.begin(feature("A", command="test -f app.py"))
    app = repo.write("app.py", "x = 1\n")
    verify(project, "A")
    assert "*: " in repo.item("A")["evidence"]
    proofs = []
    for step in (
        lambda: repo.write("progress.md", "## 2026-01-01\nDid A\n"),
        repo.commit,
        lambda: [os.utime(path) for path in repo.root.iterdir()],
        lambda: app.write_text("x = 2\n"),
        lambda: app.write_text("x = 1\n"),
    ):
        step()
        proofs.append(repo.snapshot().find("A").proof)
    assert proofs == ["verified", "verified", "verified", "stale", "verified"]


def test_caches_and_ignored_files_are_not_code(repo):
    repo.write(".featledger.toml", 'ignore = ["notes/", "*.out"]')
    repo.write(".gitignore", "build/\n")
    verify(repo.begin(feature("A", command="test -d .")), "A")
    for name in ("notes/a.md", "deep/run.out", "build/x", "src/__pycache__/x.pyc", "BACKLOG.md"):
        repo.write(name, "x")
    assert repo.snapshot().find("A").proof == "verified"
    repo.write("src/new.py", "x")
    assert repo.snapshot().find("A").proof == "stale"


@pytest.mark.parametrize("passing", ["done", True])
def test_a_confirmed_failure_is_a_regression_that_holds_the_gate_until_mended(repo, passing):
    waiting = "pending" if passing == "done" else False
    project = repo.begin(feature("A", passing, "test -f a.txt"), feature("B", waiting), feature("C", passing))
    assert verdict(project, "A") == "fail"
    snapshot = repo.snapshot()
    assert (snapshot.find("A").state, snapshot.find("A").proof) == ("failing", "regressed")
    assert (snapshot.next.id, snapshot.findings[0].kind) == ("A", "regression")
    with pytest.raises(Refused, match="A was never seen to work"):
        start(project, "B")
    start(project, "A")
    repo.write("a.txt", "a")
    assert verdict(project, "A") == "pass"
    assert repo.snapshot().find("A").proof == "verified"
    assert passing in repo.item("A").values()
    assert start(project, "B").state == "active"


def test_blocking_a_regression_frees_the_gate_and_keeps_the_mark(repo):
    project = repo.begin(feature("A", "passing", "test -f a.txt"), feature("B"))
    verify(project, "A")
    assert block(project, "A", "Upstream bug").proof == "regressed"
    assert repo.snapshot().next.id == "B"


def test_an_uncommitted_false_claim_is_demoted_but_is_no_regression(repo):
    project = repo.begin(feature("A", command="test -f a.txt"))
    repo.edit("A", status="passing")
    verify(project, "A")
    snapshot = repo.snapshot()
    assert (snapshot.find("A").state, snapshot.find("A").proof) == ("failing", "none")
    assert snapshot.findings[0].kind == "false_claim"


def test_the_project_check_runs_first_and_once_for_the_same_code(repo, tmp_path):
    trace = tmp_path / "trace"
    repo.write(".featledger.toml", f'check = "echo check >> {trace}; test -f ok"')
    command = f"echo item >> {trace} && test -d ."
    project = repo.begin(feature("A", "passing", command), feature("B", "passing", command + "/"))
    assert [result.verdict for result in verify_all(project).results] == ["check_failed"] * 2
    snapshot = repo.snapshot()
    assert snapshot.counts["passing"] == 2
    assert [finding.kind for finding in snapshot.findings if finding.severity == "error"] == ["check_failed"]
    repo.write("ok", "")
    assert (verdict(project, "A"), verdict(project, "B")) == ("pass", "pass")
    assert trace.read_text().split() == ["check", "check", "item", "item"]


def test_prose_is_never_run_and_a_command_runs_whole(repo):
    repo.write("sub/here.txt", "")
    steps = ["Open the app.", "touch the Save button"]
    project = repo.begin(feature("A", command=steps), feature("B", command="cd sub && test -f here.txt"))
    with pytest.raises(NothingToRun):
        verify(project, "A")
    assert list(repo.snapshot().find("A").item.steps) == steps
    assert repo.git("status", "--porcelain") == ""
    assert verdict(project, "B") == "pass"


def test_verify_all_skips_what_has_no_command_and_on_request_what_is_verified(repo):
    project = repo.begin(
        feature("A", "passing", "test -d ."),
        feature("B", "passing"),
        feature("C", command="test -d .git"),
    )
    assert [result.id for result in verify_all(project).results] == ["A"]
    again = verify_all(project, skip_verified=True)
    assert (again.results, [skipped.id for skipped in again.skipped]) == ((), ["A", "B"])
    assert len(verify_all(project).results) == 1


def test_verify_all_says_when_nothing_has_a_command(repo):
    with pytest.raises(NothingToRun):
        verify_all(repo.begin(feature("A", "passing")))


def test_a_cancelled_sweep_changes_nothing(repo):
    project = repo.begin(feature("A", "passing", "echo go; sleep 300"), feature("B", "passing", "test -d ."))
    cancel = Event()

    class CancelOnOutput(Listener):
        def output(self, chunk):
            cancel.set()

    report = verify_all(project, listener=CancelOnOutput(), cancel=cancel)
    assert ([result.verdict for result in report.results], report.skipped[0].id) == (["cancelled"], "B")
    assert repo.snapshot().proofs["claimed"] == 2


def test_the_store_never_shows_in_git_and_its_loss_only_costs_the_proofs(repo):
    project = repo.begin(feature("A", "passing", "test -d ."))
    verify(project, "A")
    assert repo.git("status", "--porcelain", "--ignored") == f"M {LEDGER}"
    project.store.path.unlink()
    assert repo.snapshot().find("A").proof == "claimed"
    assert verdict(project, "A") == "pass"


def test_it_works_outside_git(tmp_path):
    folder = Repo(tmp_path / "plain", init=False)
    folder.write_ledger(feature("A", command="test -f a.txt"))
    folder.write("a.txt", "1")
    verify(folder.open(), "A")
    assert folder.snapshot().find("A").proof == "verified"
    folder.write("a.txt", "2")
    assert folder.snapshot().find("A").proof == "stale"
    assert sorted(path.name for path in folder.root.iterdir()) == ["a.txt", LEDGER]


def test_a_plain_folder_of_projects_is_not_taken_for_one(tmp_path):
    parent = Repo(tmp_path / "code", init=False)
    Repo(parent.root / "one", init=False).write_ledger(feature("A"))
    assert parent.open().root == parent.root / "one"
    Repo(parent.root / "two", init=False).write_ledger(feature("A"))
    with pytest.raises(LedgerNotFound, match="several projects"):
        parent.open()
