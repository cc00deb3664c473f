"""When a proof stops counting, and when git's moves are no regression."""

import pytest

from featledger.gate.repeats import passes_needed
from featledger.gate.verification import verify, verify_all
from featledger.model.runs import Verdict
from featledger.snapshot.full import take_full_snapshot
from featledger.snapshot.summary import take_snapshot_with_findings
from support import LEDGER, Repo, feature

SITE = ".venv/lib/python3.11/site-packages"
IGNORED = ".env*\n.venv\nnode_modules\nvendor\nstate\n"


def standing(repo):
    return repo.snapshot().entries[0].standing


def proven(repo, command="test -f app"):
    repo.write(".gitignore", IGNORED)
    repo.write("app", "1")
    project = repo.begin(feature("A", True, command))
    assert verify(project, "A").passed
    return project


@pytest.mark.slow
def test_each_change_of_the_environment_makes_proof_stale(repo):
    repo.write("apps/web/package.json", "{}")
    repo.write(".venv/pyvenv.cfg", "")
    project = proven(repo)
    for clone in ("tools/lib", "vendor/lib"):
        Repo(repo.root / clone)
    verify(project, "A")
    for cache in (f"{SITE}/__pycache__/six.pyc", "node_modules/.vite/deps.json", "state/run.log"):
        repo.write(cache, "x")
    assert standing(repo) == "verified"
    for name in (
        ".env",
        "apps/web/.env.local",
        f"{SITE}/six-1.17.dist-info/RECORD",
        "node_modules/@a/b/package.json",
        "apps/web/node_modules/.package-lock.json",
        "tools/lib/code.py",
        "vendor/lib/code.py",
    ):
        repo.write(name, "x")
        assert standing(repo) == "stale", name
        verify(project, "A")
        assert standing(repo) == "verified", name


def test_the_active_environment_counts_for_every_shell(repo, monkeypatch):
    repo.write("app.py", "")
    python = repo.write("../.venv/bin/python", "")
    python.chmod(0o755)
    with monkeypatch.context() as activated:
        activated.setenv("PATH", str(python.parent), prepend=":")
        proven(repo)
    assert standing(repo) == "verified"
    repo.write(f"../{SITE}/six-1.17.dist-info/RECORD", "x")
    assert standing(repo) == "stale"


def test_a_check_that_installs_something_is_verified(repo):
    repo.write(".venv/pyvenv.cfg", "")
    proven(repo, f"mkdir -p {SITE}/app-$$.dist-info")
    assert standing(repo) == "verified"


def test_a_proof_with_no_recorded_environment_lasts_until_its_next_run(repo):
    project = proven(repo)
    with project.store.writing() as db:
        bare = repo.snapshot().code.partition("+")[0]
        db.execute("UPDATE runs SET code = ?, code_after = ?", (bare, bare))
    assert standing(repo) == "verified"
    verify(project, "A")
    repo.write(".env", "A=1")
    assert standing(repo) == "stale"


@pytest.mark.slow
def test_force_repeats_the_project_check_for_several_ids(repo, cli):
    repo.write(".gitignore", IGNORED)
    repo.write(".featledger.toml", "check = \"bash -c 'echo >> state'\"")
    repo.begin(feature("A", True, "test -d ."), feature("B", True, "test -d .git"))
    assert [each["id"] for each in cli("verify", "B", "A", "B", "--json").json["results"]] == ["B", "A"]
    assert cli("verify", "--all").code == cli("verify", "A", "--force").code == 0
    assert (repo.root / "state").read_text() == "\n\n"


def test_a_check_that_alternates_does_not_go_green_by_retrying(repo):
    repo.write(".gitignore", IGNORED)
    repo.write("flip.sh", "if [ -e state ]; then rm state; else touch state; exit 1; fi")
    project = repo.begin(feature("A", False, "bash flip.sh"))
    assert [verify(project, "A").results[0].verdict for _ in range(3)] == ["fail", "flaky", "flaky"]
    assert repo.item("A")["passes"] is False


@pytest.mark.slow
def test_a_steady_pass_after_a_failure_counts_in_the_same_call(repo):
    repo.write(".gitignore", IGNORED)
    project = repo.begin(feature("A", False, "test -e state"))
    verify(project, "A")
    repo.write("state", "")
    assert "8 times in a row" in verify(project, "A").results[0].summary
    assert standing(repo) == "verified"
    assert passes_needed([Verdict.ERROR, Verdict.PASS]) == 1


