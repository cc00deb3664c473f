"""The verdict of each command in cases/: on the real runner under `make runners`, else on its recording.

FEATLEDGER_RUNNERS names the folder with node_modules and .venv. FEATLEDGER_RECORD renews recorded/.
"""

import json
import os
import re
import sys
import tomllib
from pathlib import Path
from threading import Event

import pytest

from featledger.process.command import Outcome
from featledger.testsuites import check
from featledger.testsuites.results import RunnerReport, Status
from featledger.testsuites.results import TestResult as Result
from featledger.testsuites.verdict import judge
from support import Repo

HERE = Path(__file__).parent
PLANS = {path.stem: tomllib.loads(path.read_text()) for path in sorted((HERE / "cases").glob("*.toml"))}
CASES = [(name, command) for name, plan in PLANS.items() for command in plan["cases"]]
RUNNERS = os.environ.get("FEATLEDGER_RUNNERS")


def write_files(name, root):
    for file, content in PLANS[name]["files"].items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(content)


def expect(name, command, verdict, line, output=""):
    wanted, start = PLANS[name]["cases"][command]
    assert (verdict, line[: len(start)]) == (wanted, start), f"{line}\n{output}"


@pytest.mark.parametrize("name", PLANS)
def test_recorded_verdicts(name, tmp_path):
    write_files(name, tmp_path)
    lines = (HERE / "recorded" / f"{name}.jsonl").read_text().replace("/project", str(tmp_path)).splitlines()
    runs = {run["command"]: run for run in map(json.loads, lines)}
    for command in PLANS[name]["cases"]:
        run = runs[command]
        reports = [
            RunnerReport(runner, tuple(arguments), cwd, tuple(map(replayed, tests)), complete)
            for runner, arguments, cwd, tests, complete in run["reports"]
        ]
        judgement = judge(command, Outcome(run["exit"], None, 1.0, run["output"]), tmp_path, reports)
        expect(name, command, judgement.verdict, judgement.line, command)


def replayed(fields):
    return Result(*fields[:2], Status(fields[2]), *fields[3:])


@pytest.mark.skipif(not RUNNERS, reason="make runners installs the real runners")
@pytest.mark.parametrize(("name", "command"), CASES)
def test_real_verdict(name, command, tmp_path, monkeypatch):
    installed, repo = Path(RUNNERS).resolve(), Repo(tmp_path / "project")
    write_files(name, repo.root)
    (repo.root / "node_modules").symlink_to(installed / "node_modules")
    repo.write(".gitignore", "node_modules\ntarget\nCargo.lock\ntest-results\n.turbo\n.vitest\n__pycache__\n")
    repo.commit()
    programs = [installed / ".venv/bin", installed / "node_modules/.bin", os.environ["PATH"]]
    environment = {
        "PATH": os.pathsep.join(map(str, programs)),
        "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path / "browsers"),
        "CARGO_HOME": str(tmp_path / "cargo"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "",
        "GOPROXY": "off",
        "RUST_BACKTRACE": "0",
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
        **dict.fromkeys(("DO_NOT_TRACK", "TURBO_TELEMETRY_DISABLED", "TURBO_NO_UPDATE_NOTIFIER"), "1"),
    }
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    run = {}

    def note_and_judge(command, outcome, root, reports):
        run.update(exit=outcome.exit_code, output=outcome.text, reports=reports)
        return judge(command, outcome, root, reports)

    monkeypatch.setattr(check, "judge", note_and_judge)
    quiet = {"log": tmp_path / "log", "cancel": Event(), "on_output": lambda chunk: None}
    judgement = check.run_check(command, cwd=repo.root, root=repo.root, timeout=300, **quiet).judgement
    if os.environ.get("FEATLEDGER_RECORD"):
        places = {
            repo.root: "/project",
            tmp_path: "/scratch",
            (installed / "node_modules").resolve(): "/node_modules",
            installed: "/runners",
            sys.base_prefix: "/python",
        }
        record(name, command, json.dumps(run), places)
    expect(name, command, judgement.verdict, judgement.line, run["output"])


def record(name, command, text, places):
    text = re.sub(r"(?:\.\./)++[\w./-]*?node_modules|file://[\w./-]*?node_modules", "node_modules", text)
    text = re.sub(r"(?<=location searched: ).*?(?=\\n)|https?://[\w.:/@%-]++", "the registry", text)
    text = re.sub(r"[\w./-]*/featledger-\w{8}(?=/)", "/reporters", text)
    for place, stand_in in {**places, Path.home(): "/home/me"}.items():
        text = text.replace(str(place), stand_in)
    run = {"command": command, **json.loads(text)}
    if run["exit"] == 0 and run["reports"]:
        run["output"] = ""  # so that the replay shows the reports to be enough
    path = HERE / "recorded" / f"{name}.jsonl"
    runs = (
        {json.loads(line)["command"]: line for line in path.read_text().splitlines()} if path.exists() else {}
    )
    path.parent.mkdir(exist_ok=True)
    runs[command] = json.dumps(run, ensure_ascii=False)
    path.write_text("".join(f"{runs[each]}\n" for each in PLANS[name]["cases"] if each in runs))
