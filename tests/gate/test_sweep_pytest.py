"""Merged pytest runs, held to what each command says alone."""

import pytest

from featledger.gate.verification import verify
from featledger.model.runs import MERGED_RUN
from sweeping import PYTEST, both_ways, claims, sweep

TESTS = """
import pytest
seen = []
def test_a(): pass
def test_ab(): assert False
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.parametrize("n", ["a b", "c::d", pytest.param("e", marks=pytest.mark.skip)])
def test_each(n): pass
@pytest.mark.parametrize("n", [1, 10])
def test_small(n): assert n < 5
class TestCart:
    def test_adds(self): pass
    def test_removes(self): pass
class TestCarts:
    def test_adds(self): pass
def test_prepares(): seen.append(1)
def test_leans(): assert seen
def test_needs_quiet(): assert "noise" not in seen
def test_noisy(): seen.append("noise")
"""
FINE = "def test_one(): pass\ndef test_two(): pass\n"
TWO = {"one": f"{PYTEST} test_fine.py::test_one", "two": f"{PYTEST} test_fine.py::test_two"}


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # so that all litter is the sweep's


@pytest.mark.sized
def test_merged_and_single_runs_agree_and_only_the_doubtful_run_alone(repo):
    repo.write("pytest.ini", "[pytest]\naddopts = -x\n")
    repo.write("t.py", TESTS)
    repo.write("test_fine.py", FINE)
    repo.write("test_broken.py", "def test_x(:\n")
    shown = {
        "prefix": "t.py::test_a",
        "parametrised": "-v t.py::test_each",
        "one case": "'t.py::test_small[1]'",
        "class": "t.py::TestCart -x",
        "several": "-q t.py::TestCarts::test_adds ./test_fine.py",
        "noisy": "t.py::test_noisy",
    }
    doubtful = {
        "longer name": ("t.py::test_ab", "fail"),
        "other case": ("t.py::test_small[10]", "fail"),
        "skipped": ("t.py::test_skipped", "empty"),
        "xfail": ("t.py::test_xfail", "empty"),
        "xpass": ("t.py::test_xpass", "empty"),
        "half missing": ("t.py::test_prepares t.py::test_gone", "empty"),
        "no file": ("test_gone.py", "empty"),
        "uncollectable": ("test_broken.py::test_x", "fail"),
        "fails only merged": ("t.py::test_needs_quiet", "pass"),
    }
    arguments = shown | {id: words for id, (words, _) in doubtful.items()}
    verdicts, heard = both_ways(repo, {id: f"{PYTEST} {words}" for id, words in arguments.items()})
    assert verdicts == dict.fromkeys(shown, "pass") | {id: verdict for id, (_, verdict) in doubtful.items()}
    assert (heard.alone, heard.ids.count(MERGED_RUN)) == (set(doubtful), 1)
    run = repo.snapshot().find("parametrised").last_run
    assert run.summary == "2 passed, 1 skipped"
    assert "t.py::test_each[c::d]" in run.log.read_text()
    assert repo.item("class")["evidence"].endswith(": 2 passed")
    assert repo.git("status", "--porcelain") == "M feature_list.json"


def test_a_test_that_leans_on_an_earlier_one_gets_no_pass_from_it(repo):
    repo.write("t.py", TESTS)
    repo.begin(*claims({name: f"{PYTEST} t.py::test_{name}" for name in ("prepares", "leans")}))
    assert sweep(repo)[0] == {"prepares": "pass", "leans": "fail"}


def test_a_merged_run_does_not_overturn_an_items_own_command(repo):
    repo.write("test_a.py", "import os\nos.lent = 1\ndef test_a(): pass\n")
    repo.write("test_b.py", "import os\ndef test_b(): assert os.lent\n")
    project = repo.begin(*claims({id: f"{PYTEST} test_{id}.py" for id in "ab"}))
    verify(project, "b")
    repo.write_ledger(*claims({id: f"{PYTEST} test_{id}.py" for id in "ab"}))
    assert sweep(repo, jobs=2)[0] == {"a": "pass", "b": "fail"}


def test_one_files_import_path_is_not_lent_to_another(repo):
    adds = "import sys\nif 'src' not in sys.path: sys.path.insert(0, 'src')\n"
    repo.write("src/app.py", "")
    for id, start in {"a": adds, "b": "", "c": adds}.items():
        repo.write(f"test_{id}.py", f"{start}import app\ndef test_it(): pass\n")
    repo.begin(*claims({id: f"{PYTEST} test_{id}.py" for id in "abc"}))
    verdicts, heard = sweep(repo, jobs=2)
    assert (verdicts, heard.alone) == ({"a": "pass", "b": "error", "c": "pass"}, {"b"})
    assert "src/app.py is not on Python's path" in repo.snapshot().find("b").last_run.summary


def test_a_hanging_test_is_stopped_and_left_out_of_the_next_run(repo, hang):
    test = f"import os, signal\ndef test_hangs(): os.system({hang + ' &'!r}); signal.pause()\n"
    repo.write("test_fine.py", FINE + test)
    [hangs] = claims({"hangs": f"{PYTEST} test_fine.py::test_hangs"})
    repo.begin(*claims(TWO), hangs)
    verdicts, heard = sweep(repo)
    assert verdicts == {"one": "pass", "two": "pass", "hangs": "timeout"}
    assert heard.ids == [MERGED_RUN, MERGED_RUN, "hangs"]


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"sub/test_bad.py": "import os\ndef test_x(): os._exit(0)"}, "pass"),
        ({"sub/test_bad.py": FINE, "sub/conftest.py": "import no_such_package"}, "error"),
    ],
    ids=["crash", "conftest"],
)
def test_what_spoils_a_merged_run_is_left_out_of_the_next(repo, files, verdict):
    for name, text in (files | {"test_fine.py": FINE}).items():
        repo.write(name, text)
    repo.begin(*claims(TWO | {"bad": f"{PYTEST} sub/test_bad.py"}))
    verdicts, heard = sweep(repo)
    assert verdicts == {"one": "pass", "two": "pass", "bad": verdict}
    assert heard.alone == {"bad"}


def test_an_exit_code_that_the_report_does_not_explain_grants_nothing(repo):
    repo.write("test_fine.py", FINE + "def test_bad(): assert False\n")
    repo.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1\n")
    repo.begin(*claims({"one": TWO["one"], "bad": f"{PYTEST} test_fine.py::test_bad"}))
    assert sweep(repo, jobs=2)[0] == {"one": "fail", "bad": "fail"}


def test_an_items_own_timeout_holds_in_a_merged_run(repo):
    repo.write("test_fine.py", FINE + "import time\ndef test_slow(): time.sleep(0.4)\n")
    [slow] = claims({"slow": f"{PYTEST} test_fine.py::test_slow"})
    repo.begin(*claims(TWO), slow | {"timeout": 0.3})
    assert sweep(repo)[0] == {"one": "pass", "two": "pass", "slow": "timeout"}
