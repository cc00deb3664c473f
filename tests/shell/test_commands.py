import json
import subprocess

import pytest

from featledger.ledger.reader import parse_ledger
from featledger.ledger.writer import set_command
from featledger.model.errors import UsageError

COMMANDS = [
    "cd sub && test -f here.txt",
    "true",
    "false",
    "exit 1",
    "pytest -k redirect && pytest -k login",
    "pytest -k login && pytest -k redirect",
    "sleep 300 & sleep 300",
    "read x",
    "false | tee log",
    "false || true",
    "echo ok",
    'echo "ALL PASSED"; exit 1',
    "echo it ran >> runs.log; test -f ok",
    "./check.sh",
    "sh check.sh",
    "scripts/check.sh --fast",
    "/usr/bin/python3.11 -m pytest -q tests/test_a.py::test_b",
    "'/opt/my tools/bin/python' check.py",
    '"$PYTHON" check.py',
    'FOO=1 python -c "a quoted sentence is fine"',
    "no-such-tool --run",
    "for i in 1 2 3; do echo line $i; sleep 0.1; done",
    "while true; do date; done",
    "i=0; while [ $i -lt 3 ]; do i=$((i+1)); done",
    "for ((i=0; i<3; i++)); do echo $i; done",
    "if [ -f marker ]; then exit 0; else touch marker; exit 1; fi",
    "[[ -f a && -f b ]]",
    "test -f marker || { touch marker; exit 1; }",
    'test "$(cat state)" = ok',
    'case "$OS" in linux) make test;; *) exit 1;; esac',
    "trap '' TERM; sleep 300",
    "(sleep 300 &) ; true",
    "yes | head -c 1000",
    "set -e\n# the unit tests come first\nnpm ci\nnpm test",
    "python - <<'END'\nprint('This is a sentence.')\nEND",
    "npm test",
    "make check",
    "go test ./...",
    "touch ran",
    "grep -q works app.txt",
    "grep -q 完了 app.txt",
    "pytest tests/test_検索.py",
    "cargo test login -- --nocapture",
    "python3 -m black --check shop tests && python3 -m mypy shop && git diff --check",
    "curl -fsS http://localhost:8000/health | jq -e .ok",
    "docker compose run --rm web pytest",
    "bash -c 'anything at all, really.'",
    "touch marker",
    "make test",
    "make test lint",
    "cat log.txt | grep ready | sort | tac",
    "which node",
    "no-such-runner | grep ok",
    "time make test",
    "kill -9 $$",
    "sleep 0.5 & wait $!",
    "export CI=1 && npm test",
    "find . -name '*.py'",
    "sort -c names.txt",
    "test -f marker && rm marker",
    "probe() { test -f a; }; probe",
    "pytest > out.txt 2>&1",
    "[[ $(cat n) > 3 ]]",
    "curl -f localhost",
    "python check.py login",
]
PROSE = [
    "open index.html",
    "touch screen",
    'touch "Save" button',
    "touch el botón",
    'find "milk" quickly',
    "find & replace",
    "drag & drop",
    "make changes",
    "make it",
    "sort A-Z",
    "go back",
    "next page",
    "echo is gone",
    "echo 回显正常",
    "rm everything",
    "rm all tests",
    "rm alle Dateien",
    "mv card left",
    "kill -9 server mid-write",
    "install v2",
    "time 5s",
    "wait 5s",
    "which tests fail",
    'type "hello"',
    "set volume 50",
    "export data.csv",
    "return 200",
    "exit code 0",
    "false positives",
    "local storage",
    "npm test przechodzi",
    "npm test && looks good",
    "npm test && alles gut",
    "npm test && go back",
    "make build && restart server",
    "pytest coverage > 80%",
    "bundle size < 200kb",
    "coverage 100%",
    "curl /health yields 200",
    "manual-qa",
    "prueba manual",
    "code review",
    "untested",
    "src/app.py",
    "docs/manual",
    "manual",
    "N/A",
    "yes",
    "Open the app.",
    "touch the Save button and see a toast",
    "touch Save",
    "make sure it works",
    "make a note",
    "make app responsive",
    "go to settings",
    "find settings > profile",
    "wait 5 seconds",
    "exit the app",
    "read README.md",
    "test login",
    "sort by name",
    "echo the message back",
    "user sees dashboard",
    "pytest passes for all modules",
    "pytest -q passes",
    "pytest -q and look at the output",
    "npm test: 12 passed",
    "npm test (in web)",
    "npm test -> green",
    "npm test + UI check",
    "npm test && confirm that the page loads",
    "npm test\nThen look at the page",
    "npm test 通过",
    "npm test проходит",
    "npm test pasa sin errores",
    "npm test geeft geen fouten",
    "npm test doesn't crash",
    "curl localhost/items/<id>",
    "Run: npm test",
    "run --help",
    "server.log",
    "logs/server.log",
    "tests/test_notes.py",
    "./tests/notes.spec.ts",
    "[ ] tick the box",
    "if empty, show a hint",
    "# nothing",
]


