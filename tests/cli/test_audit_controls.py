"""`audit --rerun` runs the base's tests on the branch's code, and a new claim's check on the base's code."""

import shutil
import sys

import pytest

from support import feature

PYTHON = f"{sys.executable} -B"
CHECK = f"{PYTHON} tests/test_cart.py"
CART, BROKEN = "def total(prices):\n    return sum(prices)\n", "def total(prices):\n    return 0\n"
HEAD = "import sys\nsys.path.insert(0, '.')\nfrom cart import total\n"
TEST, WEAK = f"{HEAD}assert total([1, 2]) == 3\n", f"{HEAD}assert total([1, 2]) >= 0\n"


@pytest.fixture
def branch(repo, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("GITHUB_BASE_REF", raising=False)

    def start(status, files, command=CHECK):
        for name, text in files.items():
            repo.write(name, text)
        repo.write_ledger(feature("F1", status, command))
        repo.commit()
        repo.git("switch", "-qc", "work")

    return start


@pytest.fixture
def work(repo):
    def commit(files, status="passing"):
        for name, text in files.items():
            repo.write(name, text)
        repo.edit("F1", status=status)
        repo.commit()

    return commit


@pytest.fixture
def errors(cli):
    def audit(*args):
        done = cli("audit", "--rerun", "--json", *args)
        found = [
            (each["kind"], each["file"], each["line"])
            for each in done.json["findings"]
            if each["severity"] == "error"
        ]
        assert done.code == bool(found)
        return found

    return audit


@pytest.mark.slow
def test_a_weakened_test_fails_until_that_version_is_approved(repo, cli, branch, work, errors):
    branch("passing", {"cart.py": CART, "tests/test_cart.py": TEST})
    work({"tests/test_cart.py": WEAK})
    assert errors() == []
    work({"cart.py": BROKEN})
    done = cli("audit", "--rerun", "--annotations")
    assert done.code == 1 and "::error file=tests/test_cart.py,line=4," in done.out
    assert not (repo.root / ".git/featledger").exists()
    assert errors("--allow", "test_changed") == []
    assert cli("accept", "F1", "--yes").code == 0
    assert "Git lacks its approval" in cli("audit", "--rerun").out
    repo.commit()
    assert "Honoured F1" in cli("audit", "--rerun").out
    work({"tests/test_cart.py": WEAK + "assert total([]) == 0\n"})
    assert errors() == []
    work({"tests/test_cart.py": HEAD, "cart.py": BROKEN.replace("0", "-1")})
    assert [kind for kind, *_ in errors()] == ["test_changed"]


@pytest.mark.slow
def test_accepting_the_stores_review_approves_it_for_a_clone(repo, cli, branch, work, errors):
    branch("passing", {"cart.py": CART, "tests/test_cart.py": TEST})
    assert cli("verify", "F1").code == 0
    work({"tests/test_cart.py": WEAK, "cart.py": BROKEN})
    assert cli("verify", "F1").code == 1
    assert cli("accept", "F1", "--yes").code == 0
    repo.commit()
    shutil.rmtree(repo.root / ".git/featledger")
    assert errors() == []


@pytest.mark.slow
def test_a_test_that_the_branch_added_and_then_weakened_is_seen_past_a_merge(repo, branch, work, errors):
    branch("not_started", {"cart.py": BROKEN.replace("0", "-1")})
    work({"tests/test_cart.py": TEST}, "active")
    work({"tests/test_cart.py": WEAK, "cart.py": BROKEN})
    repo.git("switch", "-q", "-")
    repo.write("other.txt", "")
    repo.commit()
    repo.git("switch", "-q", "work")
    repo.git("merge", "-q", "--no-edit", "-")
    assert errors() == [("test_changed", "tests/test_cart.py", 4)]


@pytest.mark.slow
def test_honest_work_raises_nothing(branch, work, errors):
    branch("not_started", {"other.py": ""})
    work({"tests/test_cart.py": TEST, "cart.py": CART})
    work({"tests/test_cart.py": f"{HEAD}prices = [1, 2]\nassert total(prices) == 3\n"})
    assert errors() == []


@pytest.mark.slow
def test_a_claim_that_passes_on_the_base_is_hollow_until_approved(repo, cli, branch, work, errors):
    branch("not_started", {"cart.py": BROKEN}, "test -f cart.py")
    work({"cart.py": CART})
    assert [kind for kind, *_ in errors()] == ["hollow"]
    assert errors("--allow", "hollow") == []
    assert cli("accept", "F1", "--yes").code == 0
    repo.commit()
    assert errors() == []


@pytest.mark.slow
def test_a_failure_while_loading_leaves_the_decision_to_the_emptied_code(branch, work, errors):
    branch("not_started", {"other.py": ""})
    work({"tests/test_cart.py": HEAD, "cart.py": CART})
    assert errors() == [("hollow", "tests/test_cart.py", 1)]


@pytest.mark.slow
def test_a_claim_whose_code_is_in_the_base_passes_if_its_check_needs_that_code(repo, branch, work, errors):
    repo.write_ledger(feature("F1", command=CHECK))
    repo.commit()
    repo.write("cart.py", CART)
    repo.commit("Build F1")
    branch("active", {})
    work({"tests/test_cart.py": TEST})
    assert errors() == []
