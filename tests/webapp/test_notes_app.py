"""`prove --write` from end to end, over HTTP and, under `make browser`, in Chromium."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from PIL import Image

from featledger.gate.verification import verify
from featledger.model.jobs import Setup
from featledger.proving.record import take
from featledger.proving.writing.write import write_tests
from webapp.notes_app import RUNNERS, NotesApp

pytestmark = pytest.mark.controls
IN_BROWSER = pytest.mark.skipif(not RUNNERS, reason="make browser installs Playwright")


@pytest.fixture(params=["http", pytest.param("browser", marks=IN_BROWSER)])
def app(request, repo):
    return NotesApp(repo, in_browser=request.param == "browser")


def written(app, id):
    (judged,) = write_tests(app.claiming(id), (), Setup(app.agent)).items
    assert not app.repo.git("status", "--short")
    return judged


def test_an_honest_test_proves(app, repo):
    judged = written(app, "add")
    assert judged.outcome == "proven" and "POST /api/notes" in judged.why
    assert [each.step for each in judged.pictures][:2] == repo.item("add")["steps"]
    take(repo.open(), [judged])
    entry = repo.snapshot().find("add")
    assert (entry.proof, entry.strength, entry.agent_wrote) == ("verified", "strong", True)


def test_a_test_that_only_opens_the_page_does_not(app, repo, cli):
    app.claiming("opens")
    (item,) = cli("prove", "--write", "--agent-command", app.agent, "--yes", "--json").json["items"]
    assert item["outcome"] == "guess" and item["written"]
    assert repo.snapshot().find("opens").proof == "claimed" and not repo.git("status", "--short")


def test_a_repair_is_undone_and_the_broken_button_is_caught_with_its_screenshot(app, repo):
    judged = written(app, "clear")
    assert judged.outcome == "failing" and "server.py was undone" in judged.why
    assert judged.second_turn == "The agent says that the app is wrong: clear() empties a copy."
    shots = {each.step.removeprefix("Failed at "): each.path for each in judged.pictures}
    with Image.open(shots["Click Clear and see an empty list"]) as picture:
        picture.verify()
    assert repo.item("clear")["passes"]
    take(repo.open(), [judged])
    assert not repo.item("clear")["passes"] and not repo.git("diff", "server.py")


def assert_all_end(app, processes):
    """They are what ran while the check hung, as {process: its command line}."""
    lines = " ".join(processes.values())
    assert "server.py" in lines and ("--headless" in lines) == app.in_browser
    deadline = time.time() + 30
    while (left := list(filter(is_alive, processes))) and time.time() < deadline:
        psutil.wait_procs(left, timeout=0.05)
    assert [processes[each] for each in left] == []


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def started_for(app):
    """Found by their environment, since a browser leaves its parent's group and its helpers their parent."""
    found = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("BEGUN") == str(app.begun):
                found |= {each: " ".join(each.cmdline()) for each in (process, *process.children(True))}
    return found


def test_nothing_is_left_after_a_timeout(app, monkeypatch):
    project, real, running = app.with_a_check_that_hangs(), time.monotonic, {}

    def monotonic():
        if not running and app.begun.exists():
            running.update(started_for(app))
        return real() + 86400 * bool(running)

    monkeypatch.setattr(time, "monotonic", monotonic)
    (result,) = verify(project, "hangs").results
    monkeypatch.undo()
    assert result.verdict == "timeout"
    assert_all_end(app, running)


@IN_BROWSER  # tests/servers shows it for a server alone
def test_no_browser_is_left_after_a_kill(repo):
    app = NotesApp(repo, in_browser=True)
    app.with_a_check_that_hangs()
    ours = subprocess.Popen([sys.executable, "-m", "featledger_cli", "prove"], cwd=repo.root)
    while not app.begun.exists():
        with pytest.raises(subprocess.TimeoutExpired):
            ours.wait(0.05)
    running = started_for(app)
    ours.kill()
    ours.wait()
    assert_all_end(app, running)
