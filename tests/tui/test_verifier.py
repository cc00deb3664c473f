import os
import pty
import select
import signal
import subprocess
import sys

import psutil
import pytest

from featledger.gate.auto_check import set_auto_check
from featledger.gate.verification import verify
from support import feature


@pytest.fixture
def valve(tmp_path):
    """A named pipe: a command that reads it waits until the test writes to it."""
    os.mkfifo(tmp_path / "valve")
    return tmp_path / "valve"


@pytest.mark.slow
async def test_output_streams_before_the_verdict(repo, workbench, valve):
    repo.write("check.sh", f"printf '\\033[31mwarming up\\033[0m\\n'; cat {valve}")
    async with workbench(repo.begin(feature("F1", command="sh check.sh")), size=(80, 24)) as person:
        await person.press("v")
        await person.sees("warming up")
        await person.sees("F1 running")
        ours, theirs = (next(iter(person.deck.verifier.render_line(y))) for y in (0, 1))
        assert theirs.text == "warming up"
        assert theirs.style.color != ours.style.color
        valve.write_text("done\n")
        await person.sees("✓ pass F1")
        await person.sees("now verified")
        await person.sees("1 of 1 proven")


@pytest.mark.slow
async def test_the_panel_follows_the_tail_until_it_is_scrolled(repo, workbench, valve):
    repo.write("check.sh", f"seq -f 'row %g.' 200; cat {valve}")
    async with workbench(repo.begin(feature("F1", command="sh check.sh"))) as person:
        await person.press("v")
        await person.sees("row 200.")
        await person.press("L", "g")
        valve.write_text("the end\n")
        await person.sees("Verifier: F1 ✓ pass")
        assert "row 1." in person.text("verifier")
        await person.press("G")
        await person.sees("the end")


@pytest.mark.slow
async def test_wide_output_is_not_cut_off(repo, workbench):
    repo.write("noise", f"{'=' * 55} 1 passed {'=' * 55}\n{'word ' * 20}finale\nover\n")
    async with workbench(repo.begin(feature("F1", command="cat noise")), size=(80, 24)) as person:
        await person.press("v")
        await person.sees("word finale")
        assert sum("=" in line for line in person.text("verifier").splitlines()) == 1


@pytest.mark.slow
async def test_cancel_stops_the_run_and_empties_the_queue(repo, workbench, valve):
    project = repo.begin(feature("F1", command=f"cat {valve}"), feature("F2", command="touch ran"))
    async with workbench(project) as person:
        await person.press("v", "j", "v")
        await person.sees("1 waiting: F2")
        await person.sees("F1 running")
        await person.press("x")
        await person.sees("cancelled F1  after", "verifier")
    assert not (repo.root / "ran").exists()


@pytest.mark.slow
async def test_a_cancelled_sweep_says_how_far_it_got(repo, workbench, valve):
    project = repo.begin(feature("F1", "passing", f"cat {valve}"), feature("F2", "passing", "test -d ."))
    async with workbench(project) as person:
        await person.press("V")
        await person.sees("F1 running")
        await person.press("x")
        await person.sees("Cancelled: 0 of 2 verified", "verifier")
        assert "Skipped" not in person.text("verifier")


@pytest.mark.slow
async def test_a_retry_is_labelled_and_a_new_run_is_not(repo, workbench, valve):
    repo.write("check.sh", f"test -e ../tried || {{ touch ../tried; exit 1; }}; cat {valve}")
    async with workbench(repo.begin(feature("F1", "passing", "sh check.sh"))) as person:
        await person.press("v")
        await person.sees("F1 retrying", "verifier")
        await person.press("v")
        valve.write_text("ok\n")
        await person.sees("F1 running", "verifier")
        assert "retrying" not in person.text("verifier")


async def test_the_border_names_auto_check(repo, workbench, valve):
    project = repo.begin(feature("F1", "passing", f"cat {valve}"))
    set_auto_check(project, True)
    async with workbench(project) as person:
        session, key = person.app.main.session, person.deck.tab.entry().key
        session.submit(lambda: session.queue().add_unattended([key]))
        await person.sees("Verifier: auto-verify, F1 running")


@pytest.mark.slow
async def test_a_sweep_shows_progress_and_finds_the_false_claim(repo, workbench, valve):
    project = repo.begin(feature("F1", "passing", "test -f absent"), feature("F2", "passing", f"cat {valve}"))
    async with workbench(project) as person:
        await person.press("V")
        await person.sees("1 of 2", "verifier")
        valve.write_text("ok\n")
        await person.sees("Ran 2", "verifier")
        await person.sees("✗ fail F1", "verifier")
        await person.sees("F1  false claim", "features")
        await person.sees("F2  verified", "features")


@pytest.mark.slow
async def test_a_run_in_another_process_is_tailed(repo, workbench, valve):
    repo.write("app.py", "")
    repo.write("check.sh", f"test -f app.py || exit 1; echo from the agent; cat {valve}")
    async with workbench(repo.begin(feature("F1", command="sh check.sh"))) as person:
        command = [sys.executable, "-m", "featledger_cli", "verify", "F1"]
        agent = subprocess.Popen(command, cwd=repo.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            await person.sees("from the agent", "verifier")
            await person.sees("run by another process")
            valve.write_text("last words\n")
            await person.sees("✓ pass F1", "verifier")
            await person.sees("last words", "verifier")
        finally:
            agent.terminate()
            agent.wait()


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], 20)[0], seen[-2000:]
        seen += os.read(terminal, 65536)


@pytest.mark.parametrize("ending", ["quit", "terminate", "hang up", "kill"])
@pytest.mark.slow
def test_no_process_outlives_the_workbench(repo, valve, ending):
    repo.write("check.sh", f"cat {valve} & echo underway; wait")
    repo.begin(feature("F1", command="sh check.sh"))
    terminal, side = pty.openpty()
    command = [sys.executable, "-m", "featledger_cli"]
    env = os.environ | {"TERM": "xterm-256color", "COLUMNS": "140", "LINES": "40"}
    app = psutil.Popen(command, cwd=repo.root, env=env, stdin=side, stdout=side, stderr=side)
    os.close(side)
    try:
        read_until(terminal, b"thing F1")
        os.write(terminal, b"v")
        read_until(terminal, b"underway")
        checks = [child for child in app.children(recursive=True) if child.name() in ("cat", "sh")]
        assert checks
        if ending == "hang up":
            os.close(terminal)
            app.send_signal(signal.SIGHUP)
        elif ending == "kill":
            app.kill()
            os.close(terminal)
        else:
            os.write(terminal, b"q") if ending == "quit" else app.terminate()
            read_until(terminal, b"\x1b[?1049l")
            os.close(terminal)
        app.wait(60)
        if ending == "kill":
            psutil.wait_procs(checks, 20)
        assert not [child for child in checks if child.is_running() and child.status() != "zombie"]
        run = repo.snapshot().latest_run
        assert run.interrupted if ending == "kill" else run.verdict == "cancelled"
        valve.unlink()
        valve.touch()
        assert verify(repo.open(), "F1").passed
    finally:
        if app.poll() is None:
            app.kill()
