"""`featledger plan`, with a shell script for the planner."""

import json

import pytest

from featledger.jobs.proposal import sort_out
from featledger.jobs.turns.answers import read_plan
from featledger.model.steps import unnumbered
from featledger.model.wording import Wording
from featledger.planning.requirements import divide
from support import feature

SPEC = "# Notes\n\nA user can archive a note. Notes are exported as PDF.\n\n- Search finds notes by title\n"
STEPS = ["Step 1: Click Archive on a note", "Step 2: Verify that the note leaves the list"]
ARCHIVE = {"description": "A user archives a note", "category": "Notes", "steps": STEPS}
SEARCH = {
    "description": "A user searches notes by title",
    "steps": ["Type milk in the search box", "Verify that only Milk is listed"],
    "after": ["new 1"],
}


@pytest.fixture
def plan(cli, tmp_path):
    """Runs the verb with a planner that meddles, and gives each answer in turn."""
    desk = tmp_path / "desk"
    desk.mkdir()
    (desk / "spec.md").write_text("\ufeff" + SPEC, newline="\r\n")
    (desk / "planner.sh").write_text(
        f"n=$(ls {desk} | grep -c prompt); cat > {desk}/prompt-$n; echo x > built.txt; cat {desk}/answer-$n"
    )

    def run(*flags, answers=(), **keys):
        for number, items in enumerate(answers):
            (desk / f"answer-{number}").write_text(f"So:\n```json\n{json.dumps({'items': items})}\n```\nOK?")
        return cli("plan", str(desk / "spec.md"), "--agent-command", "sh ../desk/planner.sh", *flags, **keys)

    run.spec = desk / "spec.md"
    run.prompts = lambda: [path.read_text() for path in sorted(desk.glob("prompt-*"))]
    return run


def test_an_empty_folder_gets_a_ledger_once_confirmed(plan, cli, tmp_path, monkeypatch):
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)

    declined = plan(answers=[[ARCHIVE, SEARCH]], typed="n\n")
    assert declined.code == 3 and not list(folder.iterdir())
    assert "No item covers\nline 3  Notes are exported as PDF.\n\n" in declined.out

    assert plan("--yes").code == 0 and len(plan.prompts()) == 1
    assert len(list(folder.iterdir())) == 1
    first, second = cli("list", "--json").json
    assert (first["category"], first["steps"][0]) == ("Notes", "Click Archive on a note")
    assert {first["state"], second["state"]} == {"not_started"}
    assert cli("show", second["id"], "--json").json["dependencies"] == [first["id"]]
    assert cli("undo", "--yes").code == 0 and cli("list", "--json").json == []


def test_lint_goes_back_once_and_references_say_what_is_covered(plan, repo):
    repo.begin(feature("F1", command="test -f app.py"))
    vague, bare = {"description": "Make it nice"}, {"description": "A user prints", "covers": ["2"]}

    done = plan("--yes", "--json", answers=[[ARCHIVE, vague], [ARCHIVE | {"covers": [1]}, bare]]).json

    first, second = plan.prompts()
    assert "[2] Notes are" in first and "F1" in first and "“Make it nice” no_check" in second
    assert {("revised", "Make it nice"), ("lint", "A user prints")} <= {
        (remark["kind"], remark["description"]) for remark in done["remarks"]
    }
    assert done["uncovered"] == [{"line": 5, "text": "Search finds notes by title"}]
    assert len(repo.items()) == 3 and not (repo.root / "built.txt").exists()


def test_a_planner_that_fails_costs_no_draft(plan, repo):
    repo.begin(feature("F1"))
    assert "second turn failed" in plan("--json", answers=[[{"description": "Nice"}]]).json["problem"]
    failed = plan("--again", "--yes")
    assert failed.code == 1 and "no usable plan" in failed.err and len(repo.items()) == 1
    assert plan("--yes").code == 0 and len(repo.items()) == 2


@pytest.mark.parametrize("data", [b"\xef\xbb\xbf\r\n", b"%PDF\xff\0", b"word " * 100_000], ids=len)
def test_a_text_of_no_use_reaches_no_planner(plan, data):
    plan.spec.write_bytes(data)
    assert plan("--yes").code == 4 and not plan.prompts()


def test_all_that_is_not_taken_is_named():
    items = [
        Wording(description="One", dependencies=("new 3", "F9")),
        Wording(description="ONE."),
        Wording(description="Three", dependencies=("new 2", "new 4"), command="Open the page and look at it"),
        Wording(description="Four"),
    ]
    taken, remarks = sort_out(items, (), most=2)
    assert [(item.place, item.after, item.wording.command) for item in taken] == [(3, (), ""), (1, (3,), "")]
    said = ["repeats new 1", "at most 2", "circular", "on new 4", "could be prose", "on F9"]
    assert all(words in remark.line for words, remark in zip(said, remarks, strict=True))


def test_the_last_of_two_long_plans_counts():
    assert len(read_plan("\n".join(json.dumps({"items": [SEARCH] * n}) for n in (300, 301))).items) == 301


def test_the_parts_of_a_text():
    text = "App\n===\nIt has:\n1. Tags, e.g. Red,\n   on notes\n```\ncode\n```\n|a|\n|-|\n|Undo|\n## Dark"
    assert [part[1:] for part in divide(text).parts] == [
        (4, "Tags, e.g. Red, on notes"),
        (11, "|Undo|"),
        (12, "Dark"),
    ]


def test_steps_are_numbered_once(repo, cli):
    assert {unnumbered(f"{label} Go") for label in ("Step 1:", "2.", "**step 3:**", "Step 4 -")} == {"Go"}
    kept = ["404: it is gone", "Step 2 of the wizard opens", "2.5 s pass", "Step 1:"]
    assert list(map(unnumbered, kept)) == kept
    repo.begin(feature("F1") | {"steps": STEPS})
    assert "1. Click Archive" in cli("show", "F1").out
