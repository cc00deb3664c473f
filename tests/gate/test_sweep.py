"""The sweep's planning, its side-by-side runs and its shards, and trying a command."""

import json
import os
import shlex
import sys
from threading import Event

import pytest

from featledger.gate.dry_run import try_command
from featledger.gate.listener import Listener
from featledger.gate.shards import Shard
from featledger.gate.verification import verify_all
from featledger.ledger.reader import parse_ledger
from featledger.ledger.writer import StateEdits, set_state
from featledger.model.errors import Refused, UsageError
from featledger.model.items import State
from featledger.testsuites.batch.groups import ARGUMENT_BYTES, mergeable_groups
from featledger.testsuites.batch.merger import Invocation
from featledger.testsuites.batch.plain import read_plain
from support import feature
from sweeping import claims, sweep


@pytest.mark.parametrize(
    "command",
    [
        "uv run pytest -q t.py::test_a",
        "poetry run python3 -m pytest -xv --tb=short 't.py::T::test_a[a b]' u.py",
        "cd api && PYTHONPATH=src .venv/bin/pytest t.py",
        'pnpm exec vitest run a.test.ts -t "adds one$"',
        "npx jest --ci a.test.js --testNamePattern='a|b'",
        "npm test -- a.test.js",
    ],
)
def test_plain_commands_are_recognised(tmp_path, command):
    (tmp_path / "package.json").write_text('{"scripts": {"test": "jest"}}')
    assert read_plain(command, tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        *("pytest", "pytest tests", "pytest t.py -k a", "pytest t.py --cov", "pytest t.py -W error"),
        *("pytest t.py | tail", "pytest t.py || true", "pytest t*.py", 'pytest "$FILE.py"', "pytest ../t.py"),
        *("pytest t.py # a", "pytest t.py\npytest u.py", "mypytest t.py", "npm test -- a.test.js"),
        *("npx jest a.test.js -t '(a+)+'", "npx jest a.test.js -t '\\d'", "npx jest a.test.js -t"),
    ],
)
def test_anything_else_runs_alone(tmp_path, command):
    assert read_plain(command, tmp_path) is None


def groups(repo, launcher, *arguments):
    checks = {Invocation(f"{launcher} {words}", 1, repo.root): words for words in arguments}
    for check in checks:
        repo.write(read_plain(check.command, repo.root).files[0], "")
    return [[checks[check] for check in group] for group in mergeable_groups(checks, repo.root)]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere each command runs alone")
def test_commands_with_other_settings_share_no_run(repo):
    repo.write("api/pytest.ini", "")
    found = groups(repo, "pytest", "t.py::a", "t.py", "t.py::b -s", "api/t.py::a", "api/u.py")
    assert found == [["t.py::a", "t.py"], ["api/t.py::a", "api/u.py"]]


def test_jest_commands_share_a_run_but_no_file(repo):
    found = groups(repo, "jest", "a.js -t m", "a.js -t n", "b.js -t m", "./b.js -t n")
    assert found == [["a.js -t m", "b.js -t m"], ["a.js -t n", "./b.js -t n"]]


@pytest.mark.parametrize(
    ("file", "text", "merged"),
    [
        ("vitest.config.ts", "import { defineConfig } from 'vitest/config'", True),
        ("jest.config.js", "module.exports = { preset: 'ts-jest' }", True),
        ("vitest.config.ts", "export default { test: { isolate: false } }", False),
        ("vite.config.js", "import base from './base.js'", False),
        ("package.json", '{"jest": {"globalSetup": "./database.js"}}', False),
    ],
)
def test_settings_that_may_share_state_between_files_stop_merging(repo, file, text, merged):
    repo.write(file, text)
    assert bool(groups(repo, "vitest run", "a.js", "b.js")) is merged


def test_a_merged_command_stays_within_the_argument_limit(repo):
    found = groups(repo, "jest", *(f"{'t' * 200}{number}.js" for number in range(700)))
    assert sum(map(len, found)) == 700
    assert max(len(shlex.join(group)) for group in found) < ARGUMENT_BYTES


@pytest.mark.slow
def test_a_sweep_stops_where_every_check_fails_to_start_and_goes_on_elsewhere(repo):
    repo.write("api/check.sh", "no-such-program\n")
    repo.write("web/check.sh", "test -d .\n")
    commands = {
        f"{name}{n}": f"bash {name}/check.sh {n}"
        for name, count in (("api", 9), ("web", 2))
        for n in range(count)
    }
    report = verify_all(repo.begin(*claims(commands)))
    verdicts = {result.id: result.verdict for result in report.results}
    assert verdicts == {f"api{n}": "error" for n in (0, 1, 2, 5, 8)} | {"web0": "pass", "web1": "pass"}
    assert [skipped.id for skipped in report.skipped] == ["api3", "api4", "api6", "api7"]
    assert all("no-such-program" in skipped.reason for skipped in report.skipped)


