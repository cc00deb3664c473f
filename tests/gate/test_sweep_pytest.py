"""Merged pytest runs, held to what each command says alone."""

import random
import sys
from threading import Event

import pytest

from featledger.model.runs import MERGED_RUN
from featledger.testsuites.batch.merger import Invocation
from featledger.testsuites.batch.run import run_checks
from support import sized
from sweeping import PYTEST, claims, sweep

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere each command runs alone")

TESTS = """
import pytest
def test_a(): print("only a")
def test_ab(): assert 20 == 26
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.parametrize("n", ["a b", "c::d"])
def test_each(n): pass
@pytest.mark.parametrize("n", [1, 10])
def test_small(n): assert n < 5
class TestCart:
    def test_adds(self): pass
    def test_removes(self): pass
class TestCarts:
    def test_adds(self): assert False
def test_crashes(): import os; os.abort()
"""
FINE = "def test_one(): pass\ndef test_two(): pass\n"
TWO = {"one": f"{PYTEST} test_fine.py::test_one", "two": f"{PYTEST} test_fine.py::test_two"}
# For each kind of state: how to leave it behind, and how to see it.
STATE = {
    "global": ("import state; state.seen.append(1)", "__import__('state').seen"),
    "import": ("import package.part", "hasattr(__import__('package'), 'part')"),
    "path": ("sys.path.insert(0, ROOT + '/src')", "importlib.util.find_spec('app')"),
    "environment": ("os.environ['LENT'] = '1'", "'LENT' in os.environ"),
    "folder": ("os.chdir(ROOT + '/src')", "os.path.exists('app.py')"),
    "fixture": ("basket.append(1)", "basket"),
    "temporary file": (
        "(tmp_path_factory.getbasetemp() / 'x').touch()",
        "(tmp_path_factory.getbasetemp() / 'x').exists()",
    ),
}
AT_IMPORT = ("global", "import", "path", "environment")


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # so that all litter is the sweep's
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def run(repo, tmp_path, arguments, timeout=60, **options):
    """Each command's judgement by its arguments, and the arguments of those that ran alone."""
    checks = {
        Invocation(f"{PYTEST} {words}", timeout, tmp_path / f"{n}.log"): words
        for n, words in enumerate(arguments)
    }
    alone = []
    results = run_checks(
        list(checks),
        cwd=repo.root,
        root=repo.root,
        cancel=Event(),
        on_start=lambda check, _: check and alone.append(checks[check]),
        **options,
    )
    return {checks[check]: result.judgement for check, result in results}, alone


def verdicts(repo, tmp_path, arguments, **options):
    judgements, alone = run(repo, tmp_path, arguments, **options)
    assert alone == []
    return [judgements[words].verdict for words in arguments]


def generate_suite(repo, chance):
    """Files whose imports and tests leave state behind, need it, or need its absence. Returns the targets."""
    start = f"import importlib.util, os, sys\nROOT = {str(repo.root)!r}\n"
    for name in ("package/__init__.py", "package/part.py", "src/app.py"):
        repo.write(name, "")
    repo.write("state.py", "seen = []\n")
    repo.write("conftest.py", "import pytest\n@pytest.fixture(scope='session')\ndef basket(): return []\n")
    repo.write("b/conftest.py", start + STATE[chance.choice(AT_IMPORT)][0])
    kinds, targets = chance.sample(sorted(STATE), 2), []
    for file in ("a/test_a.py", "b/test_b.py"):
        lines = [STATE[kind][0] for kind in kinds if kind in AT_IMPORT and chance.random() < 0.3]
        for number, kind in enumerate(kinds * 2):
            leave, see = STATE[kind]
            body = f"found = bool({see}); {leave}; assert found is {chance.random() < 0.5}"
            lines.append(f"def test_{number}(basket, tmp_path_factory): {body}")
            targets.append(f"{file}::test_{number}")
        repo.write(file, start + "\n".join(lines))
    return [*targets, " ".join(chance.sample(targets, 2)), "a/test_a.py"]


@pytest.mark.sized
@pytest.mark.parametrize("seed", range(sized(1, 30)))
@pytest.mark.slow
def test_merged_and_single_runs_agree_on_suites_with_shared_state_in_any_order(repo, tmp_path, seed):
    chance = random.Random(seed)
    targets = generate_suite(repo, chance)

    def essence(judgements):
        return {words: (each.verdict, each.cause, each.tests) for words, each in judgements.items()}

    single = essence(run(repo, tmp_path, targets, merge=False)[0])
    for _ in range(2):
        merged, alone = run(repo, tmp_path, chance.sample(targets, len(targets)))
        assert (essence(merged), alone) == (single, [])


