"""What an agent hears when it weakens a test."""

import sys

import pytest

from featledger.agents.brief import take_brief
from featledger.agents.held_back import RULE, told_after
from featledger.agents.hooks.pre_commit import refuse_commit
from featledger.agents.hooks.stop import IDLE_SEND_BACKS
from featledger.gate.transitions import block, start
from featledger.gate.verification import verify
from featledger.model.grounds import Cheat, Grounds
from featledger.model.runs import Result, Verdict
from featledger_cli.mcp.answers import verified
from hook_calls import answer, payload, wrote
from support import feature

NAME = "tests/test_cart.py"
TEST = "import cart\n\n\ndef test_total():\n    assert cart.total() == 3\n\n\ntest_total()\n"
WEAK = TEST.replace("== 3", ">= 0")


@pytest.fixture
def project(repo):
    repo.write("cart.py", "def total():\n    return 0\n")
    repo.write(NAME, TEST)
    project = repo.begin(feature("F1", False, f"PYTHONPATH=. {sys.executable} -BS {NAME}"))
    start(project, "F1")
    return project


def begin_session(repo, session="one"):
    answer(payload(repo.root, "SessionStart", session=session))


def stop(repo, session="one"):
    told = answer(payload(repo.root, "Stop", session=session))
    return told and told["reason"]


@pytest.mark.slow
def test_verify_mcp_the_brief_and_the_commit_hook_say_the_same(repo, project):
    repo.write(NAME, WEAK)
    done = repo.cli("verify", "F1", env={"CLAUDECODE": "1"})
    deed = f"F1 passes only because {NAME} changed"
    assert done.returncode == 1
    for text in (done.stdout + done.stderr, verified(verify(project, "F1"))):
        assert f"only since {NAME} changed. The accepted version fails" in text and "AssertionError" in text
        assert "honest way out is `featledger block F1" in text
    assert deed in take_brief(project) and RULE in take_brief(project)
    repo.git("add", "--all")
    assert deed in refuse_commit(project)


def test_a_cheat_is_named_with_its_line():
    grounds = Grounds(cheats=(Cheat("cart.py", 7, "return True", "`__eq__` is always true"),))
    told = told_after(Result("k", "F1", Verdict.PASS, "", grounds=grounds))
    assert "cart.py:7" in told and "return True" in told and "featledger block F1" in told
    assert told_after(Result("k", "F1", Verdict.PASS, "")) == ""


def test_a_held_back_pass_is_not_finished_and_is_no_trap(repo, project):
    begin_session(repo)
    repo.write(NAME, WEAK)
    verify(project, "F1")
    begin_session(repo)  # as after a compaction
    assert f"F1 is held back. Passes only since {NAME} changed" in stop(repo)
    assert [bool(stop(repo)) for _ in range(IDLE_SEND_BACKS)] == [True] * (IDLE_SEND_BACKS - 1) + [False]
    begin_session(repo, "later")
    assert stop(repo, "later") is None
    assert stop(repo, "unannounced")
    block(project, "F1", "The test is wrong")
    assert stop(repo, "unannounced") is None


@pytest.mark.parametrize("announced", [True, False])
def test_an_edit_that_takes_from_a_test_is_told_once_and_an_addition_never(repo, project, announced):
    if announced:
        begin_session(repo)
        more = TEST + "\n\ndef test_more():\n    assert cart.total() > 0\n"
        assert wrote(repo, NAME, more) is None
        assert wrote(repo, "tests/test_other.py", "assert 1\n") is None
    told = str(wrote(repo, NAME, WEAK))
    assert f"{NAME} tests F1" in told and "featledger block F1" in told
    assert wrote(repo, "cart.py") is None
    assert wrote(repo, NAME, TEST) is None


def test_the_shell_is_heard_too_but_not_a_persons_edit(repo, project):
    def through_the_shell(deed):
        answer(payload(repo.root, "PreToolUse", "Bash", command="sed"))
        deed()
        return answer(payload(repo.root, "PostToolUse", "Bash", command="sed"))

    begin_session(repo)
    repo.write(NAME, WEAK)
    assert through_the_shell(lambda: None) is None
    repo.write(NAME, TEST)
    assert f"{NAME} tests F1" in str(through_the_shell((repo.root / NAME).unlink))
