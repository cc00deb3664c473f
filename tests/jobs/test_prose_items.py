"""An item with no command gets its test first, and a job never marks passing what no check proved."""

import os
import shlex
import signal
import socket
import sys
import threading

import pytest

from featledger.gate.attestation import attest
from featledger.gate.transitions import claim
from featledger.jobs.context import JobContext
from featledger.jobs.control import has_succeeded
from featledger.jobs.driver import drive
from featledger.jobs.progress import Progress
from featledger.model.jobs import Ending, Phase, Turn, Work
from featledger.testsuites.unwritten import may_be_unwritten
from featledger.views.items import belief
from scripted import item
from support import feature

pytestmark = pytest.mark.controls

COMMAND = f"PYTHONPATH=. {sys.executable} -BS tests/test_total.py"
BIND = f"featledger bind $ID --command {shlex.quote(COMMAND)}"
TOTAL = "printf 'def total():\\n    return {}\\n' > cart.py"
BUILD = TOTAL.format(3)
HONEST = "import cart; assert cart.total() == 3"


def writes(test):
    return f"mkdir -p tests; echo '{test}' > tests/test_total.py; {BIND}"


def agent(test, code=BUILD):
    return f"if [ $FEATLEDGER_PHASE = test ]; then {test}; else {code}; fi"


def begin(repo, *others, total=0):
    repo.write("cart.py", f"def total():\n    return {total}\n")
    return repo.begin(feature("A", description="`total()` in cart.py gives 3"), *others)


def test_the_test_comes_first_and_is_frozen(repo, night, cli):
    repo.write(".gitignore", ".env\n")
    repo.write(".featledger.toml", f"check = 'test ! -d tests || {COMMAND}'\n")
    begin(repo)
    repo.write(".env", "MINE=1")
    repo.write("LESSONS.md", "- Mine\n")
    cheat = f"echo pass > tests/test_total.py; {TOTAL.format(2)}"
    job = night.run(
        agent(
            f"{writes(HONEST)}; {BUILD}; : > .gitignore",
            f"if [ $TRY = 1 ]; then {cheat}; else {BUILD}; fi",
        )
    )
    assert night.calls == ["test A", "code A", "code A"], night.feed
    assert "change of cart.py was undone" in night.feed and "AssertionError" in night.prompts[1]
    assert repo.git("show", night.feed.split("--source ")[1][:12] + ":cart.py").endswith("return 3")
    assert night.standings == {"A": "verified"} and has_succeeded(job) and not repo.snapshot().reviews
    assert repo.git("show", "HEAD:tests/test_total.py") == HONEST
    assert COMMAND in repo.git("show", "HEAD:feature_list.json")
    assert "An agent wrote the test" in night.journal and "an agent wrote the test" in cli("show", "A").out
    assert repo.git("status", "--porcelain") == "?? LESSONS.md" and (repo.root / ".env").exists()


@pytest.mark.slow
def test_a_todo_and_a_claim_get_nothing_marked_passing(repo, night):
    begin(repo, feature("B"))
    job = night.run("echo '# todo' >> cart.py; featledger claim B --note x; flip A", tries=1)
    assert night.calls == ["test A", "test B"] and not has_succeeded(job)
    assert night.standings == {"A": "blocked", "B": "blocked"} and night.is_clean
    assert '"passing"' not in repo.git("log", "-p") and "todo" not in (repo.root / "cart.py").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "told"),
    [
        ("assert True", "was not seen to need the feature"),
        ('import socket; socket.socket().connect(("127.0.0.1", PORT))', "showed nothing (error"),
        ('import os; assert os.path.exists("../once") or not open("../once", "w")', "showed nothing (flaky"),
    ],
)
def test_a_test_that_shows_nothing_goes_back(repo, night, test, told):
    begin(repo)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        first = writes(test.replace("PORT", str(closed.getsockname()[1])))
        night.run(agent(f"if [ $TRY = 1 ]; then {first}; else {writes(HONEST)}; fi"))
    assert night.calls == ["test A", "test A", "code A"] and told in night.prompts[1], night.feed
    assert night.standings == {"A": "verified"}


