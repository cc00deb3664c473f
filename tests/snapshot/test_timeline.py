from dataclasses import replace

import pytest

from featledger.gate.choices import record_look
from featledger.gate.transitions import block, start
from featledger.gate.verification import verify
from featledger.history import steps
from featledger.history.timeline import _in_order, take_timeline
from featledger.model.items import Item, State
from featledger.model.notes import Journal, JournalEntry
from featledger.model.timeline import Size, journal_about
from featledger.snapshot.build import take_snapshot
from featledger.store import events
from support import LEDGER, Repo, feature


def timeline(repo):
    project = repo.open()
    return take_timeline(project, take_snapshot(project))


def story(repo):
    """Oldest first, after the list's creation."""
    events = reversed(timeline(repo).events)
    return [(each.kind, each.id, each.source, each.commit) for each in events if each.kind != "first_version"]


def test_an_outside_edit_that_is_then_committed_is_one_happening(repo):
    repo.begin(feature("A"), feature("B"), feature("C"), feature("D"))
    repo.write_ledger(feature("A", "passing"), feature("B", description="Less"), feature("D"))
    facts = [("passed", "A"), ("reworded", "B"), ("removed", "C")]
    assert story(repo) == [(*fact, "outside", None) for fact in facts]
    (flip,) = timeline(repo).life(repo.snapshot().find("A").key)
    assert (flip.changes[0].old, flip.changes[0].new) == ("not_started", "passing")
    repo.git("commit", "-q", "--allow-empty", "-m", "Something else")
    assert len(story(repo)) == 3
    commit = repo.commit()
    assert story(repo) == [(*fact, "commit", commit) for fact in facts]
    repo.git("commit", "-q", "--amend", "-m", "Said better")
    assert story(repo) == [(*fact, "commit", repo.git("rev-parse", "HEAD")) for fact in facts]


def test_commits_that_the_store_missed_are_told_once(repo):
    repo.begin(feature("A"), feature("B"))
    repo.snapshot()
    repo.edit("A", status="passing")
    first = repo.commit()
    repo.edit("B", status="passing")
    repo.edit("A", status="not_started")
    assert story(repo) == [
        ("passed", "A", "commit", first),
        ("regression", "A", "outside", None),
        ("passed", "B", "outside", None),
    ]


def test_a_claim_that_is_taken_back_is_no_regression(repo):
    repo.begin(feature("A"))
    for status in ("passing", "not_started", "passing"):
        repo.edit("A", status=status)
        repo.snapshot()
    commit = repo.commit()
    assert [each[::3] for each in story(repo)] == [("passed", None), ("withdrawn", None), ("passed", commit)]


@pytest.mark.slow
def test_verdicts_that_changed_something_are_kept_with_the_proven_count(repo):
    check = repo.write("works", "")
    project = repo.begin(feature("A", False, "test -f works"), feature("B", True, "test -f works"))
    start(project, "A")
    for id in "ABA":
        verify(project, id)
    passed = repo.commit()
    check.unlink()
    verify(project, "A")
    demoted = repo.commit()
    assert story(repo) == [
        ("started", "A", "ours", None),
        ("passed", "A", "run", passed),
        ("verified", "B", "run", None),
        ("regression", "A", "run", demoted),
    ]
    points = timeline(repo).points
    assert max(point.proven for point in points) == 2
    assert (points[-1].claimed, points[-1].proven) == (1, 1)
    assert sum(point.regressions for point in points) == 1


@pytest.mark.slow
def test_switches_rebases_and_merges_raise_no_regression(repo):
    repo.begin(*map(feature, "ABC"))
    steps = [
        ("checkout", "-b", "side"),
        "A",
        ("checkout", "main"),
        "C",
        ("checkout", "side"),
        ("rebase", "main"),
        ("checkout", "--detach", "main~1"),
        ("checkout", "main"),
        ("merge", "--no-ff", "--no-commit", "side"),
        ("commit", "-m", "Merge"),
    ]
    for step in steps:
        if isinstance(step, str):
            repo.edit(step, status="passing")
            repo.snapshot()
            repo.commit()
        else:
            repo.git(*step)
        told = story(repo)
        assert {each[0] for each in told} <= {"passed"} and len({each[1] for each in told}) == len(told)
    assert sorted(each[1:3] for each in told) == [("A", "commit"), ("C", "commit")]


def test_a_new_branch_carries_on_the_story(repo):
    block(repo.begin(feature("A", False)), "A", "No server")
    repo.git("checkout", "-b", "side")
    assert [each.note for each in timeline(repo).events if each.id] == ["No server"]


def test_outside_git_the_store_alone_tells_and_keeps_only_the_latest(tmp_path, monkeypatch):
    monkeypatch.setattr(events, "ROWS_KEPT", 2)
    folder = Repo(tmp_path / "plain", init=False)
    folder.write_ledger(*map(feature, "ABC"))
    for id in "ABC":
        folder.snapshot()
        folder.edit(id, status="passing")
    assert story(folder) == [("passed", id, "outside", None) for id in "BC"]
    assert [point.claimed for point in timeline(folder).points] == [2, 3]


def test_what_happened_since_a_person_last_looked(repo):
    project = repo.begin(feature("A", "passing"), feature("B"))
    record_look(repo.open(read_only=True))
    assert timeline(repo).looked is None
    record_look(project)
    looked = timeline(repo).looked
    assert timeline(repo).summary(looked).sentence == "Nothing changed."
    repo.write_ledger(feature("A"), feature("B", "passing"))
    summary = timeline(repo).summary(looked)
    assert (summary.sentence, summary.severity) == ("1 marked passing, 1 regressed.", "error")


