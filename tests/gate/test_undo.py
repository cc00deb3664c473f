"""Undo takes back a person's change, and nobody else's."""

import json
import random
from contextlib import suppress
from dataclasses import replace
from threading import Event

import pytest

from featledger.gate import backlog, note_files
from featledger.gate.attestation import attest
from featledger.gate.auto_check import set_auto_check
from featledger.gate.edits import add, edit
from featledger.gate.list_edits import merge, reorder, split
from featledger.gate.listener import Listener
from featledger.gate.review import accept, restore
from featledger.gate.transitions import bind, block, claim, deprecate, start
from featledger.gate.undo.stack import UndoClash, redo, redoable, revert_lines, undo, undoable
from featledger.gate.verification import verify, verify_all, verify_unattended
from featledger.model.errors import Refused, UsageError
from featledger.model.reviews import reviews_for
from featledger.model.wording import Wording
from featledger.snapshot.build import take_snapshot
from featledger.store import undo_steps
from featledger.store.database import blank_store
from featledger.store.undo_steps import Approvals, Step, Steps
from support import LEDGER, Repo, feature

WORKS = "grep -q works app.txt"


@pytest.fixture
def project(repo):
    repo.write("app.txt", "works")
    return repo.begin(feature("A", command=WORKS), feature("B"), feature("C"))


def standing(project):
    snapshot = take_snapshot(project)
    return [(entry.id, entry.state, entry.proof) for entry in snapshot.entries], snapshot.findings


def proof(project, id):
    return take_snapshot(project).find(id).proof


def reword(project, id, **fields):
    shown = Wording.of(take_snapshot(project).find(id).item)
    edit(project, id, shown, replace(shown, **fields))


def test_an_agents_edits_stay_and_a_clash_changes_nothing(repo, project):
    block(project, "C", "Later")
    start(project, "B")
    reorder(project, ["C"], -2)
    split(project, "A", [Wording(description=f"A user can {verb}", command=WORKS) for verb in ("a", "b")])
    repo.edit("A", notes="The agent's")
    repo.edit("B", status="failing")

    assert [undo(project), undo(project)] == ["split A", "move C"]
    expected = [feature("A", command=WORKS, notes="The agent's"), feature("B", "failing")]
    assert repo.items() == [*expected, feature("C", "blocked", blocked_reason="Later")]
    with pytest.raises(UndoClash, match=r"start B.*B is now failing.*undo --skip"):
        undo(project)
    assert (undo(project, skip=True), undo(project)) == ("start B", "block C")
    assert repo.items() == [*expected, feature("C")]
    assert not take_snapshot(project).reviews


def test_counts_keep_the_agents_work_and_an_item_returns_to_its_group(repo):
    def write(done, first, second):
        phases = [{"name": "One", "features": first}, {"name": "Two", "features": second}]
        return repo.write(LEDGER, json.dumps({"passing": done, "phases": phases}, indent=2)).read_bytes()

    write(0, [feature("A", False), feature("B", False)], [feature("C", False)])
    project = repo.open()
    claim(project, "A", "Saw it")
    reword(project, "A", category="Two")
    write(2, [feature("B", True)], [feature("C", False), feature("A", True)])
    undo(project), undo(project)

    undone = project.ledger.read_bytes()
    assert undone == write(1, [feature("A", False), feature("B", True)], [feature("C", False)])


def test_a_count_that_we_left_alone_is_left_alone_again(repo):
    first = json.dumps({"total": 2, "features": [feature("A")]})
    repo.write(LEDGER, first)
    project = repo.open()
    add(project, Wording(description="A user logs out"), confirmed=True)
    repo.write(LEDGER, project.ledger.read_text() + "\n")
    undo(project)
    assert project.ledger.read_text() == first + "\n"


def test_a_redone_item_does_not_take_an_id_that_is_in_use(repo, project):
    added = add(project, Wording(description="A user logs out", command=WORKS), confirmed=True)
    undo(project)
    repo.write_ledger(*repo.items(), feature(added.id, description="Reports are mailed weekly"))
    with pytest.raises(UndoClash, match="another item's"):
        redo(project)


def test_what_an_agent_or_auto_check_did_is_not_on_the_stack(repo, project, monkeypatch):
    set_auto_check(project, True)
    block(project, "B", "Later")
    repo.edit("A", status="passing")
    keys = [take_snapshot(project).find("A").key]
    verify_unattended(project, keys, listener=Listener(), cancel=Event())
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        start(project, "C")
        with pytest.raises(Refused, match="Only a person"):
            undo(project)

    assert (undo(project), undoable(project)) == ("block B", None)
    assert standing(project)[0] == [
        ("A", "passing", "verified"),
        ("B", "not_started", "none"),
        ("C", "active", "none"),
    ]


def test_two_items_are_never_left_active(repo, project):
    start(project, "B")
    block(project, "B", "Later")
    repo.edit("C", status="active")
    with pytest.raises(UndoClash, match="B would be active beside C"):
        undo(project)


def test_an_undone_demotion_is_not_green_and_an_undone_pass_is_no_regression(repo, project):
    first = standing(project)
    verify(project, "A")
    repo.write("app.txt", "broken")
    verify(project, "A")
    undo(project)
    assert standing(project)[0][0] == ("A", "passing", "regressed")
    undo(project)
    assert standing(project) == first


