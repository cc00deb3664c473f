import re
from pathlib import Path

import pytest

from featledger import api
from support import feature

PAGE = (Path(__file__).resolve().parents[1] / "docs" / "python.md").read_text()


def test_a_program_works_an_item_through_the_gate(repo):
    repo.begin(feature("A", command="test -f app.py"), feature(2))
    ledger = api.Ledger(str(repo.root))

    assert ledger.start(ledger.next().id).state is api.State.ACTIVE
    with pytest.raises(api.Refused, match="A is active"):
        ledger.start(2)
    assert ledger.verify("A").verdict is api.Verdict.FAIL
    repo.write("app.py", "")
    assert ledger.verify("A").verdict == "pass"
    with pytest.raises(api.NothingToRun):
        ledger.verify(2)
    assert [ledger.block(2, "Later").state, ledger.unblock("@2").state] == ["blocked", "not_started"]
    ledger.claim(2, "Saw it")

    assert [(item.id, item.proof) for item in ledger.items()] == [("A", "verified"), ("2", "claimed")]
    status = ledger.status()
    assert (status.total, status.counts["passing"], status.proofs["claimed"]) == (2, 2, 1)
    assert (status.proven, status.activated, status.gate_open, ledger.next()) == (1, 2, True, None)
    assert len(ledger.verify_all()) == len(ledger.verify_all(force=True)) == 1


def test_failures_carry_the_command_lines_codes(repo):
    with pytest.raises(api.FeatledgerError) as missing:
        api.Ledger(repo.root)
    repo.write_ledger(feature("A")).rename(repo.root / "plan.json")
    ledger = api.Ledger(repo.root, path="plan.json", read_only=True)
    with pytest.raises(api.FeatledgerError) as unknown:
        ledger.item("B")
    with pytest.raises(api.Refused, match="read-only"):
        ledger.start("A")
    assert (missing.value.code, unknown.value.code) == ("no_ledger", "unknown_item")


def test_the_documented_example_runs(repo, monkeypatch, capsys):
    repo.begin(feature("A", "passing", "test -d .git"), feature("B", "passing"))
    monkeypatch.chdir(repo.root)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    assert capsys.readouterr().out.splitlines()[1:] == ["VCR 1/2", "Only claimed: ['B']"]


def test_all_that_is_public_is_documented():
    methods = [name for name in vars(api.Ledger) if not name.startswith("_")]
    assert [name for name in (*api.__all__, *methods) if f"`{name}" not in PAGE] == []
