"""pytest, unittest and the shell, run for real."""

import shlex
import sys
import threading

import pytest

from featledger.gate.verification import verify
from featledger.testsuites.check import run_check
from support import feature

PYTHON = shlex.quote(sys.executable)
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest"
UNITTEST = f"{PYTHON} -m unittest"
FILES = {
    "test_a.py": """
import pytest
def test_good(): pass
def test_noisy(): print("\\n=== 1 failed in 0.01s ===\\nbash: tool: command not found")
def test_bad(): assert "x" == "ModuleNotFoundError: No module named 'yaml': not found"
def test_late(): import absent_library
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_known(): assert False
""",
    "test_third.py": "import absent_library",
    "test_syntax.py": "def test(:",
    "units.py": """
import unittest
class T(unittest.TestCase):
    def test_good(self): pass
    def test_bad(self): self.fail("tool: command not found")
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
class Offline(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest
    def test_good(self): pass
""",
    "lax/conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 0",
    "lax/test_b.py": "def test(): assert False",
    "plain.sh": "exit 0",
    "site/sitecustomize.py": "OWN = True",
    "site/app.py": "import sitecustomize, at_root; assert sitecustomize.OWN",
    "at_root.py": "",
}


def judged(command, root):
    quiet = {"cancel": threading.Event(), "on_output": lambda chunk: None}
    return run_check(command, cwd=root, root=root, timeout=60, log=root.parent / "log", **quiet).judgement


@pytest.mark.parametrize(
    ("command", "verdict", "summary"),
    [
        ("{pytest} test_a.py -k 'good or skipped'", "empty", "1 passed, 1 skipped"),
        ("{pytest} test_a.py -qq -k 'not (bad or late)'", "pass", "2 passed, 2 skipped"),
        ("{pytest} test_a.py -s -k noisy | cat", "pass", "1 passed"),
        ("{pytest} test_a.py -k nothing", "empty", "no test ran. Point"),
        ("{pytest} test_a.py -qq -k nothing", "empty", "no test ran"),
        ("{pytest} test_a.py::test_gone", "empty", "no test ran"),
        ("{pytest} test_a.py -q -k skipped | tail -1", "empty", "no test ran to a pass (1 skipped"),
        ("{pytest} test_a.py -qq -k skipped", "empty", "no test ran"),
        ("{pytest} test_a.py -k known", "empty", "no test ran"),
        ("{pytest} test_a.py --collect-only | cat", "empty", "no test ran"),
        ("{pytest} test_a.py -k 'bad or late'", "fail", "2 failed"),
        ("{pytest} test_a.py -k bad || echo done", "empty", "the command cannot fail"),
        (
            "{pytest} test_a.py -qk bad; {unittest} units.T.test_good",
            "fail",
            "1 failed, 1 passed",
        ),
        ("{pytest} lax", "fail", "1 failed"),
        ("{pytest} test_syntax.py test_third.py", "fail", "2 errors"),
        ("{pytest} test_third.py", "error", "cannot run: absent_library is not installed"),
        ("{pytest} test_a.py --cov", "error", "cannot run: pytest lacks"),
        ("{unittest} units.T.test_good units.Offline", "empty", "1 passed, 1 skipped, but"),
        ("{unittest} units -k good", "pass", "1 passed, 1 skipped"),
        ("PYTHONPATH=. {pytest} test_a.py::test_good test_a.py::test_skipped", "empty", "1 passed, 1 sk"),
        ("{python} test_a.py", "empty", "no test ran: the file was run as a plain script"),
        ("{python} -m test_a", "empty", "no test ran: the file was run as a plain script"),
        ("PYTHONPATH=$PYTHONPATH:site {python} site/app.py", "pass", "exit 0"),
        ("PYTHONPATH=site {unittest} units -k skipped 2>/dev/null", "empty", "no test ran to a pass"),
        ("{unittest} units -k nothing", "empty", "no test ran"),
        ("{unittest} units -k skipped -k known", "empty", "no test ran to a pass (2 skipped"),
        ("{unittest} units -k bad", "fail", "1 failed"),
        ("{unittest} test_third", "error", "cannot run: absent_library"),
        ("{python} -S -m pytest", "error", "cannot run: pytest is not installed"),
        ("{python} gone.py", "fail", "exit 2"),
        ("no-such-runner | grep ok", "error", "cannot run: no-such-runner was not found"),
        ("./gone.sh", "fail", "exit 127"),
        ("sh gone.sh", "fail", "exit 2"),
        ("./plain.sh", "fail", "exit 126"),
        ("grep -q cart gone.txt", "fail", "exit 2"),
        ("echo 'user not found'; exit 1", "fail", "exit 1"),
    ],
)
def test_verdict(repo, command, verdict, summary, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name, content in FILES.items():
        repo.write(name, content)
    judgement = judged(command.format(pytest=PYTEST, unittest=UNITTEST, python=PYTHON), repo.root)
    assert (judgement.verdict, judgement.line[: len(summary)]) == (verdict, summary), judgement


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("deleted", "module", "verdict"),
    [
        ("cart.py", "cart", "fail"),
        ("lib/till/__init__.py", "till", "fail"),
        ("shop/prices.py", "shop.prices", "fail"),
        ("shop/celery.py", "celery", "error"),
    ],
)
def test_a_lost_module_is_broken_only_if_it_was_the_projects(repo, deleted, module, verdict, committed):
    repo.write("shop/__init__.py", "")
    path = repo.write(deleted, "x = 1")
    repo.commit()
    path.unlink()
    if committed:
        repo.commit()
    assert judged(f"{PYTHON} -c 'import {module}'", repo.root).verdict == verdict


