"""Outside edits of a wording, a command or a setting wait for a person."""

import pytest

from featledger.gate import review as gate_review
from featledger.gate.review import accept
from featledger.gate.transitions import bind, block, claim, deprecate, start
from featledger.gate.verification import verify
from featledger.model.diff import word_diff
from featledger.model.errors import Refused
from featledger.model.reviews import reviews_for
from support import LEDGER, feature

HARD, EASY = "grep -q works app.txt", "test -f app.txt"


@pytest.fixture
def project(repo):
    repo.write("app.txt", "broken")
    repo.begin(feature("A", "failing", HARD), feature("B", "passing", "test -d ."), feature("C"))
    repo.snapshot()
    return repo.open()


def answer(repo, verb, reference=None):
    return getattr(gate_review, verb)(repo.open(), reviews_for(verb, reference, repo.snapshot()))


def waiting(repo):
    return [(review.kind, review.id) for review in repo.snapshot().reviews]


def test_each_outside_edit_is_named_with_its_old_and_new_values(repo, project, cli):
    repo.write_ledger(
        feature("A", "passing", EASY, evidence="All green"), feature("C", "active"), feature("D", "active")
    )
    status = cli("status", "--json").json
    changes = {
        (found["kind"], found["id"]): [tuple(change.values()) for change in found["changes"]]
        for found in status["findings"]
    }
    assert changes["claim", "A"] == [("status", "failing", "passing"), ("evidence", "", "All green")]
    assert changes["reworded", "A"] == [("command", HARD, EASY)]
    assert ("command", "test -d .", "") in changes["removed", "B"]
    assert {("multi_active", None), ("added", "D")} <= set(changes)
    assert (status["proof"]["claimed"], status["vcr"]) == (1, {"proven": 0, "activated": 4})


def test_a_swapped_command_earns_no_green_until_it_is_accepted_and_then_needs_no_rerun(repo, project):
    repo.edit("A", verification=EASY)
    assert verify(project, "A").passed
    before = repo.snapshot()
    assert (before.find("A").proof, before.vcr.proven) == ("unreviewed", 0)
    after = answer(repo, "accept", "A").find("A")
    assert (after.proof, after.last_run, waiting(repo)) == ("verified", before.find("A").last_run, [])


def test_a_command_that_a_person_replaced_cannot_be_swapped_back(repo, project):
    bind(project, "B", HARD, confirmed=True)
    repo.commit()
    repo.snapshot()
    repo.edit("B", verification="test -d .")
    verify(project, "B")
    assert repo.snapshot().find("B").proof == "unreviewed"


@pytest.mark.slow
def test_an_unreviewed_pass_closes_a_regression_only_once_accepted(repo, project):
    repo.write("app.txt", "works")
    verify(project, "A")
    repo.write("app.txt", "broken")
    verify(project, "A")
    repo.edit("A", verification=EASY)
    verify(project, "A")
    assert (repo.snapshot().find("A").proof, repo.snapshot().gate.open) == ("regressed", False)
    after = answer(repo, "accept", "A")
    assert (after.find("A").proof, after.gate.open) == ("verified", True)


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (lambda repo: repo.edit("A", description="Anything goes", steps=["Nothing"]), "reworded"),
        (lambda repo: repo.edit("A", verification="manual"), "reworded"),
        (lambda repo: repo.edit("B", status="deprecated"), "deprecated"),
        (lambda repo: repo.write_ledger(*repo.items()[::2]), "removed"),
        (lambda repo: repo.write_ledger(*repo.items()[1:]), "removed"),
        (lambda repo: repo.write_ledger(*repo.items(), feature("D", "passing")), "added"),
    ],
)
@pytest.mark.parametrize("verb", ["accept", "restore"])
def test_restoring_gives_the_old_bytes_and_accepting_keeps_the_new(repo, project, edit, kind, verb):
    path = repo.root / LEDGER
    old = path.read_bytes()
    edit(repo)
    new = path.read_bytes()
    [(found, id)] = waiting(repo)
    answer(repo, verb, id)
    assert (found, waiting(repo), path.read_bytes()) == (kind, [], old if verb == "restore" else new)


def test_a_removed_item_counts_against_vcr_until_a_person_accepts(repo, project):
    repo.write_ledger(*repo.items()[::2])
    assert repo.snapshot().vcr.activated == 1
    assert answer(repo, "accept", "B").vcr.activated == 0


def test_an_edit_made_while_the_person_reads_is_not_accepted(repo, project):
    repo.edit("A", verification=HARD + " -i")
    shown = repo.snapshot().reviews
    repo.edit("A", verification=EASY)
    with pytest.raises(Refused, match="changed again"):
        accept(project, shown)
    assert not repo.snapshot().find("A").accepted


def test_binding_does_not_accept_a_rewording_unseen(repo, project):
    repo.edit("A", description="A user can do less of thing A")
    assert not bind(project, "A", EASY, confirmed=True).accepted


