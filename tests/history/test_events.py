import json

import pytest

from featledger.git.diffs import changed_files
from featledger.git.patches import ledger_diff
from featledger.history.queries import items_at, lineages_of, passing_commits
from featledger.ledger.reader import parse_ledger
from featledger.model.findings import Change
from support import LEDGER, feature


def current(story):
    return parse_ledger((story.root / LEDGER).read_bytes(), LEDGER).items


def sprint(word, status):
    return [{"id": f"US-{n}", "title": f"{word} {n}", "passes": status} for n in range(3)]


@pytest.mark.parametrize(
    ("status", "edit", "kinds"),
    [
        ("todo", {"status": "in_progress"}, ["started"]),
        ("todo", {"status": "blocked"}, ["blocked"]),
        ("todo", {"status": "done"}, ["passed"]),
        ("done", {"status": "passing", "notes": "Seen"}, []),
        ("done", {"status": "needs_review"}, ["regression"]),
        ("done", {"status": "in_progress"}, ["regression"]),
        ("done", {"status": "deprecated"}, ["deprecated"]),
        ("done", {"steps": ["Look"]}, ["reworded"]),
        ("todo", {"status": "done", "description": "Less"}, ["passed", "reworded_on_pass"]),
        ("todo", {"status": "done", "verification": "pytest -q", "title": "A thing"}, ["passed"]),
        ("todo", {"id": "Z"}, []),
    ],
)
def test_what_an_edit_is_called(story, status, edit, kinds):
    story.plan(feature("A", status, steps=["Try", "Look"]), feature("B"))
    commit = story.set("A", **edit)
    assert story.told() == [(commit, kind, "A") for kind in kinds]


def test_a_weakened_command_shows_old_and_new(story):
    story.plan(feature("A", command="pytest tests"))
    story.set("A", verification="pytest tests/easy")
    revision = story.replay().latest
    assert revision.events[0].changes == (Change("command", "pytest tests", "pytest tests/easy"),)
    assert (revision.author, revision.subject) == ("Test", "Work on A")
    assert '+      "verification": "pytest tests/easy"\n' in ledger_diff(story.repository, revision)


def test_items_come_and_go(story):
    story.plan(feature("A", "passing"), feature("B"))
    commit = story.plan(feature("B"), feature("C", "passing"), feature("D"))
    assert story.told() == [(commit, "born_passing", "C"), (commit, "added", "D"), (commit, "removed", "A")]


@pytest.mark.parametrize(
    ("status", "number", "expected"),
    [
        ("done", 4, []),
        ("done", 5, [("mass_pass", 5)]),
        ("active", 1, []),
        ("active", 2, [("multi_active", 2)]),
    ],
)
def test_many_at_once(story, status, number, expected):
    story.plan(*(feature(str(n)) for n in range(6)))
    story.plan(*(feature(str(n), status if n < number else "todo") for n in range(6)))
    assert [(e.kind, e.count) for e in story.replay().latest.events if e.id is None] == expected


def test_a_new_list_under_the_old_ids_is_no_regression(story):
    story.plan(*sprint("Log in", True))
    commit = story.plan(*sprint("Export", False))
    assert story.told() == [(commit, "replaced", None)]
    first, second = story.replay().revisions
    assert set(first.lineages).isdisjoint(second.lineages)
    assert passing_commits(story.repository, LEDGER, current(story)) == {}


def test_a_deleted_list_is_compared_only_if_it_comes_back(story):
    def delete():
        story.git("rm", "-q", LEDGER)
        return story.commit()

    story.plan(*sprint("Log in", True))
    commits = [delete(), story.plan(*sprint("Log in", True)[:2]), delete(), story.plan(*sprint("Tag", False))]
    kinds = [("deleted", None), ("removed", "US-2"), ("deleted", None), ("first_version", None)]
    assert story.told() == [(commit, *kind) for commit, kind in zip(commits, kinds, strict=True)]
    assert [revision.total for revision in story.replay().revisions] == [3, 0, 2, 0, 3]


def test_an_unparsable_version_is_stepped_over(story):
    story.plan(feature("A", "passing"), feature("B"))
    story.write(LEDGER, '{"features": [')
    broken = story.commit()
    revision = story.replay().latest
    assert (revision.readable, revision.total, revision.passing) == (False, 2, 1)
    assert "ends too early" in revision.events[0].title
    assert [item.id for item in items_at(story.repository, revision)] == ["A", "B"]
    mended = story.plan(feature("A", "passing"), feature("B", "passing"))
    assert story.told() == [(broken, "unparsable", None), (mended, "passed", "B")]


def test_a_lineage_outlasts_rewording_renumbering_and_uncommitted_edits(story):
    story.plan(feature("A"), feature("B"))
    story.set("B", description="A user can do thing B twice")
    story.set("B", id="C")
    story.set("C", status="passing")
    story.write_ledger({"description": "Export writes Markdown", "passes": False}, *story.items()[::-1])
    history = story.replay()
    lineages = lineages_of(story.repository, history, current(story))
    assert sorted(lineages) == [2, 3]
    assert [(e.kind, e.id) for _, e in history.life(lineages[2])] == [("reworded", "B"), ("passed", "C")]


def test_the_latest_commit_that_passed_each_item(story):
    first = story.plan(feature("A", "passing"), feature("B"), feature("C"))
    story.set("B", status="passing")
    story.set("B", status="failing")
    story.write("tests/tést b.py", "")
    again = story.set("B", status="passing")
    story.set("B", status="failing")
    story.edit("C", status="passing")
    assert passing_commits(story.repository, LEDGER, current(story)) == {1: first, 2: again}
    assert changed_files(story.repository.root, again) == [LEDGER, "tests/tést b.py"]
    assert changed_files(story.repository.root, first) == [LEDGER]


def test_items_without_ids_are_followed_when_one_is_put_before_them(story):
    items = [{"description": text, "passes": True} for text in ("Saves a note", "Finds by tag")]
    story.write(LEDGER, json.dumps(items))
    story.commit()
    commit = story.plan({"description": "Exports", "passes": False}, *items)
    assert story.told() == [(commit, "added", "@1")]
