"""What `run` promises with several agents: a branch that is never red, and a tree that stays the person's.

Only the command line and git are used here, so no change to the inside is a reason to change this file.
"""

import pytest

from office import item, office_of
from support import LEDGER

pytestmark = pytest.mark.slow


@pytest.fixture
def office(repo):
    repo.write("README.md", "# Shop\n")
    with office_of(repo) as office:
        yield office


def test_workers_build_each_item_once_and_after_what_it_depends_on(repo, office):
    repo.begin(item("A"), item("D", depends_on=["A", "B"]), item("B"), item("C"))
    script = "meet A B C; if [ $ID = D ]; then cat A.txt B.txt || exit; fi; build"
    office.finish(office.start("--workers", "3", *office.agent(script)))
    assert sorted(office.turns) == office.passing_at("main") == list("ABCD")
    assert office.landings() == dict.fromkeys("ABCD", 1)
    assert repo.git("rev-list", "--count", "main") == "5"
    assert (office.red_commits(), office.changes, office.worktrees) == ([], {}, [])
    proofs = {each["id"]: each["proof"] for each in office.ask("list")}
    assert proofs.pop(repo.git("log", "-1", "--format=%s")[0]) == "verified"
    assert set(proofs.values()) == {"verified"}
    office.wait_for(lambda: not office.processes)


@pytest.mark.parametrize("first", ["A", "B", "either"])
def test_of_two_items_that_fail_together_one_lands(repo, office, first):
    """Only A's check minds. So B either breaks what has landed, or A fails on the merged code."""
    repo.begin(
        item("A", also="{ test ! -e B.txt || { echo B is in the way; exit 1; }; }"), item("B"), item("C")
    )
    job = office.start("--workers", "3", "--tries", "2", *office.agent("meet A B C; await $ID; build"))
    if first != "either":
        office.release(first)
        office.wait_for(lambda: office.landings()[first])
    office.release("A", "B", "C")
    office.finish(job, code=1)
    winner, innocent = office.passing_at("main")
    (loser,) = {"A", "B"} - {winner}
    assert innocent == "C" and first in (winner, "either")
    assert office.landings() == {winner: 1, "C": 1}
    assert office.red_commits() == []
    assert sorted(office.turns) == sorted([*"ABC", loser])
    assert "B is in the way" in office.prompt(loser, 2)
    assert repo.item(loser)["status"] == "blocked" and not (repo.root / f"{loser}.txt").exists()
    assert [repo.git("show", f"{aside}:{loser}.txt") for aside in office.asides] == ["built"]
    assert (office.changes, office.worktrees) == ({}, [])


def test_no_commit_is_red_even_if_the_next_one_would_mend_it(repo, office):
    """A, B and C wait together behind G. With all three Z passes, but not with A and B alone."""
    hold = office.desk / "hold"
    repo.write(
        "z.sh",
        f'while [ -e G.txt ] && grep -sqxF "$PWD" {hold}; do touch {hold}.reached; sleep 0.05; done\n'
        "[ ! -e A.txt ] || [ ! -e B.txt ] || [ -e C.txt ]\n",
    )
    repo.begin(item("Z", also="bash z.sh"), *(item(id, depends_on=["Z"]) for id in "GABC"))
    office.release("Z")
    job = office.start("--workers", "4", *office.agent("await $ID; build"))
    office.wait_for_turns(5)
    hold.write_text(office.ask("job")["root"])
    office.release("G")
    office.wait_for(hold.with_suffix(".reached").exists)
    for id in "ABC":
        office.release(id)
        office.wait_for(lambda id=id: office.landings("--all")[id])
    hold.unlink()
    office.wait_for(lambda: job.poll() is not None)
    assert office.red_commits() == []
    assert office.passing_at("main") == list("ABCGZ"), office.output


def test_a_conflict_goes_back_to_its_author(repo, office):
    repo.begin(item("A"), item("B"))
    script = """meet A B; build
        if [ $TRY = 1 ]; then echo "Has $ID" >> README.md; fi
        perl -ni -e 'print unless /^[<=>|]{7}/' README.md"""
    office.finish(office.start("--workers", "2", *office.agent(script)))
    assert sorted(repo.git("show", "main:README.md").splitlines()) == ["# Shop", "Has A", "Has B"]
    assert len(office.turns) == 3 and "README.md" in office.prompt(office.turns[-1], 2)
    assert (office.landings(), office.red_commits()) == ({"A": 1, "B": 1}, [])