@pytest.mark.parametrize(
    "ours",
    [
        lambda project: block(project, "C", "No mail server"),
        lambda project: bind(project, "C", EASY, confirmed=True),
        lambda project: deprecate(project, "C"),
        lambda project: claim(project, "C", "Saw it"),
    ],
)
def test_our_edit_overwritten_from_a_stale_copy_is_offered_again(repo, project, ours):
    stale = repo.items()
    wanted = ours(project)
    repo.write_ledger(*stale)
    assert waiting(repo) == [("lost_edit", "C")]
    entry = answer(repo, "restore", "C").find("C")
    assert (entry.item, entry.note, entry.accepted, waiting(repo)) == (wanted.item, wanted.note, True, [])


def test_a_lost_pass_comes_back_verified(repo, project):
    repo.write("app.txt", "works")
    stale = repo.items()
    verify(project, "A")
    repo.write_ledger(*stale)
    assert answer(repo, "restore", "A").find("A").proof == "verified"


def test_the_config_is_reviewed_and_restored_with_its_comments(repo):
    original = '# Ours\r\nCheck = "test -d ."  # quick\r\ntimeout = 90\r\n'
    config = repo.write(".featledger.toml", original)
    project = repo.begin(feature("A", "failing", "test -d ."))
    repo.write(".featledger.toml", original.replace("-d", "-e") + 'ignore = ["*"]\r\n')
    verify(project, "A")
    assert (repo.snapshot().find("A").proof, waiting(repo)) == ("unreviewed", [("config_changed", "config")])
    assert answer(repo, "restore", "config").vcr.proven == 0
    assert config.read_bytes() == original.encode()
    config.unlink()
    verify(project, "A")
    assert answer(repo, "accept", "config").find("A").proof == "verified"


def test_a_replaced_list_is_one_finding(repo, project):
    repo.write_ledger(*({"id": id, "description": text, "status": "todo"} for id, text in enumerate("xyz")))
    [finding] = repo.snapshot().findings
    assert (finding.kind, finding.changes[0].old.count("thing")) == ("replaced", 2)
    assert reviews_for("restore", None, repo.snapshot()) == ()
    assert answer(repo, "accept", "list").reviews == ()


@pytest.mark.parametrize("verb", ["accept", "restore"])
def test_only_a_person_who_confirms_may_answer(repo, project, verb, cli):
    repo.edit("A", verification=EASY)
    assert cli(verb, "A").code == 3
    assert repo.cli(verb, "A", "--yes", env={"FEATLEDGER_ITEM": "A"}).returncode == 3
    assert "[-grep-]{+test+}" in cli("review").out
    shown = cli(verb, "A", "--yes", "--json").json
    assert (shown["command"], waiting(repo)) == (EASY if verb == "accept" else HARD, [])


def test_a_word_diff_keeps_a_changed_phrase_whole():
    assert word_diff("sees all notes now", "sees a list now") == [
        ("same", "sees "),
        ("old", "all notes"),
        ("new", "a list"),
        ("same", " now"),
    ]


def test_an_item_cannot_borrow_the_accepted_exam_of_another(repo, project):
    repo.edit("A", description=repo.item("B")["description"], verification="test -d .")
    verify(project, "A")
    assert (repo.snapshot().find("A").proof, waiting(repo)) == ("unreviewed", [("reworded", "A")])


@pytest.mark.parametrize("eased", ["command", "config"])
def test_easing_the_exam_for_one_pass_and_putting_it_back_holds_the_gate(repo, eased):
    config = repo.write(".featledger.toml", f'check = "{HARD if eased == "config" else EASY}"')
    repo.write("app.txt", "broken")
    own = HARD if eased == "command" else EASY
    project = repo.begin(feature("A", command=own))
    start(project, "A")
    repo.edit("A", verification=EASY)
    config.write_text(f'check = "{EASY}"')
    verify(project, "A")
    assert repo.snapshot().gate.open
    repo.edit("A", verification=own)
    repo.git("checkout", config.name)
    assert (repo.snapshot().find("A").proof, repo.snapshot().gate.open) == ("claimed", False)


def test_a_replaced_list_that_comes_back_takes_up_its_past(repo, project):
    start(project, "A")
    old = repo.items()
    repo.write_ledger(*({"description": text, "status": "todo"} for text in "xyz"))
    assert waiting(repo)[0] == ("replaced", "list")
    repo.write_ledger(*old)
    assert (waiting(repo), repo.snapshot().vcr.activated) == ([], 2)


def test_a_deleted_addition_is_kept(repo, project, cli):
    repo.write_ledger(*repo.items(), feature("D", notes="Precious"))
    assert "Deleted D" in cli("restore", "--all", "--yes").out
    assert "Precious" in project.store.deleted_items.read_text()
