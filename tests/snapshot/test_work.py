"""Findings about the work, in real repositories."""

import json
import subprocess
import time

import pytest

from featledger.gate.transitions import record_blame, start
from featledger.history.replay import replay
from featledger.ledger.reader import parse_ledger
from featledger.model.history import History
from featledger.model.runs import Blame
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.findings.work import committed_findings, work_findings
from support import LEDGER, feature

TESTS = "tests/test_notes.py"
TWO_TESTS = "def test_a():\n    assert add(1) == 2\n\n\ndef test_b():\n    assert add(2) == 3\n"


def found(repo):
    project = repo.open()
    history = replay(project.repository, project.name, None)
    findings = work_findings(project, take_snapshot(project), history)
    assert len({finding.kind for finding in findings}) == len(findings)
    return {finding.kind: finding for finding in findings}


def committed(repo, base=None):
    project = repo.open()
    history = replay(project.repository, project.name, None, base=base)
    return {f.kind: f for f in committed_findings(project.repository, project.read_ledger(), history, base)}


def without_git(*items, **header):
    ledger = parse_ledger(json.dumps({**header, "features": items}).encode(), LEDGER)
    return {finding.kind: finding for finding in committed_findings(None, ledger, History())}


def test_a_bound_test_is_followed_through_its_edits(repo):
    repo.write(TESTS, TWO_TESTS)
    repo.begin(*(feature(id, "passing", f"pytest {TESTS}::test_{id}") for id in "ab"))
    more = TWO_TESTS + "\n\ndef test_c():\n    assert add(3) == 4\n"
    repo.write(TESTS, more)
    base = repo.commit()
    repo.write(TESTS, more.replace("== 2", "> 0"))
    assert committed(repo) == {}
    weakened = repo.commit()
    repo.write(TESTS, more.replace("== 2", "> 0").replace("test_b", "other"))
    deleted = repo.commit()
    findings = committed(repo)
    assert weakened[:7] in findings["test_changed"].message
    assert findings["test_changed"].members == ("a",)
    assert deleted[:7] in findings["test_deleted"].message
    assert committed(repo, base)["test_deleted"].members == ("b",)
    repo.write(TESTS, more)
    repo.commit()
    assert committed(repo) == {}


def test_what_happened_to_a_test_before_it_was_bound_is_no_finding(repo):
    repo.begin(feature("a", "passing"))
    for text in (TWO_TESTS.replace("== 2", "== 5"), TWO_TESTS):
        repo.write(TESTS, text)
        repo.commit()
    repo.edit("a", verification=f"pytest {TESTS} -k test_a")
    repo.commit()
    assert committed(repo) == {}
    repo.write(TESTS, "@pytest.mark.skip\n" + TWO_TESTS)
    assert repo.commit()[:7] in committed(repo)["test_skipped"].message


def test_git_is_asked_as_often_for_many_items_as_for_few(repo, monkeypatch):
    calls = []
    for size in (2, 40):
        for n in range(size):
            repo.write(f"tests/test_{size}_{n}.py", TWO_TESTS)
        names = [f"{size}_{n}" for n in range(size)]
        repo.write_ledger(*(feature(n, "passing", f"pytest tests/test_{n}.py", description=n) for n in names))
        repo.commit()
        repo.git("rm", "-rq", "tests")
        repo.commit()
        project = repo.open()
        history, started = replay(project.repository, project.name, None), []
        with monkeypatch.context() as patch:
            real = subprocess.Popen
            patch.setattr(subprocess, "Popen", lambda *a, s=started, r=real, **k: s.append(a) or r(*a, **k))
            (finding,) = committed_findings(project.repository, project.read_ledger(), history)
        assert len(finding.members) == size
        calls.append(len(started))
    assert calls[0] == calls[1]


def test_doubtful_passes_are_dropped_once_proven(repo, cli):
    items = [feature(id, command="test -d .git") for id in "ABCDE"]
    repo.write_ledger(*items)
    repo.commit()
    items = [item | {"status": "passing"} for item in [*items, feature("F", command="test -d .git")]]
    items[0]["description"] += " somehow"
    repo.write_ledger(*items)
    commit = repo.commit("Tidy")
    findings = found(repo)
    sizes = {kind: len(finding.members) for kind, finding in findings.items()}
    assert sizes == {"mass_pass": 5, "reworded_on_pass": 1, "born_passing": 1}
    assert all(commit[:7] in finding.message and finding.commit == commit for finding in findings.values())
    cli("verify", "--all")
    assert found(repo) == {}


@pytest.mark.parametrize("watched", [False, True])
def test_losses_are_told_only_where_the_store_missed_them(repo, watched, cli):
    repo.write_ledger(feature("A", "passing"), *map(feature, "BCDE"))
    repo.commit()
    if watched:
        repo.snapshot()
    repo.write_ledger(*map(feature, "ABCD"))
    commit = repo.commit()
    if watched:
        assert cli("accept", "--all", "--yes").code == 0
    told = {kind for kind, finding in found(repo).items() if commit[:7] in finding.message}
    assert told == (set() if watched else {"committed_regression", "committed_removal"})
    repo.write_ledger(feature("A", "passing"), *map(feature, "BCDE"))
    assert found(repo) == {}