@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_a_persons_files_are_never_committed_moved_or_overwritten(repo, office, when):
    mine = {
        ".env": "TOKEN=mine\n",
        "README.md": "# My shop\n",
        "draft.md": "An idea\n",
        "staged.py": "x = 1\n",
    }

    def write():
        for name, text in mine.items():
            repo.write(name, text)
        repo.git("add", "staged.py")

    repo.begin(item("A"), item("B"))
    if when == "before":
        write()
    # B is set aside, which once took the person's draft along.
    script = "await go; if [ $ID = A ]; then build; else echo half > half.txt; fi"
    job = office.start("--tries", "1", *office.agent(script))
    office.wait_for_turns(1)
    if when == "meanwhile":
        write()
    office.release("go")
    office.finish(job, code=1)
    assert office.passing_at("main") == ["A"] and (repo.root / "A.txt").exists()
    assert {name: (repo.root / name).read_text() for name in mine} == mine
    assert office.changes == {".env": "??", "README.md": ".M", "draft.md": "??", "staged.py": "A."}
    assert repo.git("log", "--all", "--format=%s", "--", *mine) == "Plan"
    assert repo.git("stash", "list") == ""


def test_a_persons_uncommitted_ledger_edits_reach_the_job_and_stay_uncommitted(repo, office):
    repo.write("BACKLOG.md", "# Backlog\n\n")
    repo.begin(item("A"), item("B"), item("C"), item("D"))
    job = office.start(*office.agent("await go; build"))
    office.wait_for_turns(1)
    office.ask("edit", "B", "--description", "A shopper pays in teal", "--yes")
    office.ask("deprecate", "C", "--reason", "Nobody wants it", "--yes")
    office.ask("backlog", "add", "Ask the bank")
    repo.edit("D", description="Nobody accepted this")
    office.release("go")
    office.wait_for(lambda: job.poll() is not None)
    assert office.turns[:2] == ["A", "B"] and "C" not in office.turns, office.output
    assert "pays in teal" in office.prompt("B")
    assert not any("Nobody accepted" in path.read_text() for path in office.desk.glob("prompt-*"))
    assert [repo.item(id)["status"] for id in "ABC"] == ["passing", "passing", "deprecated"]
    assert repo.item("D")["description"] == "Nobody accepted this"
    assert "Ask the bank" in (repo.root / "BACKLOG.md").read_text()
    assert office.changes == {LEDGER: ".M", "BACKLOG.md": ".M"}
    history = repo.git("log", "--patch", "main")
    assert [text for text in ("deprecated", "Nobody accepted", "Ask the bank") if text in history] == []
    assert office.red_commits() == []


def test_a_persons_commit_is_built_on_and_checked_with(repo, office):
    repo.begin(item("A"), item("B", also="test ! -e mine.txt"))
    job = office.start("--workers", "2", "--tries", "1", *office.agent("await go; build"))
    office.wait_for_turns(2)
    repo.write("mine.txt", "mine\n")
    mine = repo.commit("Mine")
    office.release("go")
    office.finish(job, code=1)
    assert mine in repo.git("rev-list", "main") and repo.git("rev-list", "--merges", "main") == ""
    assert (office.passing_at("main"), office.red_commits(), office.changes) == (["A"], [], {})