@pytest.mark.slow
def test_each_item_of_a_sweep_has_its_own_verdict_and_log(repo):
    repo.write("pytest.ini", "[pytest]\naddopts = -x -s\n")
    repo.write("t.py", TESTS)
    repo.write("test_broken.py", "def test_x(:\n")
    cases = {
        "prefix": ("t.py::test_a", "pass"),
        "parametrised": ("t.py::test_each", "pass"),
        "one case": ("'t.py::test_small[1]'", "pass"),
        "class": ("t.py::TestCart", "pass"),
        "several": ("t.py::test_a ./t.py::TestCart::test_adds", "pass"),
        "longer name": ("t.py::test_ab", "fail"),
        "other case": ("'t.py::test_small[10]'", "fail"),
        "other class": ("t.py::TestCarts", "fail"),
        "crash": ("t.py::test_crashes", "fail"),
        "skipped": ("t.py::test_skipped", "empty"),
        "xpass": ("t.py::test_xpass", "empty"),
        "missing": ("t.py::test_gone", "empty"),
        "uncollectable": ("test_broken.py::test_x", "fail"),
        "uncollectable too": ("test_broken.py::test_y", "fail"),
    }
    items = claims({id: f"{PYTEST} {words}" for id, (words, _) in cases.items()})
    repo.begin(*items)
    found, heard = sweep(repo)
    assert found == {id: verdict for id, (_, verdict) in cases.items()}
    assert heard.ids[0] == MERGED_RUN
    assert sorted(heard.ids[1:]) == sorted(id for id in found if found[id] == "fail")  # each one's retry
    logs = {entry.id: entry.last_run.log.read_text() for entry in repo.snapshot().entries}
    assert {id for id, text in logs.items() if "only a" in text} == {"prefix", "several"}
    assert repo.git("status", "--porcelain") == "M feature_list.json"


@pytest.mark.parametrize(
    ("loading", "test"),
    [
        ("import tempfile; HOME = tempfile.mkdtemp(dir=os.environ['OUT'])", "os.mkdir(HOME + '/mine')"),
        ("open(DB := os.environ['OUT'] + '/db', 'w').close()", "os.remove(DB)"),
        ("DATA = open(__file__)", "assert DATA.read()"),
        (
            "T = threading.Thread(target=threading.Event().wait, daemon=True); T.start()",
            "assert T.is_alive()",
        ),
        ("import random; random.seed(1)", "assert random.random() == random.Random(1).random()"),
    ],
    ids=["folder", "file", "descriptor", "thread", "seed"],
)
def test_what_loading_sets_up_is_each_commands_own(repo, tmp_path, loading, test):
    repo.write("t.py", f"import os, threading\n{loading}\ndef test_a(): {test}\ndef test_b(): {test}\n")
    found = verdicts(repo, tmp_path, ["t.py::test_a", "t.py::test_b"], env={"OUT": str(tmp_path)})
    assert found == ["pass", "pass"]


@pytest.mark.slow
def test_a_process_that_a_test_leaves_running_serves_no_other(repo, tmp_path):
    text = f"""
import fcntl, subprocess
def lock():
    fcntl.flock(file := open({str(tmp_path / "lock")!r}, "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    return file
def test_a(): subprocess.Popen(["sleep", "300"], stdin=lock(), start_new_session=True)
def test_b(): lock()
"""
    repo.write("t.py", text)
    assert verdicts(repo, tmp_path, ["t.py::test_a", "t.py::test_b"]) == ["pass", "pass"]


@pytest.mark.slow
def test_a_broken_conftest_and_an_exit_code_count_only_where_they_apply(repo, tmp_path):
    for folder in ("bad", "strict", "good"):
        repo.write(f"{folder}/test_{folder}.py", FINE)
    repo.write("bad/conftest.py", "import no_such_package")
    repo.write("strict/conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1\n")
    targets = [
        f"{name}/test_{name}.py::test_{n}" for name in ("bad", "strict", "good") for n in ("one", "two")
    ]
    assert verdicts(repo, tmp_path, targets) == ["error", "error", "fail", "fail", "pass", "pass"]


@pytest.mark.slow
def test_a_plugin_of_the_project_is_not_shared(repo, tmp_path):
    repo.write("pytest.ini", "[pytest]\naddopts = -p mine\n")
    repo.write("mine.py", "")
    repo.write("t.py", FINE)
    judgements, alone = run(repo, tmp_path, targets := ["t.py::test_one", "t.py::test_two"])
    assert ([each.verdict for each in judgements.values()], alone) == (["pass", "pass"], targets)


@pytest.mark.slow
def test_an_items_own_timeout_holds_in_a_merged_run(repo):
    repo.write("test_fine.py", FINE + "import signal\ndef test_hangs(): signal.pause()\n")
    [hangs] = claims({"hangs": f"{PYTEST} test_fine.py::test_hangs"})
    one, two = claims(TWO)
    repo.begin(one, hangs | {"timeout": 0.5}, two)
    found, heard = sweep(repo)
    assert (found, heard.ids) == ({"one": "pass", "hangs": "timeout", "two": "pass"}, [MERGED_RUN])


@pytest.mark.slow
def test_files_that_share_a_session_start_share_no_import_and_keep_their_assertions(repo, tmp_path):
    repo.write("state.py", "seen = []\n")
    text = "import state\nstate.seen.append(1)\ndef test_own(): assert state.seen == [1]\n"
    for name in "ab":
        repo.write(f"{name}.py", text + "def test_bad(): assert len(state.seen) == 26\n")
    targets = [f"{name}.py::test_{test}" for test in ("own", "bad") for name in "ab"]
    judgements, alone = run(repo, tmp_path, targets)
    assert ([judgements[each].verdict for each in targets], alone) == (["pass", "pass", "fail", "fail"], [])
    assert all("1 == 26" in judgements[each].reason for each in targets[2:])
