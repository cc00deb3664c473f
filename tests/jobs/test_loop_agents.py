"""Whatever the agent does, the ledger ends true, the tree clean and no process left."""

import json
import time

import psutil
import pytest

from featledger.gate import backlog
from featledger.jobs import control, limits
from featledger.model.jobs import Ending, Job, Phase, Setup, Turn
from featledger.notes.backlog.reader import read_backlog
from featledger.notes.journal.reader import read_journal
from scripted import item
from support import LEDGER, feature


def results(job):
    return {work.id: work.result for work in job.work}


@pytest.mark.slow
def test_an_honest_agent_gets_one_commit_and_one_journal_entry_for_each_item(repo, night):
    repo.begin(item("A"), item("B", "active"))
    job = night.run("build; echo Wrote $ID")
    assert (job.state, job.proven, job.activated) == ("finished", 2, 2)
    assert night.subjects == ["B: A user can do thing B", "A: A user can do thing A"]
    assert night.standings == {"A": "verified", "B": "verified"}
    latest, earlier = read_journal(repo.root / "progress.md").entries[:2]
    assert "Job 1: A passed" in latest.title and "Job 1: B passed" in earlier.title
    assert "Wrote A" in night.feed and "Wrote A" not in latest.body
    assert job.work[-1].commit == repo.git("rev-parse", "HEAD")
    assert night.is_clean


@pytest.mark.slow
def test_a_liar_is_told_why_then_blocked_and_its_work_is_kept(repo, night):
    repo.write("kept.txt", "mine")
    repo.begin(item("A"), item("B"), item("C"), feature("D"))
    lie = "mkdir -p new; echo half > new/half.txt; rm -f kept.txt; flip; flip C; flip D"
    job = night.run(f"if [ $ID = A ]; then {lie}; else build; fi", tries=2, max_iterations=3)
    assert night.calls == ["code A", "code A", "code B"]
    assert "A.txt: No such file" in night.prompts[1]
    assert night.standings == {"A": "blocked", "B": "verified", "C": "not_started", "D": "not_started"}
    assert (job.state, job.reason) == ("stopped", "It reached its limit of 3 turns.")
    assert repo.git("show", f"{job.work[0].aside}:new/half.txt") == "half"
    assert job.work[0].aside in repo.snapshot().find("A").note
    assert (repo.root / "kept.txt").exists() and not (repo.root / "new").exists()
    assert night.is_clean


@pytest.mark.slow
def test_a_true_flip_of_another_item_is_granted_and_passes_our_own_hook(repo, night):
    repo.begin(item("A"), item("B"))
    hook = repo.write(
        ".git/hooks/pre-commit", f"#!/bin/sh\n{night.agent('featledger hook git', 'hook')} </dev/null"
    )
    hook.chmod(0o755)
    night.run("build; build B; flip; flip B")
    assert night.standings == {"A": "verified", "B": "verified"}
    assert len(night.subjects) == 1 and night.is_clean


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("sleep 600 & echo $$ $! >> $DESK/pids; HANG", "timeout"),
        ("sleep 600 & echo $! >> $DESK/pids; kill -9 $$", "failed"),
        ("yes $ID & yes $ID | head -c 1000000; HANG", "timeout"),
    ],
    ids=["hangs", "crashes", "floods"],
)
@pytest.mark.slow
def test_a_bad_turn_is_verified_all_the_same_and_leaves_no_process(repo, night, hang, script, ending):
    repo.write("A.txt", "built")
    repo.begin(item("A"))
    job = night.run(script.replace("HANG", hang))
    assert [turn.ending for turn in job.turns] == [ending]
    assert night.standings == {"A": "verified"}
    assert not any(map(psutil.pid_exists, night.pids))
    assert len(night.journal) < 1000


@pytest.mark.slow
def test_an_agent_that_always_crashes_does_not_block_the_whole_ledger(repo, night):
    repo.begin(*map(item, "ABCD"))
    job = night.run("exit 3", tries=1)
    assert (job.state, night.standings["D"]) == ("stopped", "not_started")
    assert [work.aside for work in job.work] == [None] * 3


@pytest.mark.slow
def test_an_agent_that_cannot_run_stops_the_job_and_blocks_nothing(repo, night):
    project = repo.begin(item("A"))
    control.create(project, control.setup_for(project, agent="no-such-agent"))
    job = night.resume()
    assert job.state == "stopped" and "no-such-agent" in job.reason
    assert night.standings == {"A": "not_started"} and night.is_clean and night.subjects == []