def test_changes_outside_the_scope(repo):
    repo.write("earlier.py", "")
    repo.begin(feature("A", "in_progress", files=["src/[id]/", "lib/*.{py,js}"]))
    for name in ("src/[id]/page.py", "lib/a.js", TESTS, "package-lock.json", "progress.md"):
        repo.write(name, "x\n")
    assert found(repo) == {}
    repo.write("billing.py", "x\n")
    commit = repo.commit()
    repo.write("auth.py", "x\n")
    assert found(repo)["out_of_scope"].message.endswith(
        f"uncommitted work, {commit[:7]}: auth.py, billing.py"
    )


@pytest.mark.parametrize(
    ("fields", "scope"),
    [
        ({"filesToCreate": ["./a.ts (new)"], "filesToModify": "b/, c.ts"}, ("a.ts", "b/", "c.ts")),
        ({"scope": "backend"}, ()),
        ({"scope": ["Rewrite the guide", "README.md"]}, ()),
    ],
)
def test_only_paths_make_a_scope(fields, scope):
    assert parse_ledger(json.dumps([feature("A", **fields)]).encode(), LEDGER).items[0].scope == scope


def test_size_and_pace_are_judged_by_the_neighbours(repo, monkeypatch):
    repo.write(".gitattributes", "client.py linguist-generated\n")
    repo.write_ledger(*map(feature, "ABCDEFGHI"))
    repo.commit()
    for number, id in enumerate("ABCDEFGH"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - 9000 + 600 * number} +0000")
        repo.edit(id, status="passing")
        repo.write(f"{id}.py", "x\n" * 20)
        repo.commit()
    repo.write("client.py", "x\n" * 5000)
    repo.write("uv.lock", "x\n" * 5000)
    start(repo.open(), "I")
    assert found(repo) == {}
    repo.write("big.py", "x\n" * 1500)
    assert "uncommitted work (1,500 lines)" in found(repo)["large_diff"].message
    commit = repo.commit()
    findings = found(repo)
    assert f"{commit[:7]} (1,500 lines)" in findings["large_diff"].message
    assert findings["long_active"].message == "I: active for 1 h, where an item takes 10 min"


def test_evidence_must_name_a_commit_of_this_history(repo):
    real = repo.commit()[:7]
    texts = [
        f"{real}*: 1 passed",
        "commit 0badc0d, tests pass",
        "20260611: decade of #ff00aa11",
        "1234567: ok",
    ]
    repo.begin(*(feature(id, "passing", evidence=text) for id, text in zip("ABCD", texts, strict=True)))
    assert committed(repo)["unknown_commit"].members == ("B", "D")


def test_missing_evidence_counts_only_where_it_is_kept(repo):
    bare = feature("A", "passing")
    assert without_git(bare, feature("B", "passing")) == {}
    assert without_git(bare, feature("B", "passing", evidence="Tried"))["no_evidence"].members == ("A",)
    repo.begin(bare | {"evidence": ""})
    assert "no_evidence" in {finding.kind for finding in repo.snapshot().findings}


def test_wrong_header_counts():
    items = feature("A", True), feature("B", False), feature("C", False)
    right = {"total": 3, "passing": 1, "failing": 2, "in_progress": 1, "percent": 33.3, "total_tests": 90}
    assert without_git(*items, summary=right) == {}
    finding = without_git(*items, summary=right | {"passing": 3})["wrong_counts"]
    assert finding.message.endswith("summary.passing says 3, the items say 1")


def test_a_cycle_of_any_length():
    ring = [feature(f"F{n}", depends_on=[f"F{(n + 1) % 3000}"]) for n in range(3000)]
    finding = without_git(*ring)["dependency_cycle"]
    assert len(finding.members) == 3000 and "F0 → F1 → F2 → F3 → 2996 more → F0" in finding.message
    assert without_git(*ring[:-1], ring[-1] | {"status": "passing"}) == {}


def test_blame_keeps_the_cause_of_a_regression(repo, cli):
    project = repo.begin(feature("A", "passing", "test -f gone"))
    cli("verify", "A")
    entry = repo.snapshot().find("A")
    record_blame(project, entry.key, Blame("Broke", "47e722a0", "Add roles"))
    message = repo.snapshot().findings[0].message
    assert message == f"Broke in 47e722a “Add roles”: its check failed: {entry.last_run.summary}"


def test_the_scope_of_a_reopened_item_counts_from_its_reopening(repo):
    repo.write_ledger(feature("A", "passing", files=["a.py"]))
    repo.commit()
    repo.write("b.py", "x\n")
    repo.commit()
    repo.edit("A", status="in_progress")
    repo.commit()
    assert committed(repo) == {}
