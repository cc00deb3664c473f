"""Whose fault a failure is: the code's, or the machine's."""

import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from featledger.gate.verification import verify, verify_all
from featledger.git.scratch import saved_changes
from support import LEDGER, feature

FETCH = "import sys, urllib.request as u; u.urlopen(sys.argv[1])"


def result(project, id="A"):
    return verify(project, id).results[0]


@contextmanager
def serving(folder):
    """A file server on a free loopback port, which gives its URL."""
    command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline().split()[5])}"
        finally:
            server.terminate()


@pytest.fixture
def machine(tmp_path_factory):
    """A file outside the project, which checks need."""
    path = tmp_path_factory.mktemp("machine") / "licence"
    path.touch()
    return path


def test_a_fault_of_the_machine_is_not_written_and_its_answer_does_not_outlive_it(repo, machine):
    project = repo.begin(feature("A", command=f"test -f {machine} && grep -q good app.txt"))
    repo.write("app.txt", "good")  # never committed
    assert result(project).verdict == "pass"
    ledger = (repo.root / LEDGER).read_bytes()
    repo.write("app.txt", "good, and better")
    machine.unlink()
    blamed = result(project)
    assert (blamed.verdict, blamed.effect) == ("error", "")
    assert "machine is at fault" in repo.snapshot().find("A").last_run.control
    assert (repo.root / LEDGER).read_bytes() == ledger
    assert repo.snapshot().gate.open
    machine.touch()
    repo.write("app.txt", "bad")
    assert result(project).effect.startswith("regressed")


def test_a_script_that_was_deleted_or_a_program_that_the_code_newly_needs_is_a_regression(repo):
    repo.write("app.sh", "#!/bin/sh\necho hi\n").chmod(0o755)
    repo.write("tool.sh", "true\n")
    project = repo.begin(feature("A", command="./app.sh"), feature("B", command="sh tool.sh"))
    assert [result(project, id).verdict for id in "AB"] == ["pass", "pass"]
    (repo.root / "app.sh").unlink()
    repo.write("tool.sh", "no-such-program\n")
    state = repo.git("for-each-ref"), repo.git("count-objects"), repo.git("ls-files", "--stage")
    results = verify_all(project).results
    assert [(each.verdict, each.effect[:9]) for each in results] == [("fail", "regressed")] * 2
    assert state == (repo.git("for-each-ref"), repo.git("count-objects"), repo.git("ls-files", "--stage"))
    assert repo.snapshot().gate.advice.startswith("Mend them and verify them")


@pytest.mark.slow
def test_a_running_app_shows_nothing_and_a_stopped_one_is_the_machines_fault(repo):
    repo.write("a.html", "a")
    repo.write("b.html", "b")
    repo.write("fetch.py", FETCH)
    with serving(repo.root) as url:
        project = repo.begin(
            *(feature(id, command=f"{sys.executable} fetch.py {url}/{id.lower()}.html") for id in "AB"),
            feature("C", "passing", f"{sys.executable} fetch.py {url}/c.html"),
        )
        assert [result(project, id).verdict for id in "AB"] == ["pass", "pass"]
        (repo.root / "a.html").unlink()
        broken = result(project)
        assert broken.effect.startswith("regressed")
        assert "may have reached the app" in broken.control
    # B has last good code, and C has none.
    assert [result(project, id).verdict for id in "BC"] == ["error", "error"]
    assert [repo.item(id)["status"] for id in "BC"] == ["passing", "passing"]


@pytest.mark.parametrize("setup", ["", "mkdir dist && cp app.txt dist"])
def test_missing_build_output_does_not_hide_a_regression(repo, setup):
    repo.write(".gitignore", "dist/\n")
    repo.write(".featledger.toml", f'setup = "{setup}"')
    for name in ("app.txt", "dist/app.txt"):
        repo.write(name, "good")
    project = repo.begin(feature("A", command="grep -qs good dist/app.txt"))
    assert result(project).verdict == "pass"
    for name in ("app.txt", "dist/app.txt"):
        repo.write(name, "bad")
    broken = result(project)
    assert broken.effect.startswith("regressed")
    assert broken.control.startswith("It still passes" if setup else "The output decided")


def test_a_commit_that_only_hints_at_the_passing_code_cannot_blame_the_machine(repo, monkeypatch):
    monkeypatch.setattr(saved_changes, "MOST_BYTES_EACH", 1)
    project = repo.begin(feature("A", command="test -f app.txt"))
    app = repo.write("app.txt", "too large to keep")
    assert result(project).verdict == "pass"
    app.unlink()
    assert result(project).effect.startswith("regressed")


def test_the_project_check_is_not_red_for_a_fault_of_the_machine(repo, machine):
    repo.write(".featledger.toml", f'check = "test -f {machine} && test -f a.txt"')
    app = repo.write("a.txt", "a")
    project = repo.begin(feature("A", command="test -d ."))
    verify(project, "A")
    app.write_text("b")
    machine.unlink()
    assert result(project).verdict == "error"
    assert any("could not run" in finding.message for finding in repo.snapshot().findings)
    machine.touch()
    app.unlink()
    assert result(project).verdict == "check_failed"


@pytest.mark.slow
def test_without_last_good_code_the_cause_decides(repo):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
    repo.write("fetch.py", FETCH)
    repo.write("server.py", "raise SystemExit(3)")
    repo.write("test_a.py", "def test_a():\n    import no_such_library\n")
    expected = {
        f"{sys.executable} -m pytest -q test_a.py": "error",
        f"{sys.executable} -c \"open('/dev/full', 'wb', 0).write(b'x')\"": "error",
        f"{sys.executable} server.py & {sys.executable} fetch.py {url}": "fail",
        "./gone.sh": "fail",
        "node_modules/.bin/gone": "error",
    }
    project = repo.begin(*(feature(f"F{n}", command=command) for n, command in enumerate(expected)))
    assert [result(project, f"F{n}").verdict for n in range(len(expected))] == list(expected.values())


def test_failures_with_one_cause_share_a_row(repo, cli):
    commands = {"A": "./gone.sh a", "B": "./gone.sh b", "C": "gone-tool c", "D": "gone-tool d"}
    verify_all(repo.begin(*(feature(id, "passing", f"bash -c '{each}'") for id, each in commands.items())))
    for verb in ("status", "report"):
        said = cli(verb).out
        assert "A, B: never seen to work" in said
        assert "C, D: could not run" in said