@pytest.mark.parametrize("undone", [True, False], ids=["undone", "kept"])
def test_commits_wait_while_they_would_touch_uncommitted_code(repo, office, undone):
    repo.begin(item("A"), item("B"))
    start = repo.git("rev-parse", "main")
    readme = repo.write("README.md", "# My shop\n")
    script = "if [ $ID = A ]; then echo Has A >> README.md; else await go; fi; build"
    job = office.start(*office.agent(script))
    office.wait_for_turns(2)
    waiting = office.wait_for(lambda: (shown := office.ask("job"))["waiting"] and shown)
    assert "README.md" in waiting["waiting"] and "README.md" in repo.cli("job").stdout
    assert office.passing_at(waiting["branch"]) == ["A"]
    assert (repo.git("rev-parse", "main"), readme.read_text()) == (start, "# My shop\n")
    if undone:
        repo.git("checkout", "README.md")
    office.release("go")
    if undone:
        office.finish(job)
        assert (office.passing_at("main"), office.changes) == (["A", "B"], {})
    else:
        office.wait_for(lambda: office.passing_at(waiting["branch"]) == ["A", "B"])
        repo.cli("job", "stop")
        office.wait_for(lambda: job.poll() is not None)
        assert office.passing_at(waiting["branch"]) == ["A", "B"]
        assert (repo.git("rev-parse", "main"), readme.read_text()) == (start, "# My shop\n")
        assert waiting["branch"] in repo.cli("job").stdout


def test_with_the_worktree_flag_the_commits_stay_on_the_jobs_branch(repo, office):
    repo.begin(item("A"), item("B"))
    office.finish(office.start("--worktree", "--workers", "2", *office.agent("meet A B; build")))
    branch = office.ask("job")["branch"]
    assert (office.passing_at("main"), office.passing_at(branch)) == ([], ["A", "B"])
    assert (office.red_commits(branch), office.changes) == ([], {})


@pytest.mark.parametrize("branch", ["main", "other"], ids=["one tree", "two worktrees"])
def test_two_jobs_share_a_list(repo, office, branch):
    repo.begin(*map(item, "ABCD"))
    tree = repo.root if branch == "main" else repo.root.with_name(branch)
    if branch != "main":
        repo.git("worktree", "add", "-q", "-b", branch, str(tree))
    agent = office.agent("await go; build")
    first = office.start(*agent)
    office.wait_for_turns(1)
    second = office.start(*agent, cwd=tree)
    office.wait_for_turns(2)
    office.release("go")
    office.finish(first)
    office.finish(second)
    assert sorted(office.turns) == list("ABCD")
    assert office.landings("main", branch) == dict.fromkeys("ABCD", 1)
    assert [office.red_commits(each) for each in {"main", branch}] == [[]] * len({"main", branch})
    assert office.changes == {}
    if branch == "main":
        assert office.passing_at("main") == list("ABCD")


@pytest.mark.parametrize("flags", [(), ("--worktree",)], ids=["delivering", "worktree"])
def test_an_item_that_landed_just_before_a_kill_is_not_built_again(repo, office, flags):
    repo.begin(item("A"), item("B"))
    agent = office.agent("await $ID; build")
    first = office.start("A", *flags, *agent)
    office.wait_for_turns(1)
    second = office.start(*agent)
    office.wait_for_turns(2)
    hook = repo.write(
        ".git/hooks/reference-transaction",
        '#!/bin/sh\n[ "$1" = committed ] && grep -q " refs/heads/featledger/job-1$" || exit 0\n'
        f"git cat-file -e featledger/job-1:A.txt && kill -9 {first.pid}\nexit 0\n",
    )
    hook.chmod(0o755)
    office.release("A")
    office.finish(first, code=-9)
    hook.unlink()
    assert (office.passing_at("featledger/job-1"), office.passing_at("main")) == (["A"], [])
    office.release("B")
    office.finish(second)
    assert office.turns == ["A", "B"]
    assert "1 commit of job 1 waits on featledger/job-1" in repo.cli("status").stdout
    office.finish(office.start())
    assert office.turns == ["A", "B"]
    assert office.landings("main", *["featledger/job-1"] * bool(flags)) == {"A": 1, "B": 1}


def test_work_is_set_aside_if_the_person_finishes_its_item_first(repo, office):
    repo.begin(item("A"))
    job = office.start(*office.agent("await go; build; echo second > second.txt"))
    office.wait_for_turns(1)
    repo.write("A.txt", "built\n")
    repo.edit("A", status="passing")
    repo.commit("A: Mine")
    office.release("go")
    office.finish(job, code=1)
    assert (office.turns, office.landings(), office.passing_at("main")) == (["A"], {"A": 1}, ["A"])
    assert [repo.git("show", f"{aside}:second.txt") for aside in office.asides] == ["second"]
