import json
from dataclasses import replace

import pytest

from featledger.gate import edits
from featledger.gate.edits import add, edit_many
from featledger.gate.list_edits import deprecate_many, merge, reorder, revive, split
from featledger.gate.review import restore
from featledger.model.errors import Clash, Refused, UsageError
from featledger.model.wording import Wording
from support import LEDGER, feature

ONE, TWO = Wording(description="A user logs in"), Wording(description="A user logs out")


def edit(repo, id, **fields):
    shown = Wording.of(repo.snapshot().find(id).item)
    return edits.edit(repo.open(), id, shown, replace(shown, **fields))


def test_an_added_item_is_accepted_only_from_a_person_and_takes_no_removed_id(repo, monkeypatch):
    repo.write_ledger(feature("F1"), feature("F2"))
    repo.commit()
    project = repo.begin(feature("F1"))
    assert add(project, ONE, confirmed=True).id == "F3"
    add(project, TWO, confirmed=False)
    monkeypatch.setenv("FEATLEDGER_ITEM", "F1")
    add(project, Wording(description="Anything"), confirmed=True)
    assert [(review.id, review.kind) for review in repo.snapshot().reviews] == [
        ("F4", "added"),
        ("F5", "added"),
    ]
    with pytest.raises(Refused, match="Only a person"):
        edit(repo, "F1", description="Easier")


def test_bad_fields_are_refused_and_change_nothing(repo):
    repo.begin(feature("F1"), feature("F2", dependencies=["F1"]))
    for fields, cause in [
        ({"description": " "}, "description is empty"),
        ({"dependencies": ("F9",)}, "cannot depend on F9"),
        ({"dependencies": ("f2",)}, "cycle: F1 → F2 → F1"),
    ]:
        with pytest.raises(UsageError, match=cause):
            edit(repo, "F1", **fields)
    assert repo.git("status", "--porcelain") == ""


def test_an_edit_does_not_accept_an_agents_rewording_of_another_field(repo):
    project = repo.begin(feature("F1", command="pytest -k real"))
    shown = Wording.of(repo.snapshot().find("F1").item)
    repo.edit("F1", verification="pytest -k easy")
    with pytest.raises(Clash, match="command"):
        edits.edit(project, "F1", shown, replace(shown, command="pytest -k mine"))
    assert not edits.edit(project, "F1", shown, replace(shown, description="Mine")).accepted
    reviews = repo.snapshot().reviews
    assert [change.field for change in reviews[0].changes] == ["command"]
    assert not restore(project, reviews).reviews
    assert repo.item("F1") == feature("F1", command="pytest -k real", description="Mine")


def test_an_edit_overwritten_from_a_stale_copy_is_offered_again(repo):
    project = repo.begin(feature("F1", priority=1), feature("F2"))
    edit(repo, "F1", description="Mine", steps=("a\nb", "c"), priority="2")
    ours = repo.item("F1")
    repo.write_ledger(feature("F1", priority=1), feature("F2", "in_progress"))
    (review,) = repo.snapshot().reviews
    assert review.kind == "lost_edit" and "description, steps and priority" in review.message
    assert not restore(project, [review]).reviews
    assert repo.items() == [ours, feature("F2", "in_progress")]


def test_split_merge_and_revive_keep_dependants_pointed_and_raise_no_alarm(repo):
    project = repo.begin(feature(1, True), feature(2, False, depends_on=[1]))
    assert [entry.id for entry in split(project, "1", [ONE, TWO])] == ["3", "4"]
    assert repo.item(1) == feature(1, False, deprecated=True, superseded_by=[3, 4])
    assert repo.item(2)["depends_on"] == [3, 4]
    merge(project, ["3", "4"], Wording(description="Sessions work", dependencies=("3",)))
    assert repo.item(2)["depends_on"] == [5] and not repo.item(5).get("depends_on")
    revive(project, ["1"])
    assert repo.item(1) == feature(1, False)
    repo.commit()
    snapshot = repo.snapshot()
    assert not snapshot.reviews and snapshot.gate.open and {e.proof for e in snapshot.entries} == {"none"}


def test_a_selection_moves_and_changes_together_and_keeps_its_keys(repo):
    project = repo.begin(*(feature(f"F{n}") for n in range(1, 5)))
    keys = {entry.id: entry.key for entry in repo.snapshot().entries}
    reorder(project, ["F1", "F3"], 2)
    edit_many(project, ["F1", "F3"], category="ui")
    entries = deprecate_many(project, ["F2", "F4"]).entries
    assert [(e.id, e.item.category or e.state) for e in entries] == [
        ("F2", "deprecated"),
        ("F4", "deprecated"),
        ("F1", "ui"),
        ("F3", "ui"),
    ]
    assert {entry.id: entry.key for entry in entries} == keys


def test_a_category_that_is_a_group_decides_the_list(repo):
    groups = [{"name": "UI", "features": [feature("U1")]}, {"name": "API", "features": [feature("A1")]}]
    repo.write(LEDGER, json.dumps({"phases": groups}, indent=2))
    assert add(repo.open(), replace(ONE, category="UI"), confirmed=True).id == "U2"
    edit(repo, "U1", category="API")
    phases = json.loads((repo.root / LEDGER).read_text())["phases"]
    assert phases[1]["features"] == [feature("A1"), feature("U1")] and not repo.snapshot().reviews


def test_a_split_or_a_merge_cannot_carry_an_outside_edit_past_review(repo):
    project = repo.begin(feature("A", command="false"), feature("B"))
    repo.edit("A", verification="test -d .")
    with pytest.raises(Refused, match="Accept or restore"):
        merge(project, ["B", "A"], ONE)
    with pytest.raises(Refused, match="Accept or restore"):
        split(project, "A", [ONE, TWO])