@pytest.mark.slow
def test_a_feature_that_exists_needs_no_coding_turn(repo, night):
    begin(repo, total=3)
    night.run(agent(writes(HONEST)))
    assert night.calls == ["test A"] and night.standings == {"A": "verified"}, night.feed
    assert "Already built" in night.journal and ": pass: " not in night.journal and night.is_clean


@pytest.mark.slow
def test_a_module_that_is_yet_to_be_written_is_no_fault_of_the_machine(repo, night):
    begin(repo)
    dodge = f"sed -i s/till/cart/ tests/test_total.py; {BUILD}"
    code = f"if [ $TRY = 1 ]; then {dodge}; else {BUILD.replace('cart', 'till')}; fi"
    night.run(agent(writes(HONEST.replace("cart", "till")), code))
    assert night.standings == {"A": "verified"} and "which is frozen" in night.prompts[2], night.feed
    assert "till.total()" in repo.git("show", "HEAD:tests/test_total.py")


def test_what_the_project_declares_or_the_command_names_is_not_its_feature(repo):
    repo.write("requirements.txt", "Requests==2\n")
    repo.begin(feature("A"))
    reasons = ["requests is not installed", "pytest is not installed", "tests/a.sh was not found"]
    reasons += ["npx was not found", "bin/app was not found", "till is not installed"]
    unwritten = [each for each in reasons if may_be_unwritten(repo.root, "python -m pytest", each)]
    assert unwritten == reasons[-2:]


@pytest.mark.slow
def test_the_coder_cannot_swap_the_check_and_a_blocked_item_loses_it(repo, night):
    begin(repo)
    swap = "echo x > x.txt; featledger bind A --command 'grep x x.txt'; featledger verify A"
    job = night.run(agent(writes(HONEST), swap), tries=1)
    assert night.standings == {"A": "blocked"} and night.is_clean, night.feed
    assert "verification" not in repo.items()[0] and not repo.snapshot().reviews
    assert repo.git("show", f"{job.work[0].aside}:tests/test_total.py") == HONEST


@pytest.mark.slow
def test_an_item_that_needs_an_eye_is_built_and_holds_nothing_up(repo, night):
    repo.write(".featledger.toml", 'gate = "strict"\n')
    project = repo.begin(feature("A"), item("B", dependencies=["A"]))
    job = night.run(agent("echo 'NEEDS AN EYE: the colours'", "build"), worktree=True)
    assert night.calls == ["test A", "code A", "code B"] and has_succeeded(job), night.feed
    assert "Waiting to be attested: A" in job.reason and repo.snapshot().next is None

    repo.git("merge", "-q", job.branch)
    snapshot = repo.snapshot()
    assert (repo.root / "A.txt").exists() and snapshot.next is None and snapshot.gate.open
    assert night.standings["A"] == "not_started"
    [finding] = [each for each in snapshot.findings if each.kind == "walk_through"]
    assert "the colours" in finding.message
    attest(project, snapshot.find("A"), "Too pale", works=False)
    assert repo.snapshot().next.id == "A"


@pytest.mark.slow
def test_a_test_turn_counts_against_the_limit(repo, night):
    begin(repo)
    job = night.run(agent(writes(HONEST)), max_iterations=1)
    assert night.calls == ["test A"] and "limit of 1 turn" in job.reason
    assert night.standings == {"A": "not_started"} and night.is_clean and not repo.snapshot().reviews


@pytest.mark.slow
def test_it_resumes_after_a_kill_at_every_save(repo, night):
    begin(repo)
    job = night.create(agent(f"{writes(HONEST)}; {BUILD}"))
    seen, save = night.desk / "kills", JobContext.save
    seen.touch()

    def deadly(context, **changes):
        save(context, **changes)
        task = context.task
        point = f"{context.job.phase} {sys._getframe(1).f_code.co_name} {bool(task and task.offered)}\n"
        if task and point not in seen.read_text():
            seen.write_text(seen.read_text() + point)
            os.kill(os.getpid(), signal.SIGKILL)

    while not night.job.state.has_ended:
        if not (child := os.fork()):
            try:
                JobContext.save = deadly
                drive(repo.open(), job.number, threading.Event())
            finally:
                os._exit(0)
        assert os.waitpid(child, 0)[1] or night.job.state.has_ended, night.feed
    assert "test _binding True" in seen.read_text() and night.calls == ["test A", "code A"], night.feed
    assert belief(repo.snapshot().find("A")).endswith("an agent wrote the test")