@pytest.mark.slow
def test_proof_follows_the_wording_the_attestation_and_the_accept(repo, project):
    verify(project, "A")
    reword(project, "A", description="A user does more")
    assert proof(project, "A") != "verified"
    undo(project)
    assert proof(project, "A") == "verified"

    repo.edit("A", verification="test -f app.txt")
    verify(project, "A")
    claim(project, "B", "Saw it")
    attest(project, take_snapshot(project).find("B"), "Walked it")
    accept(project, reviews_for("accept", "A", take_snapshot(project)))
    undo(project), undo(project)
    assert (proof(project, "A"), proof(project, "B")) == ("unreviewed", "claimed")
    redo(project), redo(project)
    assert (proof(project, "A"), proof(project, "B")) == ("verified", "attested")


def test_a_sweep_is_one_step_and_so_is_restoring_the_settings(repo):
    repo.write(".featledger.toml", 'check = "test -d ."\n')
    project = repo.begin(*(feature(id, "passing", f"test -d . # {id}") for id in "AB"))
    first = project.ledger.read_bytes()
    verify_all(project)
    settings = repo.write(".featledger.toml", 'check = "test -e ."\n')
    restore(project, take_snapshot(project).reviews)
    undo(project)
    assert "-e" in settings.read_text() and project.ledger.read_bytes() != first
    undo(project)
    assert (project.ledger.read_bytes(), undoable(project)) == (first, None)


def test_each_branch_has_its_own_capped_stack_and_keeps_what_it_accepted(repo, project, monkeypatch):
    monkeypatch.setattr(undo_steps, "STEPS_KEPT", 1)
    start(project, "B")
    reword(project, "C", description="A user does more")
    repo.commit()
    repo.git("switch", "-qc", "side")
    assert not take_snapshot(project).reviews and undoable(project) is None
    repo.git("switch", "-q", "main")
    assert (undo(project), undoable(project)) == ("edit C", None)
    block(project, "B", "Later")
    assert redoable(project) is None
    repo.commit()
    repo.git("switch", "-q", "side")
    assert not take_snapshot(project).reviews


@pytest.mark.parametrize(
    ("before", "after", "now", "undone"),
    [
        ("a\nb\n", "a\nB\n", "z\na\nB\nc\n", "z\na\nb\nc\n"),
        ("a", "a\nours\n", "a\nours\ntheirs\n", "a\ntheirs\n"),
        ("a\nb\nc\n", "a\nc\n", "a\nc\nd\n", "a\nb\nc\nd\n"),
        ("\ufeffa\r\n", "\ufeffA\r\n", "\ufeffz\r\nA\r\n", "\ufeffz\r\na\r\n"),
        ("a\nb\n", "a\nB\n", "a\nB too\n", None),
    ],
)
def test_only_our_lines_go_back(before, after, now, undone):
    clashes = []
    result = revert_lines(before.encode(), after.encode(), now.encode(), "BACKLOG.md", clashes)
    assert (None if clashes else result.decode()) == undone


def random_verb(project, pick):
    entry, other = pick.sample(take_snapshot(project).entries, 2)
    wording = Wording(description=f"A user sees page {pick.random()}", command=WORKS)
    verbs = [
        lambda: start(project, entry.key),
        lambda: block(project, entry.key, "Later"),
        lambda: claim(project, entry.key, "Saw it"),
        lambda: attest(project, entry, "Walked it"),
        lambda: bind(project, entry.key, "test -f app.txt", confirmed=True),
        lambda: deprecate(project, entry.key),
        lambda: merge(project, [entry.key, other.key], wording),
        lambda: reorder(project, [entry.key], pick.choice([-2, 1])),
        lambda: reword(project, entry.key, description=wording.description),
        lambda: backlog.promote(
            project, backlog.add(project, [wording.description]), wording, confirmed=True
        ),
        lambda: note_files.add_note(project, "Looked in"),
    ]
    with suppress(Refused, UsageError):
        pick.choice(verbs)()


@pytest.mark.parametrize("seed", range(4))
def test_undoing_all_gives_the_first_bytes_and_redoing_all_the_last(tmp_path, seed):
    repo, pick = Repo(tmp_path, init=False), random.Random(seed)
    repo.write("app.txt", "works")
    repo.write_ledger(*(feature(id, False if seed % 2 else "not_started") for id in "ABCD"))
    project = repo.open()

    def everything():
        return {path: path.read_bytes() for path in tmp_path.iterdir()}, standing(project)

    first = everything()
    for _ in range(10):
        random_verb(project, pick)
    last = everything()
    while undoable(project):
        undo(project)
    assert everything() == first != last
    while redoable(project):
        redo(project)
    assert everything() == last


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "a"),
        ("a", ""),
        ("aaa", "aa"),
        ("aa", "aaa"),
        ("same", "same"),
        ("é𝄞 x é", "é𝄞 yz é"),
        ("ab", "ba"),
    ],
)
def test_a_stored_step_gives_back_both_ledgers(before, after):
    step = Step("edit", ["old", before], ["new", after], {}, Approvals(), Approvals())
    with blank_store() as db:
        steps = Steps(db, "list.json", "main", "undo")
        steps.push(step)
        assert steps.top() == step
