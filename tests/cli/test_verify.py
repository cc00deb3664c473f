import json
import signal
import subprocess
import sys

import psutil
import pytest

from featledger_cli.progress import LIVE_BYTES
from support import feature


def verdicts(done):
    return {result["id"]: result["verdict"] for result in done.json["results"]}


def test_a_pass_exits_0_with_the_output_on_stderr(repo, cli):
    repo.write("said.txt", "all is well\n")
    repo.begin(feature("A", command="grep well said.txt"))
    done = cli("verify", "A", "--json")
    assert (done.code, verdicts(done), done.json["skipped"]) == (0, {"A": "pass"}, [])
    assert "all is well" in done.err
    assert repo.item("A")["status"] == "passing"


def test_a_failure_exits_1(repo, cli):
    repo.begin(feature("A", command="test -f gone"))
    done = cli("verify", "A")
    assert done.code == 1
    assert done.out.startswith("✗ A  fail")


@pytest.mark.parametrize("target", ["A", "--all"])
def test_no_command_is_no_success(repo, cli, target):
    repo.begin(feature("A", "passing", ["Open the app.", "touch the Save button"]))
    done = cli("verify", target, "--json")
    assert (done.code, done.json["error"]["code"]) == (2, "no_command")


def test_timeout_overrides_the_setting(repo, cli):
    repo.begin(feature("A", command="bash -c 'sleep 300'"))
    done = cli("verify", "A", "--timeout", "0.2", "--json")
    assert (done.code, verdicts(done)) == (1, {"A": "timeout"})


@pytest.mark.slow
def test_a_sweep_shows_output_only_for_failures(repo, cli):
    repo.write("good.sh", "echo chatter; echo fine")
    repo.write("bad.sh", "echo the cause; echo FAILED; exit 1")
    repo.begin(
        feature("A", "passing", "sh good.sh"), feature("B", "passing", "sh bad.sh"), feature("C", "passing")
    )
    done = cli("verify", "--all")
    assert done.code == 1
    assert "chatter" not in done.err
    assert done.err.count("the cause") == 1
    assert "Ran the checks of 2 items: 1 pass, 1 fail" in done.out
    assert "Skipped C" in done.out
    assert verdicts(cli("verify", "--all", "--json")) == {"A": "pass", "B": "fail"}
    assert verdicts(cli("verify", "--all", "--force", "--json")) == {"A": "pass", "B": "fail"}


def test_a_red_project_check_shows_its_output_once(repo, cli):
    repo.write("lint.sh", "echo the cause; echo FAILED; exit 1")
    repo.write(".featledger.toml", 'check = "sh lint.sh"')
    repo.begin(feature("A", "passing", "test -d .git"), feature("B", "passing", "test -d ."))
    done = cli("verify", "--all", "--json")
    assert (done.code, set(verdicts(done).values())) == (1, {"check_failed"})
    assert done.err.count("  the cause\n") == 1


def test_escapes_in_output_do_not_reach_the_terminal(repo, cli):
    repo.write("noise", b"\x1b[2J\x1b]0;title\x07\x1b[31m[/] red\n10%\r100%\n\xff")
    repo.begin(feature("A", command="sh -c 'cat noise'"))
    piped, shown = cli("verify", "A").err, cli("verify", "A", typed="").err
    assert "  [/] red\n  100%\n" in piped
    assert "\x1b" not in piped
    assert "31m" in shown
    assert "\x1b[2J" not in shown
    assert "\x1b]" not in shown


def test_a_flood_is_bounded_and_keeps_its_end(repo, cli):
    repo.write("flood.sh", "seq 1 600000; echo the end")
    repo.begin(feature("A", command="sh flood.sh"))
    done = cli("verify", "A")
    assert len(done.err) < 3 * LIVE_BYTES
    assert "left out" in done.err
    assert done.err.endswith("  600000\n  the end\n")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cancels_the_check_and_leaves_no_process(repo, stop):
    repo.write("wait.sh", "echo $$; exec sleep 300")
    repo.begin(feature("A", command="sh wait.sh"))
    with subprocess.Popen(
        [sys.executable, "-m", "featledger_cli", "verify", "A", "--json"],
        cwd=repo.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A suite that runs in the background or under nohup would hand the signal down as ignored.
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as running:
        check = psutil.Process(next(int(line) for line in running.stderr if line.strip().isdigit()))
        running.send_signal(stop)
        out, _ = running.communicate(timeout=60)
    assert (running.returncode, json.loads(out)["results"][0]["verdict"]) == (1, "cancelled")
    assert not check.is_running() or check.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("which", ["A", "--all"])
def test_nothing_to_run_says_how_to_find_a_test(repo, cli, which):
    repo.write_ledger(feature("A", "passing"))
    done = cli("verify", which)
    assert done.code == 2
    assert "`featledger prove`" in done.err and "`featledger bind --suggest`" in done.err
