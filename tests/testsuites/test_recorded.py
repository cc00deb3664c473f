"""Verdicts on what the real runners printed. record.py records it again."""

import json
import tomllib
from pathlib import Path

import pytest

from featledger.process.command import Outcome
from featledger.testsuites.verdict import judge

HERE = Path(__file__).parent
PLANS = {path.stem: tomllib.loads(path.read_text()) for path in sorted((HERE / "cases").glob("*.toml"))}
RUNS = {name: json.loads((HERE / "recorded" / f"{name}.json").read_text())["runs"] for name in PLANS}
CASES = [(name, command) for name, plan in PLANS.items() for command in plan["cases"]]
# Only the command's words show that these run no test.
SEEN_IN_THE_COMMAND = (
    "--listTests",
    "vitest list",
    "--dry-run",
    "--no-run",
    "-list .",
    "--pass-with-no-tests",
)


def recorded(name, command):
    run = RUNS[name][command]
    return Outcome(run["exit"], None, 1.0, "\n".join(run["lines"]))


@pytest.mark.parametrize(("name", "command"), CASES)
def test_the_verdict_comes_from_the_output(name, command, tmp_path):
    for file, content in PLANS[name]["files"].items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(content)
    verdict, summary = PLANS[name]["cases"][command]
    hidden = [] if any(words in command for words in SEEN_IN_THE_COMMAND) else ["./check.sh"]
    for typed in (command, *hidden):
        judgement = judge(typed, recorded(name, command), tmp_path)
        assert (judgement.verdict, judgement.line[: len(summary)]) == (verdict, summary), judgement


def test_all_the_runners_of_one_script_are_added_up_twice_over(tmp_path):
    runs = [
        ("jest", "jest good.test.js"),
        ("vitest", "vitest run good.test.js"),
        ("node", "node --test good.test.js"),
        ("mocha", "mocha good.js"),
        ("playwright", "playwright test good.spec.js"),
        ("cargo", "cargo test -- --skip bad"),
        ("go", "go test -v ./good"),
    ]
    text = "\n".join(recorded(*run).text for run in runs * 2)
    assert judge("make check", Outcome(0, None, 1.0, text), tmp_path).summary == "28 passed, 14 skipped"