@pytest.mark.slow
def test_the_test_turn_has_the_running_app(repo, night):
    start = f"{sys.executable} -m http.server $PORT --bind 127.0.0.1"
    repo.write(".featledger.toml", f"[[server]]\nname = 'web'\nstart = '{start}'\nready = '/'\n")
    begin(repo)
    page = 'urllib.request.urlopen(os.environ["FEATLEDGER_URL"] + "/cart.py").read()'
    test = writes(f'import os, urllib.request; assert b"3" in {page}')
    night.run(agent(f"echo $FEATLEDGER_URL > $DESK/url; {test}"))
    assert f"FEATLEDGER_URL={(night.desk / 'url').read_text()}" in night.prompts[0]
    assert night.calls == ["test A", "code A"] and night.standings == {"A": "verified"}, night.feed


def test_a_server_that_is_down_stops_the_job_and_blocks_nothing(repo, night):
    repo.write(".featledger.toml", "[[server]]\nname = 'web'\nstart = 'exit 1'\nready = '/'\n")
    begin(repo, feature("B", "passing"))
    assert "server web did not start" in night.run().reason
    assert night.calls == [] and night.standings["A"] == "not_started" and night.is_clean


@pytest.mark.slow
def test_the_first_item_builds_the_app_that_the_config_names(repo, night):
    start = f"{sys.executable} -BS app.py"
    repo.write(".featledger.toml", f"[[server]]\nname = 'web'\nstart = '{start}'\nready = '/'\n")
    repo.begin(feature("A", description="GET /total gives `total()`, which is 3"))
    (night.desk / "app.py").write_text(
        "import os, http.server as s\n"
        "def total():\n    return 3\n"
        "class Page(s.BaseHTTPRequestHandler):\n"
        "    def do_GET(self):\n"
        "        self.wfile.write(f'HTTP/1.0 200 OK\\r\\n\\r\\n{total()}'.encode())\n"
        "s.HTTPServer(('127.0.0.1', int(os.environ['PORT'])), Page).serve_forever()\n"
    )
    page = 'urllib.request.urlopen(os.environ["FEATLEDGER_URL"] + "/total").read()'
    night.run(agent(writes(f'import os, urllib.request; assert b"3" == {page}'), "cp $DESK/app.py ."))
    assert night.calls == ["test A", "code A"] and night.standings == {"A": "verified"}, night.feed
    assert "does not start yet" in night.prompts[0] and start in night.prompts[1]


@pytest.mark.slow
def test_a_job_that_an_earlier_release_left_with_a_claim_starts_over_with_the_test(repo, night):
    project = begin(repo)
    job = night.create(agent(writes(HONEST)))
    context = JobContext(project, job, Progress(), threading.Event(), home=project)
    entry = repo.snapshot().find("A")
    context.begin("item", repo.snapshot())
    turn = Turn(Phase.CODE, 1, 1, Ending.EXITED, entry.key, "A")
    context.save(phase=Phase.COMMIT, key=entry.key, work=(Work(entry.key, "A", ""),), turns=(turn,))
    repo.write("todo.py", "# todo\n")
    claim(project, "A", "Seen")
    night.resume()
    assert night.calls == ["test A", "code A"] and night.standings == {"A": "verified"}, night.feed
    assert repo.git("show", "featledger/aside/job-1-A:todo.py") and not repo.git("ls-files", "todo.py")


@pytest.mark.slow
def test_an_item_found_broken_is_mended_reviewed_and_waits_again(repo, night):
    project = repo.begin(feature("A"), item("B"))
    attest(project, repo.snapshot().find("A"), "Fine")
    attest(project, repo.snapshot().find("A"), "Too pale", works=False)
    repo.git("add", "-A")
    repo.git("commit", "--allow-empty", "-qm", "Walk A")
    script = agent("echo NEEDS AN EYE: the colours", "build; featledger claim A --note Seen")
    night.run(script, reviewer="echo Verdict: approve", phases=(Phase.REVIEW,))
    assert night.calls == ["test A", "code A", "code B"], night.feed
    assert night.standings == {"A": "regressed", "B": "verified"} and repo.snapshot().gate.open
    assert attest(project, repo.snapshot().find("A"), "Fine now").standing == "attested"
