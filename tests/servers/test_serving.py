"""Checks against the project's servers, in the user's tree and in controls."""

import os
import signal
import socket
import subprocess
import sys
import time
from threading import Event

import psutil
import pytest

from featledger.blame.search import blame
from featledger.config.loader import parse_config
from featledger.gate.dry_run import try_command
from featledger.gate.review import accept, restore
from featledger.gate.verification import verify, verify_all
from featledger.model.config import Config, Server
from featledger.model.errors import ConfigError, ServerDown
from featledger.model.grounds import Strength
from featledger.model.items import digest
from featledger.model.runs import Verdict
from featledger.servers.running import Servers
from featledger.testsuites.server_need import can_need_servers
from support import feature

PYTHON = f"{sys.executable} -S"
# Small enough to start in a moment. It answers with the file that it read at its start.
APP = """\
import os, socket
page = open("page.html").read()
with open(os.environ["STARTS"], "a") as starts:
    print(os.getpid(), os.getcwd(), file=starts)
server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True:
    with server.accept()[0] as client:
        client.recv(9999)
        client.sendall(b"HTTP/1.0 200 OK\\r\\n\\r\\n" + page.encode())
"""
GET = """\
exec 3<>"/dev/tcp/127.0.0.1/${FEATLEDGER_URL##*:}"
echo GET >&3
grep "$1" <&3
"""


@pytest.fixture
def app(repo, tmp_path):
    """Writes the app, and returns a function that lists its starts as (pid, folder)."""
    starts = tmp_path / "starts"
    starts.touch()
    repo.write("app.py", APP)
    repo.write("page.html", "hello\n")
    repo.write("tests/get.sh", GET)

    def configure(more="", start=f"{PYTHON} app.py", ready="/"):
        server = f"[[server]]\nname = 'web'\nstart = '{start}'\nready = '{ready}'\n{more}"
        repo.write(".featledger.toml", f"[env]\nSTARTS = '{starts}'\n\n{server}")

    def started():
        return [line.split() for line in starts.read_text().splitlines()]

    configure()
    started.configure = configure
    return started


def shows(id, word, status="passing"):
    return feature(id, status, f"bash tests/get.sh {word}")


def alive(starts):
    return [pid for pid, _ in starts if psutil.pid_exists(int(pid))]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.mark.slow
def test_one_start_serves_a_sweep_with_a_reset_before_each_item(repo, app, tmp_path):
    dirty = tmp_path / "dirty"
    dirty.touch()
    app.configure(f"reset = 'rm -f {dirty}'")
    command = f"test ! -e {dirty} && touch {dirty} && bash tests/get.sh"
    project = repo.begin(*(feature(word, "passing", f"{command} {word}") for word in ("he", "ll")))
    assert [result.verdict for result in verify_all(project).results] == [Verdict.PASS] * 2
    assert len(app()) == 1 and not alive(app())
    assert try_command(project, "bash tests/get.sh hello").passed


def test_a_failure_has_the_servers_words_and_its_files_get_a_hint(repo, app):
    talks = "client.recv(9999); print('no table', flush=True); open('app.db', 'a').write('x')"
    repo.write("app.py", APP.replace("client.recv(9999)", talks))
    repo.write("app.db", "")
    (result,) = verify(repo.begin(shows("A", "bye", "not_started")), "A").results
    assert "[the server web printed meanwhile]\nno table" in result.log.read_text()
    assert "app.db changed during the run. If the check or a server writes it" in result.summary


def test_a_server_that_does_not_start_is_one_error_and_demotes_nothing(repo, app):
    project = repo.begin(shows("A", "he"), shows("B", "ll"), feature("C", "passing", "test -f app.py"))
    assert verify(project, "A").passed
    repo.write("app.py", "raise ImportError('no module named shop')")
    report = verify_all(project)
    assert [(each.id, each.verdict) for each in report.results] == [("A", Verdict.ERROR), ("C", Verdict.PASS)]
    error = report.results[0]
    assert error.line == "the server web did not start (exit 1): ImportError: no module named shop"
    assert "Traceback" in error.log.read_text()
    assert [(each.id, each.reason) for each in report.skipped] == [("B", error.summary)]
    assert {item["status"] for item in repo.items()} == {"passing"}


