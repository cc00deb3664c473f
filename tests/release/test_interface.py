"""A program that follows a release's docs keeps working. Additions pass; a loss or a new name fails.

Only the command line and `featledger.api` are used here, so no change to the inside is a reason to
change this file.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from featledger import api
from release import interface
from support import Done, feature

RECORDS = sorted(Path(__file__).parent.glob("recorded/*/interface.json"))
PROGRAM = [sys.executable, "-m", "featledger_cli"]
MCP_TOOLS = (
    "status",
    "next",
    "start id",
    "verify id",
    "block id reason",
    "claim id note",
    "add description command steps",
    "backlog text done",
    "journal_note text",
    "insight text",
)


@pytest.fixture(params=RECORDS, ids=lambda path: path.parent.name)
def recorded(request):
    return json.loads(request.param.read_text("utf-8"))


def test_every_verb_and_flag_gives_its_exit_code_and_fields(recorded, repo, cli, monkeypatch):
    monkeypatch.setenv("PATH", str(repo.root.parent / "bin"), prepend=os.pathsep)

    def run(*args):
        if args[0] != "--version":
            return cli(*args)
        done = repo.cli(*args)  # argparse ends the process
        return Done(done.returncode, done.stdout, done.stderr)

    now = interface.take_tour(repo, run)
    # The branch's new command is now approved by the person who bound it, so no finding names an item.
    now["audit --base main --rerun --no-batch --timeout 600 --no-annotations #1"] += " .findings[].ids[]:text"
    lost = {step: set(was.split()) - set(now[step].split()) for step, was in recorded["tour"].items()}
    assert {step: fields for step, fields in lost.items() if fields} == {}
    assert "<testcase" in (repo.root.parent / "results.xml").read_text()
    assert "<html" in (repo.root.parent / "report.html").read_text()


def test_the_same_texts_are_commands(recorded, repo, cli):
    assert interface.commands_among(recorded["commands"], repo, cli) == recorded["commands"]


def test_proofs_are_stored_under_the_same_keys(recorded, repo, cli):
    assert recorded["keys"].items() <= interface.stored_keys(repo, cli).items()


def test_a_closed_pipe_is_exit_141(repo):
    repo.write_ledger(feature("A"))
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        assert subprocess.run([*PROGRAM, "list", "--json"], cwd=repo.root, stdout=pipe).returncode == 141


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 70)])
def test_ctrl_c_and_a_bug_have_their_own_exit_codes(repo, cli, monkeypatch, error, code):
    def fail(*args, **options):
        raise error

    repo.write_ledger(feature("A"))
    monkeypatch.setattr("sqlite3.connect", fail)
    done = cli("start", "A", "--json")
    assert (done.code, done.json["error"]["code"]) == (code, {130: "interrupted", 70: "internal"}[code])


def test_the_mcp_server_offers_its_tools(repo):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PROGRAM, "mcp"], cwd=repo.root, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            answer = json.loads(server.stdout.readline()) if "id" in message else None
    tools = {
        tool["name"]: set(tool["inputSchema"].get("properties", ())) for tool in answer["result"]["tools"]
    }
    for name, *arguments in map(str.split, MCP_TOOLS):
        assert tools[name] >= set(arguments)


RUN_TABLE = {
    "agent": "touch A.txt",
    "planner": "cat plan",
    "reviewer": "cat review",
    "evaluator": "echo '{\"lessons\": []}'",
    "phases": ["evaluate"],
    "worktree": True,
    "tries": 2,
    "turn_minutes": 7.5,
    "max_iterations": 4,
    "max_minutes": 30,
    "max_cost": 2.5,
    "reviewers": ["ann"],
}


def test_the_run_table_and_a_users_own_config_reach_a_job(repo, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    own = f"notify = 'cat > {tmp_path}/alarm'\nassistant = 'cat'\nlessons = 'shared.md'\n"
    repo.write("../featledger/config.toml", own)
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in RUN_TABLE.items())
    repo.write(".featledger.toml", "[run]\n" + "".join(lines))
    repo.write_ledger(feature("A", command="test -f A.txt"))
    repo.commit()

    job = cli("run", "--json").json
    assert job["state"] == "finished" and RUN_TABLE.items() <= job["setup"].items()
    alarm = json.loads((tmp_path / "alarm").read_text())
    assert alarm["kind"] == "job_ended" and {"message", "id", "key", "time", "project"} <= set(alarm)
    cli("insight", "add", "Seed first")
    cli("insight", "accept", "1", "--yes")
    assert "Seed first" in (tmp_path / "featledger/shared.md").read_text()


def test_the_projects_config_keys_take_effect(repo, cli):
    repo.write(
        ".featledger.toml",
        """Check = "test ! -e red.log"
        timeout = 120
        gate = "strict"
        ignore = "*.tmp"
        stall = 0
        lint = ["*.py: echo untidy {file}; false"]
        protect = ["migrations/"]""",
    )
    repo.write_ledger(feature("A", command="test -d .git"), feature("B", "passing"), feature("C"))
    repo.commit()

    def hook(host, event, tool, **given):
        payload = {"hook_event_name": event, "session_id": "one", "cwd": str(repo.root)}
        payload |= {"tool_name": tool, "tool_input": given}
        return subprocess.check_output([*PROGRAM, "hook", host], input=json.dumps(payload), text=True)

    assert cli("verify", "A").code == 0
    repo.write("out.tmp", "")
    assert cli("show", "A", "--json").json["proof"] == "verified"
    assert cli("start", "C").code == 3
    repo.write("red.log", "")
    assert cli("verify", "A", "--json").json["results"][0]["verdict"] == "check_failed"
    assert "untidy" in hook("claude", "PostToolUse", "Write", file_path=str(repo.write("app.py", "")))
    patch = "*** Begin Patch\n*** Add File: migrations/1.sql\n+x\n*** End Patch"
    for answer in (
        hook("claude", "PreToolUse", "Write", file_path="migrations/1.sql", content=""),
        hook("codex", "PreToolUse", "apply_patch", command=patch),
    ):
        assert json.loads(answer)["hookSpecificOutput"]["permissionDecision"] == "deny"
    # As the extension that `init` installed for Pi sends it.
    event = {"event": "before", "tool": "write", "input": {"path": "migrations/1.sql", "content": ""}}
    answer = subprocess.check_output([*PROGRAM, "hook", "pi"], input=json.dumps(event), text=True)
    assert "migrations/1.sql" in json.loads(answer)["text"]


def test_the_python_api(repo, monkeypatch):
    first = feature("A", command="grep built A.txt", steps=["Open it"], category="shop")
    repo.write_ledger(first, feature(2))
    repo.commit()
    monkeypatch.chdir(repo.root)
    ledger = api.Ledger()

    item = ledger.next()
    assert isinstance(item, api.Item)
    assert (item.id, item.description, item.steps) == ("A", "A user can do thing A", ("Open it",))
    assert (item.category, item.command) == ("shop", "grep built A.txt")
    assert item.state is api.State.NOT_STARTED and item.proof is api.Proof.NONE
    assert ledger.item(id=item.key) == ledger.item("@1") == item
    assert ledger.start(id="A").state == "active"
    assert not ledger.status().gate_open and "A" in ledger.status().gate_reason
    assert ledger.verify(id="A").verdict is api.Verdict.FAIL
    repo.write("A.txt", "built\n")
    result = ledger.verify("A")
    assert isinstance(result, api.Result)
    assert (result.id, result.verdict, result.summary) == ("A", "pass", "exit 0, with no report of tests")
    assert ledger.block(id=2, reason="Later").state == "blocked"
    assert ledger.unblock(id="2").state == "not_started"
    assert ledger.claim(id="2", note="Saw it").command is None

    assert [(item.id, item.proof) for item in ledger.items()] == [("A", "verified"), ("2", "claimed")]
    status = ledger.status()
    assert isinstance(status, api.Status)
    assert (status.total, status.counts["passing"], status.proofs[api.Proof.CLAIMED]) == (2, 2, 1)
    assert (status.proven, status.activated, status.gate_open, status.gate_reason) == (1, 2, True, None)
    # The release skipped what was verified, which hid changes outside the code.
    assert (ledger.next(), ledger.verify_all(), ledger.verify_all(force=True)) == (None, [result], [result])

    read_only = api.Ledger(folder=repo.root, path="feature_list.json", read_only=True)
    for call, kind, code in [
        (lambda: read_only.verify("A"), api.Refused, "refused"),
        (lambda: ledger.verify(2), api.NothingToRun, "no_command"),
        (lambda: ledger.item("Z"), api.FeatledgerError, "unknown_item"),
    ]:
        with pytest.raises(kind) as raised:
            call()
        assert isinstance(raised.value, api.FeatledgerError)
        assert raised.value.code == code and raised.value.message


@pytest.mark.parametrize(
    ("enum", "words"),
    [
        (api.State, "not_started active blocked failing passing deprecated unknown"),
        (api.Proof, "regressed flaky unreviewed verified attested stale claimed none"),
        (api.Verdict, "pass fail empty error timeout cancelled flaky inconclusive check_failed"),
    ],
)
def test_the_apis_enums_keep_their_names_and_words(enum, words):
    assert [enum[word.upper()] for word in words.split()] == words.split()