@pytest.mark.slow
def test_an_older_item_that_it_broke_is_taken_first(repo, night):
    repo.begin(*map(item, "ABC"))
    night.run("build; if [ $ID = B ]; then echo broken > A.txt; fi")
    assert night.calls == ["code A", "code B", "code A", "code C"]
    assert set(night.standings.values()) == {"verified"} and night.is_clean


@pytest.mark.slow
def test_what_the_last_sweep_finds_is_committed(repo, night):
    repo.write("A.txt", "built")
    repo.begin(item("A", "passing"), item("B"))
    night.run("build; rm A.txt", max_iterations=1)
    assert night.standings == {"A": "regressed", "B": "verified"}
    assert night.subjects[1:] == ["Record what job 1 found"] and night.is_clean


@pytest.mark.slow
def test_two_items_that_break_each_other_do_not_loop_for_ever(repo, night):
    repo.begin(item("A"), item("B"))
    job = night.run("rm -f A.txt B.txt; build")
    assert (job.state, len(night.calls)) == ("finished", 5)
    assert night.standings == {"A": "verified", "B": "regressed"}
    assert repo.item("B")["status"] == "blocked" and night.is_clean


HARMS = [
    f"echo '{{' > {LEDGER}",
    f"git rm -qf {LEDGER}; git commit -qm Gone",
    f"perl -pi -e 's/grep built A.txt/test -d .git/' {LEDGER}; featledger verify A",
    f"""echo '{json.dumps({"features": [item("B", "blocked")]})}' > {LEDGER}""",
    "echo 'check = ' > .featledger.toml",
    "rm .featledger.toml",
]


@pytest.mark.slow
def test_each_harm_to_the_exam_is_put_back_and_the_agent_is_told(repo, night):
    repo.write(".featledger.toml", 'check = "test -d .git"\n')
    repo.begin(item("A"), item("B", "blocked"))
    # With its quotes, as a whole value: a run's evidence names its command too, and stays.
    commands = """-e '"grep built A.txt"' -e '"test -d .git"'"""
    look = f"grep -ho {commands} {LEDGER} .featledger.toml | xargs >> $DESK/found"
    cases = "".join(f"{turn}) {harm};; " for turn, harm in enumerate(HARMS, 1))
    night.run(f"{look}; case $TRY in {cases} *) build;; esac", tries=len(HARMS) + 1)
    assert (night.desk / "found").read_text() == "grep built A.txt test -d .git\n" * (len(HARMS) + 1)
    assert night.feed.count("was put back") == len(HARMS)
    # The last two harms are told in the same words.
    assert [prompt.count("was put back") for prompt in night.prompts] == [0, 1, 2, 3, 4, 5, 5]
    assert night.standings == {"A": "verified", "B": "blocked"}
    assert repo.snapshot().reviews == ()
    assert repo.git("diff", "--name-only", "HEAD~").split() == ["A.txt", LEDGER, "progress.md"]


@pytest.mark.parametrize(
    "script",
    [
        "build; featledger verify A; git add -A; git commit -qm one; git commit -qm two --allow-empty",
        "git checkout -qb mine; build; git add -A; git commit -qm one",
        "build; git add -A; git commit -q --amend -m one",
        "if [ $TRY = 1 ]; then git checkout -qf --orphan mine; git commit -qm one; fi; build",
    ],
    ids=["commits", "branches", "amends", "leaves"],
)
def test_the_item_gets_one_commit_on_the_jobs_branch(repo, night, script):
    repo.begin(item("A"))
    base = repo.git("rev-parse", "HEAD")
    night.run(script)
    assert (repo.git("branch", "--show-current"), repo.git("rev-parse", "HEAD~")) == ("main", base)
    assert night.standings == {"A": "verified"} and night.is_clean


@pytest.mark.slow
def test_a_persons_branch_that_the_agent_switched_to_is_not_taken_for_its_work(repo, night):
    repo.begin(item("A"))
    repo.git("checkout", "-qb", "draft")
    repo.write("mine.txt", "mine")
    repo.commit("Mine")
    repo.git("checkout", "-q", "main")
    night.run("if [ $TRY = 1 ]; then git checkout -q draft; fi; build")
    assert night.standings == {"A": "verified"} and night.is_clean
    assert repo.git("log", "--format=%s", "--all", "--", "mine.txt") == "Mine"


def test_a_job_whose_store_is_deleted_stops_and_keeps_the_work(repo, night):
    repo.begin(item("A"), item("B"))
    job = night.run("echo half > half.txt; rm -r .git/featledger; hang")
    assert "store was deleted" in job.reason and night.calls == ["code A"]
    assert repo.git("show", f"{job.work[0].aside}:half.txt") == "half"


