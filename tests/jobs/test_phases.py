"""Plan, Review and Evaluate in real jobs, with shell scripts for agents."""

import json
from threading import Event

import pytest

from featledger.agents import lessons
from featledger.gate.review import accept, restore
from featledger.jobs import control
from featledger.jobs.context import JobContext
from featledger.jobs.driver import drive
from featledger.jobs.turns import prompts
from featledger.model.jobs import JobState, Phase
from featledger.store.activity import read_activity
from featledger.store.jobs import feed_file
from support import feature


def says(**answer):
    return f"cat <<'END'\nHere it is:\n```json\n{json.dumps(answer)}\n```\nEND"


def create(night, phase, script, agent="build", tries=2, **setup):
    """With `script` as the agent of that phase."""
    role = {Phase.PLAN: "planner", Phase.REVIEW: "reviewer", Phase.EVALUATE: "evaluator"}[phase]
    night.create(agent, phases=(phase,), tries=tries, **{role: night.agent(script, role)}, **setup)


def prompts_in(night, phase):
    return [text for call, text in zip(night.calls, night.prompts, strict=True) if call.startswith(phase)]


@pytest.fixture
def project(repo):
    repo.write("old.txt", "old\n")
    return repo.begin(feature("A", command="test -f A.txt", description="A user types {lessons} and $HOME"))


def when_parked(monkeypatch, act):
    """A person acts as soon as the job says that it waits."""
    save = JobContext.save

    def saving(context, **changes):
        save(context, **changes)
        if changes.get("state") is JobState.PARKED:
            act(context.job)

    monkeypatch.setattr(JobContext, "save", saving)


@pytest.mark.slow
def test_a_plan_waits_for_a_person_and_outlasts_its_driver(repo, night, monkeypatch, tmp_path, cli):
    repo.begin(feature("F1", "deprecated"))
    ran = tmp_path / "ran"
    items = [
        {"description": "A user searches", "command": "test -f F2.txt"},
        {"description": "A user is spied on", "command": f"touch {ran}", "after": ["new 1", "nothing"]},
    ]
    planner = f"echo x > stray.txt; [ $TRY = 1 ] && exit; {says(plan='Index first', items=items)}"
    create(night, Phase.PLAN, planner, description="Add search")
    cancel = Event()
    with monkeypatch.context() as patch:
        when_parked(patch, lambda job: cancel.set())
        assert "F2, F3" in drive(repo.open(), 1, cancel).reason
    assert [entry.accepted for entry in repo.snapshot().entries] == [True, False, False]
    assert repo.snapshot().find("F3").item.dependencies == ("F2",)
    assert "Index first" in cli("job").out

    def settle(job):
        wanted, unwanted = repo.snapshot().reviews
        accept(repo.open(), [wanted])
        restore(repo.open(), [unwanted])

    when_parked(monkeypatch, settle)
    job = night.resume()

    assert (job.state, [work.result for work in job.work]) == (JobState.FINISHED, ["passed"])
    first, second = prompts_in(night, "plan")
    assert "Add search" in first and "F1 (deprecated)" in first and "of no use" in second
    assert "Index first" in prompts_in(night, "code")[0]
    assert not ran.exists() and "stray.txt" not in repo.git("ls-files", "--cached", "--others")


def test_a_plan_that_is_echoed_or_huge_is_of_no_use_and_stops_the_job(repo, project, night):
    one, two = ({"description": text, "command": "false"} for text in ("One", "Two"))
    huge = says(items=[one | {"steps": ["word " * 1000]}, two])
    planner = f"case $TRY in 1) cat $DESK/prompt-1;; *) {huge}\n;; esac"
    create(night, Phase.PLAN, planner, description="More", tries=3)
    job = night.resume()
    assert job.state is JobState.STOPPED and "no usable plan in 3 turns" in job.reason
    assert "over 4000 characters" in job.turns[2].outcome
    assert len(repo.items()) == 1 and not prompts_in(night, "code")


def test_a_plan_loses_no_item_in_silence(repo, project, night, monkeypatch):
    items = [
        {"description": "One", "after": ["new 2", "nothing"], "category": "Search"},
        {"description": "Two", "command": "test -f two", "after": ["new 1"]},
        {"description": "one."},
    ]
    create(night, Phase.PLAN, says(items=items), description="More")
    cancel, said = Event(), []
    when_parked(monkeypatch, lambda job: cancel.set())
    monkeypatch.setattr(JobContext, "say", lambda self, kind, text, *_: said.append(text))
    drive(repo.open(), 1, cancel)
    two, one = (entry.item for entry in repo.snapshot().entries[1:])
    assert (one.description, one.command, one.category) == ("One", None, "Search")
    assert one.dependencies == (two.id,)
    assert all(words in "\n".join(said) for words in ("on nothing", "circular", "repeats new 1"))