@pytest.mark.parametrize(
    ("id", "naming", "other"),
    [
        ("F1", ["Did F1.", "(f1)", "F1/F2", "完成F1了"], ["F10", "XF1", "F1.2", "F1-3"]),
        ("auth", ["**auth**: done"], ["auth-login", "re-auth", "author"]),
        ("7", ["Feature #7", "task 7"], ["7 tests pass", "#70"]),
    ],
)
def test_the_journal_names_an_item_by_its_whole_id(id, naming, other):
    journal = Journal(entries=tuple(JournalEntry("", text) for text in naming + other))
    assert [each.body for each in journal_about(journal, Item(1, id, "T", "T", State.ACTIVE))] == naming


def work(repo, *subjects):
    for subject in subjects:
        repo.write(f"{subject}.py", "a = 1\nb = 2\n")
        repo.commit(subject)


def test_every_commit_has_its_item_size_journal_entry_and_results(repo):
    repo.begin(feature("F1"), feature("F2"))
    repo.edit("F1", status="active")
    repo.commit("Begin")
    repo.write("progress.md", "## 2026-02-06 First\r\nOld news.\r\n")
    work(repo, "Groundwork")
    repo.edit("F1", status="passing")
    repo.write("progress.md", "## 2026-02-06 First\r\nOld news.\r\n## 2026-02-07 Second\r\n++ Done.\r\n")
    repo.commit("Finish")
    work(repo, "Sketch F2", "Tidy")
    for _ in ("from git", "from the cache"):
        tidy, sketch, finish, groundwork, begin, *_ = timeline(repo).commits
        assert [each.ids for each in (tidy, sketch)] == [(), ("F2",)]
        assert finish.ids == groundwork.ids == begin.ids == ("F1",)
        assert (tidy.size, groundwork.size) == (Size(1, 2, 0), Size(2, 4, 0))
        assert [(each.when, each.body) for each in finish.journal] == [("2026-02-07", "++ Done.")]
        assert [each.kind for each in finish.events] == ["passed"]


def test_work_leaves_the_list_behind_until_the_ledger_is_edited(repo):
    repo.begin(feature("F1"))
    work(repo, "one", "two", "three", "four", "Part of F1")
    assert timeline(repo).left_behind is None
    work(repo, "five")
    assert timeline(repo).left_behind.commits == 6
    assert timeline(repo).points[-1].commit == timeline(repo).history.head
    repo.write_ledger(feature("F1"), feature("F2"))
    assert timeline(repo).left_behind is None


def test_a_long_history_keeps_the_latest_commits_and_the_ledgers(repo, monkeypatch):
    monkeypatch.setattr(steps, "MOST_COMMITS", 2)
    repo.begin(feature("F1"))
    work(repo, "one", "two", "three")
    found = timeline(repo)
    assert [each.subject for each in found.commits[:2]] == ["three", "two"]
    assert (len(found.commits), found.older, found.commits[2].size) == (3, 1, None)


def test_a_committed_claim_that_never_worked_is_a_false_claim(repo):
    project = repo.begin(feature("F1", "passing", "exit 1"))
    verify(project, "F1")
    assert repo.snapshot().find("F1").standing == timeline(repo).events[0].kind == "false_claim"


@pytest.mark.parametrize(("claimed", "place"), [(0, 1), (1, 2), (2, 3), (3, 3)])
def test_within_one_second_a_commit_follows_the_reading_that_it_records(claimed, place):
    stored = [events.Counts(time, 3, count, count) for count, time in enumerate((9.5, 10.2, 10.7))]
    ordered = list(_in_order([(events.Counts(10, 3, claimed, None), "abc")], stored))
    assert ordered.pop(place)[1] == "abc" and [counts for counts, _ in ordered] == stored


def test_a_timeline_that_goes_on_from_an_earlier_one_is_the_same_and_shares_its_values(repo):
    project = repo.begin(feature("A"), feature("B"))
    repo.write("progress.md", "## Session 1\n\nBegan A.\n")
    repo.edit("A", status="passing")
    repo.commit("Build A")
    first = taken = take_timeline(project, take_snapshot(project))

    def go_on():
        nonlocal taken
        snapshot = take_snapshot(project)
        taken, fresh = take_timeline(project, snapshot, taken), take_timeline(project, snapshot)
        assert replace(taken, points=taken.points[:-1]) == replace(fresh, points=fresh.points[:-1])
        assert taken.history.commits == fresh.history.commits

    repo.write("progress.md", "## Session 1\n\nBegan A.\n\n## Session 2\n\nBroke A.\n")
    repo.commit("Write up")
    repo.write_ledger(feature("C"), feature("A"), feature("B"))
    repo.commit("Break A")
    go_on()
    assert taken.history.revisions[0] is first.history.revisions[0]
    assert taken.events[-1] is first.events[-1]
    assert taken.commits[-1] is first.commits[-1]
    assert taken.points[0] is first.points[0]
    repo.edit("B", status="passing")
    repo.git("commit", "-qa", "--amend", "-m", "Build B")
    go_on()
    repo.git("mv", LEDGER, "away.json")
    repo.commit("Move the list")
    repo.git("mv", "away.json", LEDGER)
    repo.git("mv", "progress.md", "claude-progress.txt")
    repo.commit("Move it back, and the journal")
    go_on()


def test_only_a_check_is_said_to_have_passed(repo, cli):
    repo.begin(feature("F1", command="test -f feature_list.json"), feature("F2"), feature("F3"))
    cli("verify", "F1")
    cli("claim", "F2", "--note", "Looks right")
    repo.edit("F3", status="passing")
    for _ in ("as the store saw it", "as committed"):
        said = " ".join(cli("log").out.split())
        assert all(each in said for each in ("passed F1", "marked passing F2", "marked passing F3"))
        repo.commit()
