from concurrent.futures import ThreadPoolExecutor

import pytest

from featledger.git.diffs import changed_files
from featledger.git.objects import Blobs
from featledger.git.patches import ledger_diff
from featledger.history.replay import replay
from featledger.model.errors import UsageError
from featledger.model.history import History
from support import LEDGER, feature


@pytest.fixture
def forked(story):
    """Main passes A while the side passes C and adds D."""
    story.plan(*map(feature, "ABC"))
    story.git("checkout", "-q", "-b", "side")
    story.side = story.plan(feature("A"), feature("B"), feature("C", "passing"), feature("D"))
    story.git("checkout", "-q", "main")
    story.main = story.set("A", status="passing")
    story.work = {(story.main, "passed", "A"), (story.side, "passed", "C"), (story.side, "added", "D")}
    return story


def test_merged_work_names_its_own_commit_and_the_chart_follows_the_first_parent(forked):
    merge = forked.merge("side")
    assert sorted(forked.told()) == sorted(forked.work)
    history = forked.replay()
    assert [(revision.passing, revision.total) for revision in history.mainline] == [(0, 3), (1, 3), (2, 4)]
    assert [revision.commit for revision, _ in history.life(history.latest.lineages[3])] == [forked.side]
    assert changed_files(forked.repository.root, merge) == [LEDGER]


def test_a_merge_yields_what_it_did_itself(forked):
    merge = forked.merge("side", feature("A"), feature("B", "passing"), feature("C", "passing"), feature("D"))
    assert set(forked.told()) - forked.work == {(merge, "regression", "A"), (merge, "passed", "B")}


def test_a_merged_regression_is_told_once(forked):
    forked.merge("side")
    forked.git("checkout", "-q", "-b", "worse")
    broke = forked.set("C", status="failing")
    forked.git("checkout", "-q", "main")
    forked.merge("worse")
    assert [event for event in forked.told() if event[1] == "regression"] == [(broke, "regression", "C")]


def test_a_merge_that_brings_back_a_replaced_list_says_so(story):
    story.plan(*map(feature, "ABC"))
    story.git("checkout", "-q", "-b", "stale")
    story.commit()
    story.git("checkout", "-q", "main")
    replaced = story.plan(*map(feature, "XYZ"))
    merge = story.merge("stale", *map(feature, "ABC"))
    assert story.told() == [(replaced, "replaced", None), (merge, "replaced", None)]


def test_a_switch_and_a_rebase_are_no_regression(forked):
    forked.replay()
    forked.git("checkout", "-q", "side")
    assert set(forked.told()) == forked.work - {(forked.main, "passed", "A")}
    forked.git("rebase", "-q", "main")
    assert [event[1:] for event in forked.told()] == [("passed", "A"), ("passed", "C"), ("added", "D")]


def test_a_base_leaves_out_what_was_merged_from_it(forked):
    forked.git("checkout", "-q", "side")
    forked.merge("main")
    assert forked.told(base="main") == [(forked.side, "passed", "C"), (forked.side, "added", "D")]
    assert forked.told(base="side", head="main") == []
    with pytest.raises(UsageError, match="names no commit"):
        forked.replay(base="--all")


@pytest.mark.parametrize("name", ["plan/prd.json", ':(odd) *é\n"[x].json', "-p.json"])
def test_a_rename_is_followed_on_both_sides_of_a_merge(forked, name):
    forked.write(name, (forked.root / LEDGER).read_bytes())
    (forked.root / LEDGER).unlink()
    moved = forked.commit()
    forked.merge("side")
    assert sorted(forked.told(name)) == sorted([*forked.work, (moved, "renamed", None)])
    renaming = next(revision for revision in forked.replay(name).revisions if revision.commit == moved)
    assert f"rename from {LEDGER}" in ledger_diff(forked.repository, renaming)


def test_a_shallow_clone_is_flagged_until_it_is_deepened(forked, tmp_path):
    forked.git("clone", "-q", "--depth=1", forked.root.as_uri(), tmp_path / "clone")
    clone = type(forked)(tmp_path / "clone", init=False)
    history = clone.replay()
    assert history.shallow
    assert [(event.kind, event.count) for _, event in history.events()] == [("first_version", 0)]
    clone.git("fetch", "-q", "--unshallow")
    assert clone.replay() == forked.replay()


def test_nothing_committed(story):
    assert story.replay() == History()
    head = story.commit()
    story.write_ledger(feature("A"))
    assert story.replay() == History(head=head)


def test_the_users_git_settings_change_nothing_and_run_nothing(forked, tmp_path):
    def reading():
        history = replay(forked.repository, "é.json", None)
        diffs = [ledger_diff(forked.repository, revision) for revision in history.revisions]
        return history, diffs, changed_files(forked.repository.root, history.head)

    forked.merge("side")
    forked.git("mv", LEDGER, "é.json")
    forked.commit("Déplacer")
    plain = reading()
    program = f"touch {tmp_path / 'ran'}"
    forked.write(".git/info/attributes", "*.json diff=own\n")
    settings = dict.fromkeys(["diff.external", "diff.own.textconv", "diff.own.command"], program)
    settings |= dict.fromkeys(["log.showSignature", "log.follow", "diff.noprefix", "core.quotepath"], "true")
    settings |= {"diff.renames": "copies", "color.ui": "always", "core.abbrev": "5", "log.showRoot": "false"}
    for name, value in (settings | {"i18n.logOutputEncoding": "latin1", "diff.context": "0"}).items():
        forked.git("config", name, value)
    assert reading() == plain
    assert not (tmp_path / "ran").exists()


def test_a_cached_replay_reads_only_the_new_commit(forked, monkeypatch):
    cold, read, reads = forked.replay(), Blobs.read, []
    monkeypatch.setattr(Blobs, "read", lambda self, *asked: reads.append(asked) or read(self, *asked))
    assert (forked.replay(), reads) == (cold, [])
    forked.set("B", status="passing")
    warm = forked.replay()
    assert len(reads) == 2
    assert warm == replay(forked.repository, LEDGER, None)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"\xff", lambda data: data.replace(b"passed", b"removed")]
)
def test_a_damaged_cache_is_ignored(forked, damage):
    cold = forked.replay()
    [file] = (forked.root / ".git/featledger").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert forked.replay() == cold


def test_a_cache_that_cannot_be_written_or_is_shared(forked):
    cold = replay(forked.repository, LEDGER, forked.root / LEDGER / "cache")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: forked.replay(), range(8))) == [cold] * 8
    assert len(list((forked.root / ".git/featledger").iterdir())) == 1
