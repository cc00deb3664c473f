from featledger.gate.transitions import start
from featledger.gate.verification import verify
from support import feature


def kinds(snapshot):
    return [finding.kind for finding in snapshot.findings if finding.severity != "hint"]


def test_taking_back_a_committed_pass_is_a_regression_until_the_edit_is_undone(repo):
    repo.begin(feature("A", True, "test -d ."))
    repo.edit("A", passes=False)
    assert repo.snapshot().find("A").proof == "regressed"
    repo.edit("A", passes=True)
    assert repo.snapshot().find("A").proof == "claimed"


def test_a_committed_take_back_needs_a_pass(repo):
    project = repo.begin(feature("A", True, "test -d ."))
    repo.snapshot()
    repo.edit("A", passes=False)
    repo.snapshot()
    repo.commit()
    repo.edit("A", passes=True)
    assert repo.snapshot().find("A").proof == "regressed"
    verify(project, "A")
    assert repo.snapshot().find("A").proof == "verified"


def test_switching_branch_raises_no_alarm_and_marks_stay_with_their_branch(repo):
    project = repo.begin(feature("A", False, "test -d ."), feature("B", False))
    repo.git("branch", "old")
    verify(project, "A")
    start(project, "B")
    repo.commit()
    repo.git("checkout", "-q", "old")
    snapshot = repo.snapshot()
    assert (kinds(snapshot), snapshot.counts["not_started"], snapshot.gate.open) == ([], 2, True)
    repo.git("checkout", "-q", "main")
    assert [entry.standing for entry in repo.snapshot().entries] == ["verified", "active"]


def test_a_reset_or_a_look_at_an_old_commit_raises_no_alarm(repo):
    project = repo.begin(feature("A", False, "test -d ."))
    verify(project, "A")
    repo.commit()
    for move in (
        ["checkout", "--detach"],
        ["checkout", "HEAD~"],
        ["checkout", "main"],
        ["reset", "--hard", "HEAD~"],
    ):
        repo.git(*move)
        assert kinds(repo.snapshot()) == []


def test_a_list_replaced_under_reused_ids_gives_no_regression(repo):
    old = ["A user signs in", "The cart shows a total", "Orders are exported nightly", "Admins ban spammers"]
    new = ["Dark mode persists", "Maps load offline", "Invoices print as PDF", "Voice search works"]
    repo.begin(*(feature(f"US-{n}", n < 3, description=text) for n, text in enumerate(old)))
    repo.snapshot()
    repo.write_ledger(*(feature(f"US-{n}", False, description=text) for n, text in enumerate(new)))
    snapshot = repo.snapshot()
    assert (snapshot.proofs["regressed"], snapshot.vcr.activated, snapshot.gate.open) == (0, 0, True)


def test_an_item_without_an_id_keeps_its_key_when_moved_and_reworded(repo):
    first = {"description": "A user can rename a conversation from the sidebar", "passes": False}
    second = {"description": "Exports are zipped", "passes": False}
    key = start(repo.begin(first, second), "@1").key
    repo.write_ledger(second, first | {"description": "A user can rename a conversation in the sidebar"})
    entry = repo.snapshot().find("@2")
    assert (entry.key, entry.state) == (key, "active")


def test_opening_runs_nothing_and_leaves_gits_index_alone(repo):
    repo.write(".featledger.toml", 'check = "touch ran.txt"')
    repo.begin(feature("A", "passing", "touch ran.txt"))
    index = repo.root / ".git/index"
    before = index.stat().st_mtime_ns
    assert not repo.snapshot().checked
    assert (index.stat().st_mtime_ns, (repo.root / "ran.txt").exists()) == (before, False)
