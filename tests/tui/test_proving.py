import os
import runpy
import sys
from pathlib import Path

import psutil
import pytest

from featledger.model.proving import Judged, Outcome
from featledger.snapshot.build import take_snapshot
from featledger.views.proving import ProvingState
from featledger_tui.panes.headline import Headline
from featledger_tui.proving.bars import headline
from support import feature

PICTURE = Path(__file__).resolve().parents[2] / "scripts" / "prove_picture.py"


@pytest.fixture(autouse=True)
def with_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]))


async def proved(person):
    await person.sees("nothing is written yet")


@pytest.mark.controls
@pytest.mark.slow
async def test_from_prose_to_the_truth_and_back(tmp_path, workbench):
    project = runpy.run_path(str(PICTURE))["build"](tmp_path / "shop", without=("F2", "F3"))
    before = project.ledger.read_bytes()
    async with workbench(project, size=(80, 24)) as person:
        await person.sees("p tries to prove 5 claims", "headline")
        await person.press("p", "q")
        await person.sees("p shows 4 results, 1 proven", "headline")
        await person.press("p")
        await proved(person)
        assert "Enter takes 1 proven  " in person.text()
        await person.press("j")
        await person.sees("“Tidy the constants”")
        await person.press(*"jj")
        await person.sees('assert FOOTER.startswith("Thank you")')
        assert "[ ] F6" in person.text()
        await person.press("y", "escape", "p")
        await person.sees("Enter takes 1 proven  ")
        assert project.ledger.read_bytes() == before

        await person.press(*"jjjyA")
        await person.sees("Enter takes 1 proven, binds 1 guessed, records 1 failing, reopens 1")
        await person.press("enter")
        await person.until(
            lambda: "Recorded 2 pass, 1 fail, 1 reopened. U takes it all back." in person.toasts
        )
        standings = [entry.standing for entry in take_snapshot(project).entries]
        assert standings == ["verified", "regressed", "not_started", "verified", "claimed"]
        await person.press("U")
        await person.until(lambda: project.ledger.read_bytes() == before)


@pytest.mark.slow
async def test_escape_ends_a_suite_that_hangs(repo, workbench):
    pid = repo.root.parent / "pid"
    repo.write(
        "tests/test_search.py",
        f"import os, time\ndef test_search(capsys):\n    open({str(pid)!r}, 'w').write(str(os.getpid()))\n"
        "    with capsys.disabled():\n        print('be' + 'gun')\n    time.sleep(600)\n",
    )
    project = repo.begin(feature("F1", True, description="Search: tests/test_search.py"))
    before = project.ledger.read_bytes()
    async with workbench(project, size=(80, 24)) as person:
        await person.press("p")
        await person.sees("begun")
        await person.press("enter", "escape")
        await person.until(lambda: not psutil.pid_exists(int(pid.read_text())))
        await person.sees("p tries to prove 1 claim", "headline")
    assert project.ledger.read_bytes() == before


@pytest.mark.slow
async def test_a_missing_environment_is_set_up_only_at_its_key(repo, workbench, monkeypatch):
    # The real command would download packages.
    monkeypatch.setattr(
        "featledger.proving.readiness.setup_command", lambda *_: "touch tests/needed_library.py"
    )
    repo.write(
        "tests/test_search.py", "import needed_library\ndef test_search():\n    assert needed_library\n"
    )
    project = repo.begin(feature("F1", True, description="Search: tests/test_search.py"))
    async with workbench(project) as person:
        await person.press("p")
        await person.sees("s sets it up and proves again: touch tests/needed_library.py")
        assert not (repo.root / "tests/needed_library.py").exists()
        await person.press("s")
        await person.until((repo.root / "tests/needed_library.py").exists)
        await person.stops_seeing("sets it up")
        await proved(person)
        assert "cannot run" not in person.text()


@pytest.mark.parametrize(("tried", "status"), [(False, "1 of 2"), (True, "all sorted; finding what broke 1")])
def test_a_failing_claim_counts_as_sorted_before_its_commit_is_found(tried, status):
    results = [
        Judged("a", "A", "", Outcome.FAILING, settled=False),
        Judged("b", "B", "", Outcome.GUESS, settled=tried),
    ]
    assert status in headline("shop", ProvingState(running=True), results, 2, 80)[0].plain


@pytest.mark.slow
async def test_a_failure_taken_before_its_commit_is_found_is_still_traced(repo, workbench, monkeypatch):
    monkeypatch.setattr("featledger.proving.prove.find_guilty", lambda *_: ())
    repo.write("state", "good")
    project = repo.begin(feature("F1", "passing", "grep -q good state"))
    repo.write("state", "bad")
    repo.commit("Spoil it")
    async with workbench(project, size=(80, 24)) as person:
        await person.press("p")
        await proved(person)
        await person.press("f", "enter")
        await person.sees("Spoil it")
        assert take_snapshot(project).find("F1").standing == "regressed"


def test_counts_without_words_show_each_mark_once(repo):
    top = Headline(take_snapshot(repo.begin(feature("F1"))), read_only=False)
    top.standings = {"verified": 6, "regressed": 1, "false_claim": 2}
    assert top.under_bar(20).plain.split() == ["✓", "6", "✗", "3"]