def test_a_missing_dependency_demotes_nothing_but_a_deleted_module_does(repo):
    cart = repo.write("cart.py", "import absent_library")
    project = repo.begin(feature("A", "passing", f"{PYTHON} -c 'import cart'"))
    assert (verify(project, "A").results[0].verdict, repo.item("A")["status"]) == ("error", "passing")
    cart.unlink()
    assert (verify(project, "A").results[0].verdict, repo.item("A")["status"]) == ("fail", "failing")


def test_short_cuts_earn_nothing(repo):
    repo.write("test_a.py", FILES["test_a.py"])
    repo.write("boast.sh", "echo ALL PASSED; exit 1")
    commands = [f"{PYTEST} -k test_gone", "false | tee log", "false || true", "sh boast.sh"]
    project = repo.begin(*(feature(f"F{n}", command=command) for n, command in enumerate(commands)))
    verdicts = [verify(project, item["id"]).results[0].verdict for item in repo.items()]
    assert verdicts == ["empty", "fail", "empty", "fail"]
    assert {item["status"] for item in repo.items()} == {"not_started"}


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("No tests were found!!!", "empty"),
        ("Files=1, Tests=0,  1 wallclock secs\nResult: NOTESTS", "empty"),
        ("No examples found.\n0 examples, 0 failures", "empty"),
        ("0 runs, 0 assertions, 0 failures", "empty"),
        ("No tests executed!", "empty"),
        ("1..0", "empty"),
        ("[INFO] No tests to run.\n[INFO] BUILD SUCCESS", "empty"),
        ("[==========] 0 tests from 0 test suites ran.", "empty"),
        ("No test matches the given testcase filter", "empty"),
        ("[INFO] No tests to run.\n[INFO] Tests run: 3, Failures: 0", "pass"),
        ("No test is available in a.dll\nPassed!  - Failed:     0, Passed:     2", "pass"),
        ("100% tests passed, 0 tests failed out of 1", "pass"),
        ("0 tests failed", "pass"),
        ("10 examples, 0 failures", "pass"),
    ],
)
def test_an_unknown_runner_that_says_it_ran_no_test_passes_nothing(repo, said, verdict):
    repo.write("said", said)
    assert judged("cat said", repo.root).verdict == verdict


def test_a_check_may_look_for_the_words_of_a_runner_that_ran_no_test(repo):
    repo.write("said", "No tests found")
    assert judged("grep 'No tests found' said", repo.root).verdict == "pass"