@pytest.mark.slow
def test_a_sweep_goes_on_when_only_its_first_checks_fail_to_start(repo):
    repo.write("check.sh", "test $1 -gt 5 || no-such-program\n")
    repo.begin(*claims({f"F{n}": f"bash check.sh {n}" for n in range(8)}))
    assert list(sweep(repo)[0].values()) == ["error"] * 6 + ["pass"] * 2


@pytest.mark.slow
def test_the_project_check_and_identical_commands_run_once(repo, tmp_path):
    trace = tmp_path / "trace"
    repo.write(".featledger.toml", f'check = "echo check >> {trace} && test -d ."')
    same = f"echo same >> {trace} && test -d ."
    repo.begin(*claims({"A": same, "B": "test -f no", "C": same, "D": "test -f no"}))
    assert sweep(repo, jobs=2)[0] == {"A": "pass", "B": "fail", "C": "pass", "D": "fail"}
    assert trace.read_text().split() == ["check", "same"]
    assert [entry.proof for entry in repo.snapshot().entries] == ["verified", "regressed"] * 2
    assert sweep(repo, force=True)[1].estimates


def test_jobs_run_side_by_side(repo, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    repo.begin(*claims({"A": f"grep -q hello {pipe}", "B": f"echo hello > {pipe} && test -d ."}))
    assert sweep(repo, jobs=2, timeout=60)[0] == {"A": "pass", "B": "pass"}


def test_a_failure_beside_another_job_is_retried_alone(repo, tmp_path):
    lock, pipe, seen = tmp_path / "lock", tmp_path / "pipe", tmp_path / "seen"
    os.mkfifo(pipe)
    # The holder keeps the lock until the bystander has the job that the loser left.
    holder = f"mkdir {lock} && echo > {pipe} && read -r < {pipe}2 && rmdir {lock}"
    loser = f"test -e {seen} || {{ read -r < {pipe}; touch {seen}; }}; test ! -d {lock}"
    os.mkfifo(f"{pipe}2")
    repo.begin(*claims({"holder": holder, "loser": loser, "bystander": f"echo > {pipe}2 && test -d ."}))
    verdicts, heard = sweep(repo, jobs=2, timeout=60)
    assert verdicts == dict.fromkeys(("holder", "loser", "bystander"), "pass")
    assert heard.ids[2:] == ["bystander", "loser"]
    assert "beside other commands" in repo.snapshot().find("loser").last_run.summary


def test_cancelling_ends_every_job(repo):
    project = repo.begin(*claims({id: f"sleep 30{n}; test -d ." for n, id in enumerate("ABC")}))
    cancel, started = Event(), []

    class CancelOnSecond(Listener):
        def started(self, id, command):
            started.append(id)
            if len(started) == 2:
                cancel.set()

    report = verify_all(project, listener=CancelOnSecond(), cancel=cancel, jobs=2)
    assert [result.verdict for result in report.results] == ["cancelled"] * 2
    assert [skipped.id for skipped in report.skipped] == ["C"]


@pytest.mark.parametrize("count", [1, 3, 50])
def test_shards_are_disjoint_and_complete(repo, count):
    commands = {f"F{n}": f"pytest t{n % 6}.py::test_{n}" for n in range(24)} | {"G": None, "H": "make x"}
    repo.begin(*claims(commands))
    entries = repo.snapshot().entries
    shards = [Shard(number, count).keys(entries, repo.root) for number in range(1, count + 1)]
    assert sorted(key for keys in shards for key in keys) == sorted(entry.key for entry in entries)
    if count == 3:
        file = {entry.key for entry in entries if " t1.py" in (entry.item.command or "")}
        assert [len(keys & file) for keys in shards] == [0, 4, 0]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("status", ["not_started", False])
def test_many_edits_at_once_give_the_text_of_one_after_another(indent, status):
    items = [feature(f"F{n}", status, evidence=[]) for n in range(5)]
    text = json.dumps({"summary": {"total": 5, "passing": 0}, "features": items}, indent=indent)
    ledger = stepwise = parse_ledger(text.replace("\n", "\r\n").encode(), "list.json")
    edits = StateEdits(ledger)
    for index in (3, 0, 4):
        stepwise = set_state(stepwise, ledger.items[index], State.PASSING, evidence="ok")
        edits.set(ledger.items[index], State.PASSING, evidence="ok", reason=None, word=None)
    assert edits.finish().data == stepwise.data
    assert b'"passing": 3' in stepwise.data


def test_trying_a_command_records_nothing(repo):
    project = repo.begin(feature("A"))
    assert [try_command(project, text).verdict for text in ("test -d .", "test -f no")] == [
        "pass",
        "fail",
    ]
    assert repo.snapshot().latest_run is None
    with pytest.raises(UsageError, match="prose"):
        try_command(project, "touch the Save button")
    with pytest.raises(Refused):
        try_command(repo.open(read_only=True), "test -d .")