def ledger(**fields):
    return parse_ledger(json.dumps([{"description": "Save a note", **fields}]).encode(), "l.json")


def item(**fields):
    return ledger(**fields).items[0]


@pytest.mark.parametrize("field", ["verification", "verification_command"])
def test_commands_are_taken_whole(field):
    assert [text for text in COMMANDS if item(**{field: text}).command != text] == []


@pytest.mark.parametrize("field", ["verification", "verification_command"])
def test_prose_becomes_steps(field):
    read = {text: item(**{field: text}) for text in PROSE}
    assert [text for text, found in read.items() if found.command or found.steps != (text,)] == []


def test_a_list_with_any_prose_is_all_steps():
    mixed = item(verification=["npm test", "touch the Save button"])
    assert (mixed.command, mixed.steps) == (None, ("npm test", "touch the Save button"))


def test_steps_never_give_a_command():
    assert item(steps=["npm test"], verification_steps=["make check"]).command is None


def test_a_field_named_command_believes_an_unfamiliar_program_and_wins():
    assert item(verification="shopctl selftest").command is None
    assert item(verification="npm test", testCommand="shopctl selftest").command == "shopctl selftest"


@pytest.mark.parametrize(
    ("commands", "passes"),
    [
        (["cd sub && test -f here", "test -d sub"], True),
        (["true # a remark", "false"], False),
        (["false", "false || true"], False),
        (["false", "true; true"], False),
        (["exit 0", "false"], False),
    ],
)
def test_each_command_of_a_list_runs_from_the_root_and_must_pass(tmp_path, commands, passes):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/here").touch()
    done = subprocess.run(["bash", "-c", item(verification=commands).command], cwd=tmp_path)
    assert done.returncode == (0 if passes else 1)


def test_an_object_gives_its_command_and_its_results_stay_out_of_the_exam():
    check = {"command": "npm test", "expected": "No failures", "timeout": 90}
    found = item(verification=check)
    assert (found.command, found.steps, found.timeout) == ("npm test", ("No failures",), 90)
    assert item(verification=check | {"status": "pass", "verified_at": "today"}).spec_hash == found.spec_hash


@pytest.mark.parametrize(
    ("fields", "command", "changed"),
    [
        ({}, "npm test", {"verification": "npm test"}),
        ({"verification": None}, "npm test", {"verification": "npm test"}),
        ({"verify": "make old"}, "npm test", {"verify": "npm test"}),
        ({"test_command": ""}, "npm test", {"test_command": "npm test"}),
        ({"verification": ["make old", "make older"]}, "npm test", {"verification": ["npm test"]}),
        ({"verification": {"run": "make old"}}, "npm test", {"verification": {"run": "npm test"}}),
        ({"verification": ["Open the app."]}, "npm test", {"verification_command": "npm test"}),
        ({"tests": [{"name": "Builds", "command": "make"}]}, "npm test", {"verification": "npm test"}),
        ({}, "shopctl selftest", {"verification_command": "shopctl selftest"}),
    ],
)
def test_binding_uses_the_command_field_and_keeps_prose(fields, command, changed):
    before = ledger(**fields)
    after = set_command(before, before.items[0], command)
    assert after.items[0].command == command
    assert json.loads(after.data) == [{"description": "Save a note", **fields, **changed}]


def test_binding_prose_is_refused_with_a_way_out():
    before = ledger()
    with pytest.raises(UsageError, match="bash -c"):
        set_command(before, before.items[0], "make sure it works")


@pytest.mark.parametrize(
    "text",
    [
        "python export.py writes data.csv",
        "python migrate.py idempotent",
        "python manage.py migrate reversible",
        "./build.sh deterministic",
        "node import.js safe",
        "python run.py == 42",
        "python sync.py erzeugt daten.csv",
        "npm run build emits dist/",
        "pytest -q exit 0",
        "scripts/digest.sh sync inbox",
        "python manage.py migrate shop zero",
    ],
)
def test_what_could_be_either_is_unsure_until_it_is_bound(text):
    found = item(verification=text)
    assert (found.command, found.unsure) == (None, text)
    for before in (ledger(), ledger(verification=text)):
        assert set_command(before, before.items[0], text).items[0].command == text