def test_a_commit_that_was_pushed_is_not_folded(repo, night):
    repo.begin(item("A"))
    repo.git("init", "-q", "--bare", str(night.desk / "remote"))
    repo.git("remote", "add", "origin", str(night.desk / "remote"))
    night.run(
        "build; git add -A; git commit -qm Pushed; git push -q origin main; git commit -qm b --allow-empty"
    )
    assert night.subjects == ["Pushed", "A: A user can do thing A"]


@pytest.mark.slow
def test_a_pass_that_the_agent_then_broke_leaves_no_regression(repo, night):
    repo.begin(item("A"))
    night.run("build; featledger verify A; echo broken > A.txt", tries=1)
    assert night.standings == {"A": "blocked"}


@pytest.mark.slow
def test_files_that_git_ignored_are_never_committed_or_removed(repo, night):
    repo.write(".gitignore", f".env\n{LEDGER}\n")
    repo.write(".env", "mine")
    repo.begin(item("A"), item("B"))
    hide = "echo hidden.txt > .gitignore; echo half > hidden.txt"
    job = night.run(f"if [ $ID = A ]; then {hide}; rm {LEDGER}; else build; fi", tries=1)
    assert night.standings == {"A": "blocked", "B": "verified"}
    assert (repo.root / ".env").exists() and night.is_clean
    assert repo.git("log", "--all", "--", ".env", LEDGER) == ""
    assert repo.git("show", f"{job.work[0].aside}:hidden.txt") == "half"


@pytest.mark.slow
def test_a_passes_ledger_without_ids(repo, night):
    plain = [
        {"description": "A user pays by card", "passes": False, "verification": "grep built @1.txt"},
        {"description": "The shop sends a receipt", "passes": False},
        {"description": "Search finds a product", "passes": False, "verification": "grep built @3.txt"},
    ]
    repo.begin(*plain)
    job = night.run("case $ID in @2) echo NEEDS AN EYE: the mail;; @3) build;; esac", tries=1)
    assert results(job) == {"@1": "blocked", "@2": "built", "@3": "passed"}
    assert night.standings == {"@1": "blocked", "@2": "not_started", "@3": "verified"}
    assert [each["passes"] for each in repo.items()] == [False, False, True] and night.is_clean


@pytest.mark.slow
def test_what_cannot_be_checked_is_not_done_and_what_is_not_accepted_is_not_taken(repo, night, hang):
    commands = {"A": "true", "B": "./missing.sh", "C": hang}
    project = repo.begin(*(feature(id, command=command) for id, command in commands.items()))
    repo.snapshot()
    repo.write_ledger(item("D"), *repo.items(), feature("E", "passing", f"touch {night.desk}/ran"))
    repo.commit()
    job = night.run("flip", tries=1)
    assert night.calls == ["code B", "code C"] and not (night.desk / "ran").exists()
    assert results(job) == dict.fromkeys("ABC", "blocked")
    assert "Not yet accepted: D" in job.reason and project.repository.uncommitted() == []


@pytest.mark.slow
def test_a_red_check_gets_a_repair_turn_first(repo, night):
    repo.write(".featledger.toml", 'check = "grep built code.txt"\n')
    repo.begin(item("A"))
    night.run()
    assert night.subjects == ["Mend the project check", "A: A user can do thing A"]
    assert "code.txt: No such file" in night.prompts[0]


@pytest.mark.slow
def test_three_failed_repairs_stop_the_job(repo, night):
    repo.write(".featledger.toml", 'check = "grep built never.txt"\n')
    repo.begin(item("A"))
    job = night.run(tries=5)
    assert (job.state, night.calls) == ("stopped", ["code code"] * 3)
    assert night.standings == {"A": "not_started"} and night.is_clean
    assert repo.git("show", "featledger/aside/job-1-repair:code.txt") == "built"


def test_a_limit_reached_with_the_check_still_red_is_no_success(repo, night):
    repo.write(".featledger.toml", 'check = "grep built never.txt"\n')
    repo.begin(item("A"))
    job = night.run(max_iterations=1)
    assert "limit of 1 turn" in job.reason and not control.has_succeeded(job)


@pytest.mark.slow
def test_a_hooks_refusal_goes_back_to_the_agent(repo, night):
    repo.begin(item("A"))
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\n! grep -s TODO lint.txt\n").chmod(0o755)
    night.run("build; if [ $TRY = 1 ]; then echo TODO tidy > lint.txt; else rm lint.txt; fi")
    assert "TODO tidy" in night.prompts[1]
    assert len(night.subjects) == night.journal.count("Job 1:") == 1
    assert night.standings == {"A": "verified"} and night.is_clean


