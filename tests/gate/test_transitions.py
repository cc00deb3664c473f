import pytest

from featledger.gate.transitions import block, claim, deprecate, start, unblock
from featledger.gate.verification import verify
from featledger.model.errors import AmbiguousItem, Refused, UnknownItem, UsageError
from support import LEDGER, feature

DIALECTS = pytest.mark.parametrize("waiting", ["pending", False], ids=["words", "passes"])


@DIALECTS
def test_one_item_is_active_at_a_time(repo, waiting):
    project = repo.begin(feature("A", waiting), feature("B", waiting))
    assert start(project, "A").state == "active"
    with pytest.raises(Refused, match="A is active"):
        start(project, "B")
    assert repo.snapshot().next.id == "A"


@DIALECTS
def test_blocking_frees_the_gate_and_unblocking_does_not_take_it_back(repo, waiting):
    project = repo.begin(feature("A", waiting), feature("B", waiting))
    start(project, "A")
    assert block(project, "A", "No API key").note == "No API key"
    start(project, "B")
    assert unblock(project, "A").state == "not_started"
    assert repo.snapshot().vcr.ratio == "0/2"


def test_a_passes_ledger_is_not_touched_by_states_it_cannot_say(repo):
    project = repo.begin(feature("A", False))
    start(project, "A")
    block(project, "A", "Waiting")
    assert repo.git("status", "--porcelain").split() == ["??", "progress.md"]
    assert repo.snapshot().find("A").state == "blocked"
    assert "A (A user can do thing A) is blocked: Waiting" in (repo.root / "progress.md").read_text()
    unblock(project, "A")
    assert "is no longer blocked" in (repo.root / "progress.md").read_text()


def test_blocking_needs_a_reason(repo):
    with pytest.raises(UsageError, match="reason"):
        block(repo.begin(feature("A")), "A", "  ")


def test_next_follows_dependencies_then_priority(repo):
    project = repo.begin(
        feature("A", priority=3),
        feature("B", priority=1, dependencies=["C"]),
        feature("C", priority=2),
        feature("D", "deferred", priority=0),
    )
    assert repo.snapshot().next.id == "C"
    with pytest.raises(Refused, match="depends on C"):
        start(project, "B")
    claim(project, "C", "Saw it work")
    assert repo.snapshot().next.id == "B"


def test_a_claim_is_only_for_an_item_without_a_command(repo):
    project = repo.begin(feature("A"), feature("B", command="test -f b"))
    shot = repo.write("shot.png", "")
    claimed = claim(project, "A", "Clicked through it", [shot])
    assert (claimed.state, claimed.proof, len(claimed.screenshots)) == ("passing", "claimed", 1)
    assert repo.snapshot().vcr.ratio == "0/1"
    with pytest.raises(Refused, match="has a command"):
        claim(project, "B", "Trust me")


@DIALECTS
def test_a_deprecated_item_stays_in_the_file_and_leaves_vcr(repo, waiting):
    project = repo.begin(feature("A", waiting), feature("B", waiting))
    start(project, "A")
    assert deprecate(project, "A").state == "deprecated"
    snapshot = repo.snapshot()
    assert (snapshot.vcr.activated, snapshot.next.id, len(repo.items())) == (0, "B", 2)
    with pytest.raises(Refused, match="deprecated"):
        start(project, "A")


def test_a_strict_gate_waits_for_every_claim_but_lets_started_work_resume(repo):
    repo.write(".featledger.toml", 'gate = "strict"')
    project = repo.begin(feature("A", "passing"), feature("B"), feature("C", "blocked"))
    with pytest.raises(Refused, match="strict, with 0 of 2 started items proven"):
        start(project, "B")
    assert repo.snapshot().next is None
    assert start(project, "C").state == "active"


def test_items_are_addressed_by_id_position_or_key(repo):
    project = repo.begin(feature("A"), feature("A", description="Something else"), feature("b"))
    with pytest.raises(AmbiguousItem, match="@1 or @2"):
        start(project, "A")
    with pytest.raises(UnknownItem):
        start(project, "Z")
    key = start(project, "@2").key
    assert block(project, key, "Why").item.position == 2
    assert start(project, "B").id == "b"


def test_read_only_refuses_to_write_or_run(repo):
    repo.begin(feature("A", command="touch ran.txt"))
    project = repo.open(read_only=True)
    for verb in (start, verify):
        with pytest.raises(Refused, match="read-only"):
            verb(project, "A")
    assert repo.git("status", "--porcelain") == ""


def test_a_symlinked_ledger_stays_a_link(repo):
    target = repo.write_ledger(feature("A")).rename(repo.root / "real.json")
    (repo.root / LEDGER).symlink_to("real.json")
    claim(repo.open(), "A", "Done")
    assert (repo.root / LEDGER).is_symlink()
    assert '"passing"' in target.read_text()


def test_a_write_keeps_the_bom_line_ends_and_mode(repo):
    text = '\ufeff[\r\n    {"id": 1, "description": "メモ",\r\n     "passes": false}\r\n]'
    path = repo.write(LEDGER, text)
    path.chmod(0o640)
    claim(repo.open(), "1", "Done")
    assert path.read_bytes() == text.replace("false", "true").encode()
    assert path.stat().st_mode & 0o777 == 0o640


def test_unblocking_puts_back_the_items_own_word(repo):
    project = repo.begin(feature("A", "backlog"), feature("B", "todo"), feature("C", "todo"))
    block(project, "A", "Later")
    unblock(project, "A")
    assert repo.git("status", "--porcelain") == ""


def test_a_blocks_reason_is_written_into_the_item(repo):
    block(repo.begin(feature("A")), "A", "No API key")
    assert repo.item("A")["blocked_reason"] == "No API key"
    assert not (repo.root / "progress.md").exists()
