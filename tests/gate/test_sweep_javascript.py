"""Merged jest and vitest runs. The real runners need FEATLEDGER_NODE_MODULES; their reports are recorded."""

import json
import os
import shutil
from pathlib import Path
from threading import Event

import pytest

from featledger.process.command import Outcome, run_command
from featledger.testsuites.batch.plain import read_plain
from featledger.testsuites.runners._jest_merger import REPORT
from sweeping import both_ways

RECORDED = Path(__file__).with_name("recorded")
LAUNCHERS = {"jest": "npx jest", "vitest": "npx vitest run"}
FILES = {
    "cart.test.js": """
        describe("cart", () => {
          test("adds", () => {});
          test("adds twice", () => { throw new Error("no"); });
          test("removes (all)", () => {});
          test.skip("later", () => {});
          test.each([1, 2])("holds %i", () => {});
        });""",
    "hook.test.js": 'afterAll(() => { throw new Error("no"); }); test("adds", () => {});',
    "broken.test.js": "test(",
    "a.test.js": 'test("fine", () => {});',
    "data.test.js": 'test("bad", () => { throw new Error("no"); });',
    "one.test.js": 'test("first", () => {}); test.todo("more");',
    "two.test.js": 'test("second", () => {});',
}
NAMED = {
    "anchored": ("cart.test.js -t 'cart adds$'", "pass"),
    "escaped": ("cart.test.js -t 'removes \\(all\\)'", "pass"),
    "each": ("cart.test.js -t holds", "pass"),
    "prefix": ("cart.test.js -t adds", "fail"),
    "skipped": ("cart.test.js -t later", "empty"),
    "missing": ("cart.test.js -t nothing", "empty"),
    "hook": ("hook.test.js -t adds", "fail"),
    "uncollectable": ("broken.test.js -t adds", "fail"),
}
WHOLE = {
    "todo": ("one.test.js", "pass"),
    "whole": ("./two.test.js", "pass"),
    "selects data.test.js too": ("a.test.js", "fail"),
}


@pytest.fixture
def project(repo):
    modules = os.environ.get("FEATLEDGER_NODE_MODULES")
    if not modules:
        pytest.skip("FEATLEDGER_NODE_MODULES names no node_modules with jest and vitest")
    (repo.root / "node_modules").symlink_to(modules)
    repo.write("package.json", "{}")
    repo.write("vitest.config.mjs", "export default { cacheDir: '.vite', test: { globals: true } };")
    for name, text in FILES.items():
        repo.write(name, text)
    return repo


def plains(runner, root):
    return {id: read_plain(f"{LAUNCHERS[runner]} {words}", root) for id, (words, _) in NAMED.items()}


@pytest.mark.sized
@pytest.mark.parametrize("runner", LAUNCHERS)
def test_merged_and_single_runs_agree(project, runner):
    cases = NAMED | WHOLE | {"case": ("cart.test.js -t HOLDS", "pass" if runner == "jest" else "empty")}
    verdicts, heard = both_ways(project, {id: f"{LAUNCHERS[runner]} {case[0]}" for id, case in cases.items()})
    assert verdicts == {id: verdict for id, (_, verdict) in cases.items()}
    assert heard.alone == {id for id, verdict in verdicts.items() if verdict != "pass"}


@pytest.mark.parametrize("runner", LAUNCHERS)
def test_the_recordings_are_what_the_runners_report(project, tmp_path, runner):
    """With FEATLEDGER_RECORD set, it writes them."""
    root, members = project.root, list(plains(runner, project.root).values())
    for name, group in (("failing", members), ("passing", members[:3])):
        command = group[0].merger.prepare(group, root, tmp_path)
        run_command(command, cwd=root, timeout=60, log=tmp_path / "log", cancel=Event(), on_output=len)
        report = json.loads((tmp_path / REPORT).read_text().replace(str(root), "/shop"))
        recording = RECORDED / f"{runner}-{name}.json"
        if os.environ.get("FEATLEDGER_RECORD"):
            recording.write_text(json.dumps(essence(report, "startTime", "endTime"), indent=1) + "\n")
        assert essence(report) == essence(json.loads(recording.read_text()))


def essence(report, *more):
    """Without stack traces, which name the machine."""
    files = [
        {key: file[key] for key in ("name", "status", *more)}
        | {
            "assertionResults": [
                {key: t[key] for key in ("fullName", "status")} for t in file["assertionResults"]
            ]
        }
        for file in sorted(report["testResults"], key=lambda file: file["name"])
    ]
    return {"success": report["success"], "testResults": files}


@pytest.mark.parametrize("runner", LAUNCHERS)
def test_only_a_clean_report_grants_passes(tmp_path, runner):
    by_id = plains(runner, tmp_path)
    good = [by_id[id] for id, (_, verdict) in NAMED.items() if verdict == "pass"]

    def read(name, members, exit_code):
        shutil.copy(RECORDED / f"{runner}-{name}.json", tmp_path / REPORT)
        return members[0].merger.read(members, Path("/shop"), tmp_path, Outcome(exit_code, None, 1.0, ""))

    failing = read("failing", list(by_id.values()), 1)
    assert (failing.passed, failing.again) == ({}, good)
    assert [len(passed.tests) for passed in read("passing", good, 0).passed.values()] == [1, 1, 2]
    unexplained = read("passing", good, 1)
    assert (unexplained.passed, unexplained.again) == ({}, ())