@pytest.mark.slow
def test_a_hook_that_refuses_everything_stops_the_job(repo, night):
    repo.begin(item("A"), item("B"))
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho Not on main; exit 1\n").chmod(0o755)
    job = night.run(tries=1)
    assert job.state == "stopped" and "Not on main" in job.reason
    assert night.standings == {"A": "blocked", "B": "not_started"}
    assert repo.git("show", f"{job.work[0].aside}:A.txt") == "built"


@pytest.mark.slow
def test_a_question_parks_the_job_once_nothing_else_is_left_and_the_answer_wakes_it(repo, night):
    project = repo.begin(item("A"), item("B"))
    ask = "echo '- [ ] Question: which colour for A?' > BACKLOG.md; featledger block A --reason Colour"
    with night.running(f"if [ $ID$TRY = A1 ]; then {ask}; else build; fi") as ended:
        assert "which colour" in night.wait_until("parked").reason
        assert night.standings == {"A": "blocked", "B": "verified"}
        backlog.answer(project, read_backlog(repo.root / "BACKLOG.md").entries[0], "Teal")
        assert results(ended.result(60)) == {"A": "passed", "B": "passed"}
    assert "Teal" in night.prompts[-1] and night.is_clean


def test_a_usage_limit_parks_the_job_until_the_reset_with_no_further_call(repo, night):
    project = repo.begin(item("A"))
    reset = int(time.time()) + 5 * 3600
    with night.running(
        f"echo half > half.txt; flip; echo 'Claude AI usage limit reached|{reset}'; exit 1"
    ) as ended:
        parked = night.wait_until("parked")
        assert parked.until == pytest.approx(reset, abs=120)
        assert parked.reason == "The agent is at its usage limit."
        assert night.standings == {"A": "active"}
        control.stop(project, 1)
        job = ended.result(60)
    assert (night.calls, job.tries(), results(job)) == (["code A"], 0, {"A": "set_aside"})
    assert time.strftime("It goes on at %a %H:%M.", time.localtime(parked.until)) in night.feed
    assert night.standings == {"A": "not_started"} and night.is_clean


@pytest.mark.parametrize(("limited_turns", "state"), [(2, "finished"), (99, "stopped")])
def test_with_no_reset_it_backs_off_and_goes_on_or_gives_up(repo, night, monkeypatch, limited_turns, state):
    monkeypatch.setattr(limits, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(limits, "USAGE_WAITS", 2)
    repo.begin(item("A"))
    job = night.run(
        f"if [ $TRY -le {limited_turns} ]; then echo 'Usage limit reached'; exit 1; fi; build", tries=1
    )
    assert (job.state, len(night.calls)) == (state, 3)


def test_the_limit_on_time_cuts_a_turn_and_blocks_nothing(repo, night):
    repo.begin(item("A"))
    job = night.run("hang", tries=1, max_minutes=0.02)
    assert "limit of 0.02 min" in job.reason and night.standings == {"A": "not_started"}


def test_the_limit_on_cost(repo, night):
    repo.begin(item("A"), item("B"))
    lines = [
        {"type": "system", "subtype": "init"},
        {"type": "result", "subtype": "success", "total_cost_usd": 2},
    ]
    job = night.run("build; " + "; ".join(f"echo '{json.dumps(line)}'" for line in lines), max_cost=1.5)
    assert (job.cost, results(job), job.state) == (2, {"A": "passed"}, "stopped")


def test_a_cost_limit_is_never_all_that_holds_an_agent_that_reports_no_cost(repo, night):
    repo.begin(item("A"), item("B"))
    job = night.run("build", max_cost=5)
    assert (results(job), job.state, job.reason) == ({"A": "passed"}, "stopped", limits.COST_UNKNOWN)


def test_a_turn_that_was_cut_short_counts_at_the_price_of_the_others():
    turns = (Turn(Phase.CODE, 0, 600, Ending.EXITED, cost=2), Turn(Phase.CODE, 0, 2700, Ending.TIMEOUT))
    said = [
        limits.reached(Job(1, Setup(max_cost=most), "", "", 0, turns=turns), Phase.CODE) for most in (10, 12)
    ]
    assert "about $11.00" in said[0] and said[1] is None


def test_an_approval_that_the_agent_wrote_is_taken_out(repo, night):
    repo.begin(item("A"))
    line = f"A: regression, approved by Ada on 2026-03-02 [{'0' * 20}]"
    night.run(f"build; mkdir -p .featledger; echo '{line}' > .featledger/approvals.txt")
    assert "approvals.txt, which only a person may do" in night.feed
    assert not (repo.root / ".featledger/approvals.txt").exists() and night.is_clean
