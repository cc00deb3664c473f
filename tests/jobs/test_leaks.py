"""Secrets that checks, hooks and agents print stay in the run logs, all the way to a pull request."""

import io
import json
import subprocess
from pathlib import Path

import pytest

from featledger.jobs import control
from featledger.model.jobs import Phase, Setup
from hub import Hub
from support import feature

# Made up, and put together here so that no scanner takes this file for a leak.
SECRETS = {
    name: f"Zq7{name}" + "W2mKp9Lr4Tv8" * 2 for name in ("url", "token", "pair", "file", "shell", "key")
}
WORD = "xylo" + "phone"  # no secret, yet a check's own word


def printing():
    """A script that prints each kind: in colour, in pieces, and where a line would be cut."""
    url, token, pair, file, shell, key = SECRETS.values()
    return f"""
printf -- '-----BEGIN PRIVATE''  KEY-----\\n' | tr -s ' '; sleep 0.01; echo {key}
printf 'TOKEN=\\033[31m%s' {pair[:9]}; sleep 0.01; printf '%s\\033[0m\\n' {pair[9:]}
echo {"." * 1990} {file}
echo "Error: {WORD} postgres://app:{url}@db {"ghp"}_{token} {file} {shell}"
"""


def test_nothing_that_was_printed_leaves_the_logs(repo, tmp_path, monkeypatch, cli):
    noisy = tmp_path / "noisy.sh"
    noisy.write_text(printing())
    monkeypatch.setenv("SHOP_SECRET", SECRETS["shell"])
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    out = tmp_path / "out"
    out.mkdir()
    (tmp_path / "featledger").mkdir()
    (tmp_path / "featledger/config.toml").write_text(f'notify = "cat >> {out}/notified"')
    repo.write(".gitignore", ".env\n")
    repo.write(".env", f"STRIPE_KEY={SECRETS['file']}\n")
    repo.write("check.sh", f'sh {noisy}\ntest -f "$1"\n')
    repo.write(".featledger.toml", f'check = "sh {noisy} && test ! -f red"')
    hub = Hub(repo, tmp_path, monkeypatch)
    store = hub.project.store.folder
    # A passes. B fails, C turns the project check red, a git hook refuses D, and the agent fails on E.
    repo.begin(*(feature(id, command=f"sh check.sh {id}") for id in "ABCDE"))
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nsh {noisy}\ntest ! -f D\n").chmod(0o755)
    agent = f"""cat >> {out}/prompts; sh {noisy}
    case $FEATLEDGER_ITEM in A) touch A;; B) touch half;; C) touch C red;; D) touch D;; E) exit 1;; esac"""
    setup = Setup(agent=agent, phases=(Phase.PULL_REQUEST,), reviewers=("Ada",), tries=2, push_unpushed=True)
    hub.number = control.create(hub.project, setup).number

    job = hub.drive(("", None))

    assert [work.result for work in job.work] == ["passed", *["blocked"] * 4]
    assert hub.calls("create") and WORD in (out / "prompts").read_text()
    for words in (
        ["verify", "A"],
        ["unblock", "B"],
        ["verify", "B", "--junit", str(out / "junit.xml")],
        ["report", "--output", str(out / "report.html")],
        ["audit", "--rerun", "--base", "main"],
        *([verb] for verb in ("brief", "status", "log", "job")),
        ["show", "B", "--json"],
    ):
        with (out / "said").open("a") as said:
            print(*cli(*words)[1:], file=said)
    call = {"hook_event_name": "PostToolUse", "cwd": str(repo.root), "tool_name": "Bash", "session_id": "s"}
    command = f"TOKEN={SECRETS['pair']} deploy --password {SECRETS['url']}"
    monkeypatch.setattr(
        "sys.stdin",
        io.TextIOWrapper(io.BytesIO(json.dumps(call | {"tool_input": {"command": command}}).encode())),
    )
    cli("hook", "claude")
    assert "TOKEN=*** deploy --password ***" in Path(hub.project.activity_log).read_text()

    def objects(folder):
        return subprocess.check_output(["git", "-C", folder, "cat-file", "--batch-all-objects", "--batch"])

    public = {"objects": objects(repo.root), "pushed": objects(hub.bare), "payloads": hub.file.read_bytes()}
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    logs = {path: files.pop(path) for path in list(files) if store in path.parents and path.suffix == ".log"}
    del files[noisy], files[repo.root / ".env"]
    assert [place for place, data in public.items() if WORD.encode() in data] == []
    for secret in SECRETS.values():
        start = secret[:8].encode()
        assert any(start in data for data in logs.values())
        assert [place for place, data in (public | files).items() if start in data] == []
    assert [path for path in (store, *store.rglob("*")) if path.stat().st_mode & 0o077] == []


@pytest.mark.controls
def test_no_agent_check_or_control_gets_a_trackers_token_unless_the_config_asks(repo, night, monkeypatch):
    for name in ("JIRA_API_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "made-up")
    tell = f'echo "$JIRA_API_TOKEN,$GH_TOKEN,$GITHUB_TOKEN" >> {night.desk}/'
    repo.write("check.sh", f"{tell}check\ngrep built A.txt\n")
    repo.write(".featledger.toml", '[env]\nGITHUB_TOKEN = "$GITHUB_TOKEN"\n')
    repo.begin(feature("A", "not_started", "sh check.sh"))
    assert night.run(f"{tell}turn; build").passed == 1
    assert (night.desk / "turn").read_text().startswith(",,")
    seen = (night.desk / "check").read_text().split()
    assert len(seen) > 1 and set(seen) == {",,made-up"}