def test_bad_luck_that_looks_like_the_machines_fault_does_not_go_green(repo, tmp_path_factory):
    tosses = tmp_path_factory.mktemp("coin") / "tosses"
    # The fourth toss is the control's.
    repo.write("toss.sh", f"echo >> {tosses}; case $(($(wc -l < {tosses}))) in 2|3|6) exit 1;; esac")
    project = repo.begin(feature("A", False, "bash toss.sh"))
    results = [verify(project, "A").results[0] for _ in range(3)]
    assert [each.verdict for each in results] == ["pass", "error", "flaky"]
    assert results[1].summary == "exit 1, but passes in a fresh checkout"


def test_what_was_not_rechecked_shows_beside_vcr(repo, cli):
    proven(repo)
    repo.git("rm", "-q", "app")
    for verb in (["status"], ["status", "--line"], ["brief"], ["report"]):
        assert "(1 stale)" in cli(*verb).out, verb
    assert cli("status", "--json").json["not_rechecked"] == 1
    assert "Not known" in cli("report").out


def test_a_proof_whose_recheck_gave_no_pass_is_not_counted(repo):
    project = proven(repo, "bash -c 'test ! -e state || { sleep 60; exit 1; }'")
    repo.write("state", "")
    assert verify_all(project, timeout=0.1).results[0].verdict is Verdict.TIMEOUT
    assert (standing(repo), repo.snapshot().vcr.ratio) == ("unconfirmed", "0/1")


def built(repo):
    """An item that uncommitted work has made pass."""
    repo.write("app", "")
    project = repo.begin(feature("A", False, "grep -q works app"))
    repo.write("app", "works")
    assert verify(project, "A").passed


@pytest.mark.parametrize("undoing", ["stash", "checkout .", "reset --hard"])
def test_work_that_git_takes_away_is_no_regression(repo, undoing):
    built(repo)
    repo.git(*undoing.split())
    snapshot = repo.snapshot()
    assert (standing(repo), snapshot.gate.open, snapshot.findings) == ("not_started", True, ())


def test_a_popped_stash_brings_its_proof_back_and_a_take_back_by_hand_is_caught(repo):
    built(repo)
    repo.write("app", "works still")
    repo.git("stash")
    repo.snapshot()
    repo.git("stash", "pop")
    assert standing(repo) == "stale"
    repo.edit("A", passes=False)
    assert standing(repo) == "regressed"


def test_putting_back_the_ledger_alone_is_a_take_back(repo):
    built(repo)
    repo.git("checkout", LEDGER)
    assert standing(repo) == "regressed"


@pytest.mark.parametrize("committed", [False, True])
def test_a_stashed_demotion_goes_only_with_the_code_that_failed(repo, committed):
    repo.write("app", "works")
    project = repo.begin(feature("A", True, "grep -q works app"))
    verify(project, "A")
    repo.write("app", "")
    if committed:
        repo.commit()
    verify(project, "A")
    repo.git("stash")
    assert standing(repo) == ("regressed" if committed else "verified")


def test_a_new_branch_knows_nothing_of_a_deleted_namesake(repo):
    project = proven(repo)
    repo.git("checkout", "-qb", "work")
    repo.git("rm", "-q", "app")
    verify(project, "A")
    repo.write_ledger(*repo.items(), feature("B", False))
    repo.commit()
    assert standing(repo) == "regressed"
    repo.git("checkout", "-q", "main")
    repo.git("branch", "-D", "work")
    repo.git("checkout", "-qb", "work")
    snapshot = take_full_snapshot(project)
    assert (standing(repo), snapshot.findings) == ("verified", ())
    assert "regression" not in [each.kind for each in snapshot.timeline.events]


def test_status_and_show_give_the_findings_of_the_history(repo, cli):
    project = repo.begin(feature("A", True), feature("B", True))
    for id in "AB":
        repo.edit(id, passes=False)
        repo.commit()
        if id == "A":
            assert "committed_regression" in [
                each["kind"] for each in cli("show", id, "--json").json["findings"]
            ]
            assert "no longer passing since" in cli("status").out
        for _ in range(3):
            assert take_snapshot_with_findings(project).findings == take_full_snapshot(project).findings
