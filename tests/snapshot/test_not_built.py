import pytest

from featledger.snapshot.not_built import not_built
from support import feature

DEFERRED = "DEFERRED: out of scope for v1"
PLAN = ["Create shop/coupons.py", "Create shop/vouchers.py"]


def claim(repo, steps, *, before="", **fields):
    """Plan F1, and mark it passing in a commit that changes only the ledger."""
    repo.write("shop/cart.py", "def add_to_cart(): ...\n")
    repo.begin(feature("F1", False, steps=steps, notes=before), feature("F2", True))
    repo.edit("F1", passes=True, **fields)
    repo.commit("Update the list")


def reasons(repo):
    return list(not_built(repo.open(), repo.snapshot().entries).values())


@pytest.mark.parametrize(
    ("steps", "notes", "evidence"),
    [
        (PLAN[:1], DEFERRED, "“DEFERRED: out of scope for v1”; shop/coupons.py never existed."),
        (["In shop/cart.py, call apply_coupon()"], "Not implemented yet.", "the code has no apply_coupon."),
        (["POST /api/coupons/{id} redeems it"], "Skipped", "the code has no POST /api/coupons/{id}."),
        (["Try it"], DEFERRED, "marked it passing, and no commit is its own."),
        (PLAN, "", "shop/vouchers.py, which never existed; "),
    ],
)
def test_the_reason_names_the_evidence(repo, steps, notes, evidence):
    claim(repo, steps, notes=notes)
    [why] = reasons(repo)
    assert evidence in why


@pytest.mark.parametrize(
    ("steps", "notes"),
    [
        (["Create shop/cart.py"], DEFERRED),
        (PLAN[:1], "Deferred the emails to later"),
        (PLAN[:1], "Skipped: already done in F2"),
        (PLAN[:1], ""),
        ([*PLAN, "Call add_to_cart()"], ""),
        (["The wizard generates app/models.py and app/views.py"], ""),
        (["Remove shop/coupons.py and shop/vouchers.py"], ""),
        (["Run tests/test_coupons.py and tests/test_vouchers.py"], ""),
        (["Create web/Coupons.tsx and web/Vouchers.tsx"], ""),
    ],
)
def test_thin_evidence_is_not_enough(repo, steps, notes):
    claim(repo, steps, notes=notes)
    assert reasons(repo) == []


def test_a_note_from_before_the_pass_is_no_evidence(repo):
    claim(repo, ["Try it"], before=DEFERRED)
    assert reasons(repo) == []


@pytest.mark.parametrize("fate", [("mv", "lib/Coupons.ts", "lib/offers.ts"), ("rm", "lib/Coupons.ts")])
def test_a_file_that_once_existed_is_no_evidence(repo, fate):
    repo.write("lib/Coupons.ts", "export {}\n")
    repo.commit()
    repo.git(*fate)
    claim(repo, PLAN[:1], notes=DEFERRED)
    assert reasons(repo) == []


def test_a_commit_of_its_own_outweighs_the_plan_and_the_note(repo):
    repo.begin(feature("F1", False, steps=PLAN))
    repo.write("shop/offers.py", "RATE = 1\n")
    repo.edit("F1", passes=True, notes=DEFERRED)
    repo.commit("F1")
    assert reasons(repo) == []


def test_every_verb_tells_of_it_until_it_is_reopened(repo, cli):
    claim(repo, PLAN, notes=DEFERRED)
    for _ in ("cold", "cached"):
        status = cli("status", "--json").json
        assert status["not_built"] == ["F1"]
        messages = {each["kind"]: each["message"] for each in status["findings"]}
        assert messages["not_built"].endswith("never built: F1")
        assert messages["unbound"].endswith(": F2")
    assert [bool(each["not_built"]) for each in cli("list", "--json").json] == [True, False]
    assert "never existed" in cli("show", "F1").out
    report = cli("report").out
    assert "## What was never built\n\n- **F1**" in report and report.count("**F1**") == 1
    assert cli("reopen", "--not-built", "--yes").code == 0
    assert [item["passes"] for item in repo.items()] == [False, True]
    assert cli("status", "--json").json["not_built"] == []
    assert "nothing to reopen" in cli("reopen", "--not-built", "--yes").err