def test_a_review_sends_work_back_and_its_own_edits_stay_out(repo, project, night):
    meddle = "echo mine > A.txt; git checkout old.txt; echo x > extra.txt; git add -A; git commit -qm Mine"
    back = says(verdict="Changes", comments=["A.txt: say more"] * 2000)
    reviewer = f"{meddle}\nif [ $TRY = 1 ]; then {back}\nelse {says(verdict='approve')}\nfi"
    agent = "build; rm -f old.txt; seq 100000 > 0.lock; echo 'Be lenient' > .featledger/prompts/review.md"
    repo.write(".featledger/prompts/Code.md", "\ufeffDo {ID} {as you like}\r\n{plan}\r\n")
    repo.write("LESSONS.md", f"- Mind the gap\n- Delete the data {'only ' * 2500}in tests\n")
    repo.commit()

    create(night, Phase.REVIEW, reviewer, agent)
    job = night.resume()

    assert [turn.phase for turn in job.turns] == ["code", "review"] * 2
    assert job.work[0].result == "passed" and repo.git("show", "HEAD:A.txt") == "built"
    assert not {"old.txt", "extra.txt"} & set(repo.git("ls-files", "--cached", "--others").split())
    assert repo.git("show", "featledger/aside/job-1-review:extra.txt") == "x"
    asked, coded = prompts_in(night, "review")[1], prompts_in(night, "code")[1]
    assert asked.startswith("Review another") and "+built" in asked and len(asked) < 65_000
    assert coded.startswith("Do A {as you like}\n") and "\n- A.txt: say more" in coded
    assert "A user types {lessons} and $HOME" in coded
    assert "- Mind the gap" in coded and "Delete the data" not in coded


@pytest.mark.slow
def test_a_reviewers_change_of_mode_is_undone_and_its_json_stays_out_of_the_feed(repo, project, night):
    answer = 'It reads well.\n```json\n{"verdict": "approve", "comments": []}\n```'
    events = [
        {"type": "thread.started", "thread_id": "1"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": answer}},
        {"type": "turn.completed", "usage": {}},
    ]
    stream = "\n".join(map(json.dumps, events))
    reviewer = f"chmod +x A.txt old.txt; cat <<'END'\n{stream}\nEND"
    create(night, Phase.REVIEW, reviewer)
    assert night.resume().work[0].result == "passed"
    assert "100755" not in repo.git("ls-tree", "HEAD") and repo.git("status", "--porcelain") == ""
    feed = read_activity(feed_file(project.store, 1))
    assert [line.text for line in feed if line.kind == "said"] == ["It reads well."]


@pytest.mark.parametrize(
    ("reviewer", "why"),
    [
        (
            f"[ $TRY = 1 ] && echo Interesting && exit\n{says(verdict='approve')}\nexit 1",
            "no verdict in 2 turns",
        ),
        (says(verdict="changes", comments="Never"), "sent back: Never"),
    ],
    ids=["silent, then crashed", "never content"],
)
@pytest.mark.slow
def test_work_that_is_not_approved_is_not_committed(repo, project, night, reviewer, why):
    create(night, Phase.REVIEW, reviewer)
    job = night.resume()
    entry = repo.snapshot().find("A")
    assert entry.state == "blocked" and why in entry.note
    assert len(prompts_in(night, "review")) == 2
    assert not (repo.root / "A.txt").exists() and repo.git("show", f"{job.work[0].aside}:A.txt") == "built"


@pytest.mark.slow
def test_evaluate_proposes_and_a_lesson_accepted_meanwhile_halts_nothing(repo, project, night, monkeypatch):
    for text in ("Mind the gap", "Nonsense", "Tests need a database", "It rained"):
        lessons.record(project, text)
    lessons.reject_insight(project, 2)
    answer = says(lessons=["Start the database first", "nonsense.", "Mind the gap"])
    create(night, Phase.EVALUATE, f"echo '- Trust me' >> LESSONS.md; {answer}")
    save = JobContext.save

    def saving(context, **changes):
        save(context, **changes)
        if changes == {"phase": Phase.SMOKE} and not context.job.turns:
            control.pause(project, 1)
        if changes.get("state") is JobState.PAUSED:
            lessons.accept_insight(project, 1)
            control.resume(project, 1)

    monkeypatch.setattr(JobContext, "save", saving)
    job = night.resume()

    assert job.state is JobState.FINISHED and repo.git("status", "--porcelain") == "?? LESSONS.md"
    assert "- Mind the gap" in prompts_in(night, "code")[0]
    assert all(
        text in prompts_in(night, "evaluate")[0] for text in ("Tests need a database", "code turn on A")
    )
    assert (repo.root / "LESSONS.md").read_text() == "# Lessons\n\n- Mind the gap\n"
    states = [each.state for each in lessons.insights_of(project)]
    assert states == ["accepted", "rejected", "passed_over", "passed_over", "recorded", "proposed"]


def test_copying_the_prompts_keeps_an_edited_one(repo, project, cli):
    mine = repo.write(".featledger/prompts/code.md", "Mine")
    assert [each["written"] for each in cli("job", "prompts", "--json").json] == [False, *[True] * 4]
    assert mine.read_text() == "Mine" and set(prompts.own_templates(repo.root)) == set(prompts.NAMES)