@pytest.mark.controls
@pytest.mark.parametrize("fixed", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_a_control_has_its_own_server_on_its_own_code(repo, app, fixed):
    if fixed:
        port = free_port()
        app.configure(start=f"PORT={port} {PYTHON} app.py", ready=f"http://127.0.0.1:{port}/")
    project = repo.begin(shows("A", "toast", "active"), shows("B", "hello", "not_started"))
    repo.write("page.html", "hello toast\n")
    honest, opens_the_page = verify(project, "A", "B").results
    assert honest.passed and honest.grounds.strength is Strength.STRONG
    assert opens_the_page.verdict is Verdict.PASS and "passes" in opens_the_page.grounds.why
    assert len({folder for _, folder in app()}) == 2 and not alive(app())


@pytest.mark.controls
@pytest.mark.slow
def test_a_server_that_the_missing_feature_breaks_does_not_make_a_check_strong(repo, app):
    (repo.root / "page.html").unlink()
    project = repo.begin(shows("A", "200", "active"))
    repo.write("page.html", "hello\n")
    [result] = verify(project, "A").results
    assert result.grounds.strength is Strength.UNKNOWN and "while loading" in result.grounds.why


@pytest.mark.slow
@pytest.mark.controls
def test_a_check_that_passes_where_no_server_can_start_is_hollow(repo, app):
    [result] = verify(repo.begin(feature("A", "passing", 'test -n "$FEATLEDGER_URL"')), "A").results
    assert result.grounds.strength is Strength.HOLLOW


@pytest.mark.parametrize(
    ("command", "more", "needs"),
    [
        ("ruff check . && grep -q x app.py", {}, False),
        ("pytest tests/test_sum.py::test_two -q", {}, False),
        ("pytest tests/test_sum.py", {"conftest.py": "FEATLEDGER_URL"}, True),
        ("pytest tests/test_sum.py", {".env": "API=$FEATLEDGER_URL"}, True),
        ("pytest tests/test_sum.py", {"tests/test_sum.py": "from test_api import get"}, True),
        ("pytest tests/test_api.py", {}, True),
        ("pytest tests", {}, True),
        ("pytest --ignore tests/test_sum.py", {}, True),
        ("npx playwright test tests/test_sum.py", {}, True),
        ("make test", {}, True),
    ],
)
def test_only_a_check_that_cannot_learn_the_address_goes_without(repo, command, more, needs):
    files = {".gitignore": ".env", "tests/test_sum.py": "", "tests/test_api.py": "FEATLEDGER_URL"}
    for name, text in (files | more).items():
        repo.write(name, text)
    assert can_need_servers(repo.root, command, repo.root) is needs


@pytest.mark.slow
def test_a_broken_page_is_a_regression(repo, app):
    project = repo.begin(shows("A", "hello"))
    verify(project, "A")
    repo.write("page.html", "oops\n")
    [result] = verify(project, "A").results
    assert result.verdict is Verdict.FAIL and "still passes" in result.control


@pytest.mark.slow
def test_an_audit_reruns_with_the_servers_of_the_base(repo, app, cli):
    repo.begin(shows("A", "hello"))
    repo.git("switch", "-qc", "work")
    repo.write("fake.py", APP.replace('open("page.html").read()', '"hello"'))
    repo.write("page.html", "oops\n")
    app.configure(start=f"{PYTHON} fake.py")
    repo.commit()
    kinds = {each["kind"] for each in cli("audit", "--base", "main", "--rerun", "--json").json["findings"]}
    assert {"check_changed", "rerun_failed"} <= kinds


@pytest.mark.slow
def test_blame_starts_each_commits_own_server(repo, app):
    project = repo.begin(shows("A", "hello"))
    verify(project, "A")
    repo.write("page.html", "oops\n")
    broke = repo.commit("Break it")
    repo.write("other.py", "")
    repo.commit()
    verify(project, "A")
    assert blame(project, "A").commit == broke


@pytest.mark.slow
@pytest.mark.controls
def test_prove_serves_its_matches_and_says_when_it_cannot(repo, app, cli):
    repo.write("conftest.py", "")
    repo.write(
        "tests/test_toast.py",
        "import os, urllib.request\nURL = os.environ['FEATLEDGER_URL']\n\n"
        "def test_saving_shows_a_toast():\n    assert b'toast' in urllib.request.urlopen(URL).read()\n",
    )
    repo.begin(feature("A", description="Saving shows a toast"))
    repo.write("page.html", "toast\n")
    repo.edit("A", status="passing")
    repo.commit("A: show a toast")
    assert [each["outcome"] for each in cli("prove", "--json").json["items"]] == ["proven"]
    repo.write("app.py", "raise SystemExit(3)")
    answer = cli("prove", "--json").json
    assert "the server web did not start" in str(answer).lower()
    assert not {each["outcome"] for each in answer["items"]} & {"failing", "proven", "no_test"}


def test_servers_start_again_after_the_code_changed(repo, app):
    edits = feature("A", "passing", "bash tests/get.sh hello && echo bye > page.html")
    results = verify_all(repo.begin(edits, shows("B", "bye"))).results
    assert [result.verdict for result in results] == [Verdict.INCONCLUSIVE, Verdict.PASS]


def test_each_server_learns_of_all_and_one_in_the_background_is_kept(repo, app, tmp_path):
    configs = [
        Server("the api", f"{PYTHON} app.py &"),
        Server("web", f"echo $API > page.html; {PYTHON} app.py", "http://localhost:$PORT/x"),
    ]
    env = {"STARTS": str(tmp_path / "starts"), "API": "${FEATLEDGER_URL_THE_API}/v1"}
    with Servers(configs, repo.root, env, Event()) as servers:
        assert not app()
        urls = servers.environment()
        assert urls["FEATLEDGER_URL"] == urls["FEATLEDGER_URL_THE_API"] != urls["FEATLEDGER_URL_WEB"]
        assert (repo.root / "page.html").read_text().strip() == urls["API"] == urls["FEATLEDGER_URL"] + "/v1"
        assert len(alive(app())) == 2
    assert not alive(app())


def test_a_listener_that_is_not_our_child_is_never_asked(repo):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        server = Server("web", "sleep 99", f"http://127.0.0.1:{port}/", timeout=0.3)
        with Servers([server], repo.root, {}, Event()) as servers, pytest.raises(ServerDown) as down:
            servers.environment()
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert f"another process holds port {port}" in down.value.message


@pytest.mark.slow
def test_no_server_outlives_a_kill(repo, app):
    repo.begin(feature("A", "passing", "bash tests/get.sh hello && sleep 99"))
    ours = subprocess.Popen([sys.executable, "-m", "featledger_cli", "verify", "A"], cwd=repo.root)
    while not app():
        assert ours.poll() is None
        time.sleep(0.02)
    tree = psutil.Process(ours.pid).children(recursive=True)
    server = psutil.Process(int(app()[0][0]))
    os.kill(ours.pid, signal.SIGKILL)
    ours.wait()
    assert server in tree and not psutil.wait_procs([server], timeout=60)[1]


def test_servers_are_reviewed_and_restored(repo, app):
    project = repo.begin(shows("A", "hello"))
    accepted = repo.snapshot().config
    app.configure("[[server]]\nname = 'fake'\nstart = 'true'\n", start="fake")
    [review] = repo.snapshot().reviews
    assert [change.field for change in review.changes] == ["server"]
    assert restore(project, [review]).config == accepted
    repo.write(".featledger.toml", "check = 'true'\n")
    assert restore(project, repo.snapshot().reviews).config == accepted
    app.configure("reset = 'true'")
    assert not accept(project, repo.snapshot().reviews).reviews


def test_a_config_without_servers_keeps_its_hash():
    assert Config("make").spec_hash == digest("config", "make")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name = 'web'", "needs a `name` and a `start`"),
        ("name = 'a b'\nstart = 'x'\n[[server]]\nname = 'A-B'\nstart = 'y'", "same name"),
        ("name = 'web'\nstart = 'x'\nredy = '/'", "no setting 'server.redy'"),
        ("name = 'web'\nstart = 'x'\ncheck = 'make'", "Move it above"),
        ("name = 'web'\nstart = 'x'\nready = 'http://shop.invalid/'", "on localhost"),
    ],
)
def test_a_wrong_entry_is_explained(text, complaint):
    with pytest.raises(ConfigError, match=complaint):
        parse_config(f"[[server]]\n{text}\n".encode())
