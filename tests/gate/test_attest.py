"""A person's walk-through."""

import pytest

from featledger.gate.attestation import attest
from featledger.gate.transitions import claim
from featledger.gate.verification import verify_all
from featledger.model import rules
from featledger.model.errors import Refused
from support import feature


def walk(repo, id="A", **options):
    return attest(repo.open(), repo.snapshot().find(id), "Saw it", **options)


def test_an_attestation_proves_an_item_on_this_code_only(repo):
    picture = repo.write("after.png", "picture")
    repo.begin(feature("A"))
    entry = walk(repo, screenshots=[picture])
    assert (entry.proof, entry.note, len(entry.screenshots)) == ("attested", "Saw it", 1)
    assert repo.item("A")["evidence"].endswith(": attested: Saw it")
    repo.write("app.txt", "new")
    assert repo.snapshot().find("A").proof == "stale"
    assert str(repo.snapshot().vcr) == "1 of 1 started item proven (1 stale)"
    repo.edit("A", steps=["Do more"])
    assert repo.snapshot().find("A").proof == "claimed"


def test_a_failure_is_a_regression_and_a_claim_does_not_bring_the_old_attestation_back(repo):
    project = repo.begin(feature("A"))
    walk(repo)
    assert walk(repo, works=False).proof == "regressed"
    assert "a person found it broken: Saw it" in repo.snapshot().findings[0].message
    assert claim(project, "A", "Mended").proof == "claimed"
    assert walk(repo).proof == "attested"


@pytest.mark.parametrize(
    ("command", "code", "proof"), [("false", 3, "none"), ("absent-tool --check", 0, "attested")]
)
def test_a_person_cannot_outvote_a_command_that_fails(repo, command, code, proof, cli):
    repo.begin(feature("A", command=command))
    assert cli("attest", "A", "--note", "Saw it", "--yes").code == code
    assert repo.snapshot().find("A").proof == proof


def test_only_a_person_who_confirms_may_attest(repo, cli):
    repo.begin(feature("A"))
    assert cli("attest", "A", "--note", "Saw it").code == 3
    assert repo.cli("attest", "A", "--note", "Saw it", "--yes", env={"CLAUDECODE": "1"}).returncode == 3
    assert repo.item("A")["status"] == "not_started"


def test_a_rewording_during_the_walk_is_refused(repo):
    project = repo.begin(feature("A"))
    shown = repo.snapshot().find("A")
    repo.edit("A", steps=["Something else"])
    with pytest.raises(Refused, match="reworded"):
        attest(project, shown, "Saw it")


def test_a_spot_check_goes_round_the_passing_items(repo):
    repo.begin(feature("A", True), feature("B", False), feature("C", True))
    picked = [walk(repo, rules.oldest_proof(repo.snapshot()).id).id for _ in range(3)]
    assert picked == ["A", "C", "A"]


def test_a_pass_does_not_overrule_a_person_until_the_code_changes(repo):
    project = repo.begin(feature("A", True, "test -d ."))
    walk(repo, works=False)
    verify_all(project)
    assert (repo.snapshot().find("A").proof, repo.item("A")["passes"]) == ("regressed", False)
    repo.write("app.txt", "mended")
    verify_all(project)
    assert repo.snapshot().find("A").proof == "verified"
