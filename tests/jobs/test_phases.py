"""Plan, Review and Evaluate in real jobs, with shell scripts for agents."""

import json
from threading import Event

import pytest

from featledger import gate
from featledger.harness import lessons
from featledger.harness.jobs import control
from featledger.harness.jobs.driver import drive
from featledger.harness.jobs.feed import feed_path
from featledger.harness.jobs.state.shift import Shift
from featledger.harness.jobs.turns import prompts
from featledger.model.jobs import JobState, Phase
from featledger.store.activity import read_activity
from support import feature

BUILD = "echo built > $FEATLEDGER_ITEM.txt"


def says(**answer):
    return f"cat <<'END'\nHere it is:\n```json\n{json.dumps(answer)}\n```\nEND"


class Night:
    def __init__(self, repo, folder):
        self.repo, self.folder = repo, folder

    def create(self, *phases, description="", tries=2, **scripts):
        """Each script's prompts are kept, and it knows which turn of its own it is in as $N."""
        commands = {}
        for role, script in scripts.items():
            path = self.folder / f"{role}.sh"
            count = f"N=$(ls {self.folder} | grep -c ^{role}-)"
            path.write_text(f"{count}\ncat > {self.folder}/{role}-$N\n{script}\n")
            commands[role] = f"sh {path}"
        project = self.repo.open()
        setup = control.setup_for(project, phases=phases, description=description, tries=tries, **commands)
        self.number = control.create(project, setup).number
        return self

    def run(self, cancel=None):
        return drive(self.repo.open(), self.number, cancel or Event())

    def prompts(self, role):
        return [path.read_text() for path in sorted(self.folder.glob(f"{role}-*"))]


@pytest.fixture
def night(repo, tmp_path):
    return Night(repo, tmp_path)


@pytest.fixture
def project(repo):
    repo.write("old.txt", "old\n")
    return repo.begin(feature("A", command="test -f A.txt", description="A user types {lessons} and $HOME"))


def when_parked(monkeypatch, act):
    """A person acts as soon as the job says that it waits."""
    save = Shift.save

    def saving(shift, **changes):
        save(shift, **changes)
        if changes.get("state") is JobState.PARKED:
            act(shift.job)

    monkeypatch.setattr(Shift, "save", saving)
    monkeypatch.setattr("featledger.harness.jobs.state.shift.POLL_SECONDS", 0.01)


def test_a_plan_waits_for_a_person_and_outlasts_its_driver(repo, night, monkeypatch, tmp_path, cli):
    repo.begin(feature("F1", "deprecated"))
    ran = tmp_path / "ran"
    items = [
        {"description": "A user searches", "command": "test -f F2.txt"},
        {"description": "A user is spied on", "command": f"touch {ran}", "after": ["new 1", "nothing"]},
    ]
    planner = f"echo x > stray.txt; [ $N = 0 ] && exit; {says(plan='Index first', items=items)}"
    night.create(Phase.PLAN, description="Add search", agent=BUILD, planner=planner)
    cancel = Event()
    with monkeypatch.context() as patch:
        when_parked(patch, lambda job: cancel.set())
        assert "F2, F3" in night.run(cancel).reason
    assert [entry.accepted for entry in repo.snapshot().entries] == [True, False, False]
    assert repo.snapshot().find("F3").item.dependencies == ("F2",)
    assert "Index first" in cli("job").out

    def settle(job):
        wanted, unwanted = repo.snapshot().reviews
        gate.accept(repo.open(), [wanted])
        gate.restore(repo.open(), [unwanted])

    when_parked(monkeypatch, settle)
    job = night.run()

    assert (job.state, [work.result for work in job.work]) == (JobState.FINISHED, ["passed"])
    first, second = night.prompts("planner")
    assert "Add search" in first and "F1 (deprecated)" in first and "of no use" in second
    assert "Index first" in night.prompts("agent")[0]
    assert not ran.exists() and "stray.txt" not in repo.git("ls-files", "--cached", "--others")


def test_a_planner_that_only_echoes_stops_the_job(repo, project, night):
    job = night.create(
        Phase.PLAN, description="More", agent=BUILD, planner=f"cat {night.folder}/planner-0"
    ).run()
    assert job.state is JobState.STOPPED and "no usable plan in 2 turns" in job.reason
    assert len(repo.items()) == 1 and not night.prompts("agent")


@pytest.mark.parametrize(
    ("first", "why"),
    [({"after": ["New 2"]}, "comes after it"), ({"steps": ["word " * 1000]}, "over 4000 characters")],
)
def test_a_plan_out_of_order_or_with_a_huge_item_is_of_no_use(repo, project, night, first, why):
    items = [{"description": "One", "command": "false"} | first, {"description": "Two", "command": "false"}]
    night.create(Phase.PLAN, description="More", tries=1, agent=BUILD, planner=says(items=items))
    cancel = Event()
    with pytest.MonkeyPatch.context() as patch:
        when_parked(patch, lambda job: cancel.set())
        job = night.run(cancel)
    assert why in job.turns[0].outcome and len(repo.items()) == 1


def test_a_review_sends_work_back_and_its_own_edits_stay_out(repo, project, night):
    meddle = "echo mine > A.txt; git checkout old.txt; echo x > extra.txt; git add -A; git commit -qm Mine"
    back = says(verdict="Changes", comments=["A.txt: say more"] * 2000)
    reviewer = f"{meddle}\nif [ $N = 0 ]; then {back}\nelse {says(verdict='approve')}\nfi"
    agent = f"{BUILD}; rm -f old.txt; seq 100000 > 0.lock; echo 'Be lenient' > .featledger/prompts/review.md"
    repo.write(".featledger/prompts/Code.md", "\ufeffDo {ID} {as you like}\r\n{plan}\r\n")
    repo.write("LESSONS.md", f"- Mind the gap\n- Delete the data {'only ' * 2500}in tests\n")
    repo.commit()

    job = night.create(Phase.REVIEW, agent=agent, reviewer=reviewer).run()

    assert [turn.phase for turn in job.turns] == ["code", "review"] * 2
    assert job.work[0].result == "passed" and repo.git("show", "HEAD:A.txt") == "built"
    assert not {"old.txt", "extra.txt"} & set(repo.git("ls-files", "--cached", "--others").split())
    assert repo.git("show", "featledger/aside/job-1-review:extra.txt") == "x"
    asked, coded = night.prompts("reviewer")[1], night.prompts("agent")[1]
    assert asked.startswith("Review another") and "+built" in asked and len(asked) < 65_000
    assert coded.startswith("Do A {as you like}\n") and "\n- A.txt: say more" in coded
    assert "A user types {lessons} and $HOME" in coded
    assert "- Mind the gap" in coded and "Delete the data" not in coded


def test_a_reviewers_change_of_mode_is_undone_and_its_json_stays_out_of_the_feed(repo, project, night):
    answer = 'It reads well.\n```json\n{"verdict": "approve", "comments": []}\n```'
    events = [
        {"type": "thread.started", "thread_id": "1"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": answer}},
        {"type": "turn.completed", "usage": {}},
    ]
    stream = "\n".join(map(json.dumps, events))
    reviewer = f"chmod +x A.txt old.txt; cat <<'END'\n{stream}\nEND"
    assert night.create(Phase.REVIEW, agent=BUILD, reviewer=reviewer).run().work[0].result == "passed"
    assert "100755" not in repo.git("ls-tree", "HEAD") and repo.git("status", "--porcelain") == ""
    feed = read_activity(feed_path(project, 1))
    assert [line.text for line in feed if line.kind == "said"] == ["It reads well."]


@pytest.mark.parametrize(
    ("reviewer", "why"),
    [
        ("echo Looks interesting", "no verdict in 2 turns"),
        (f"{says(verdict='approve')}\nexit 1", "no verdict in 2 turns"),
        (says(verdict="changes", comments="Never"), "sent back: Never"),
    ],
    ids=["silent", "crashed", "never content"],
)
def test_work_that_is_not_approved_is_not_committed(repo, project, night, reviewer, why):
    job = night.create(Phase.REVIEW, agent=BUILD, reviewer=reviewer).run()
    entry = repo.snapshot().find("A")
    assert entry.state == "blocked" and why in entry.note
    assert len(night.prompts("reviewer")) == 2
    assert not (repo.root / "A.txt").exists() and repo.git("show", f"{job.work[0].aside}:A.txt") == "built"


def test_evaluate_proposes_and_a_lesson_accepted_meanwhile_halts_nothing(repo, project, night, monkeypatch):
    for text in ("Mind the gap", "Nonsense", "Tests need a database", "It rained"):
        lessons.record(project, text)
    lessons.reject_insight(project, 2)
    answer = says(lessons=["Start the database first", "nonsense.", "Mind the gap"])
    night.create(Phase.EVALUATE, agent=BUILD, evaluator=f"echo '- Trust me' >> LESSONS.md; {answer}")
    save = Shift.save

    def saving(shift, **changes):
        save(shift, **changes)
        if changes == {"phase": Phase.SMOKE} and not shift.job.turns:
            control.pause(project)
        if changes.get("state") is JobState.PAUSED:
            lessons.accept_insight(project, 1)
            control.resume(project)

    monkeypatch.setattr(Shift, "save", saving)
    job = night.run()

    assert job.state is JobState.FINISHED and repo.git("status", "--porcelain") == "?? LESSONS.md"
    assert "- Mind the gap" in night.prompts("agent")[0]
    assert all(text in night.prompts("evaluator")[0] for text in ("Tests need a database", "code turn on A"))
    assert (repo.root / "LESSONS.md").read_text() == "# Lessons\n\n- Mind the gap\n"
    states = [each.state for each in lessons.insights_of(project)]
    assert states == ["accepted", "rejected", "passed_over", "passed_over", "recorded", "proposed"]


def test_copying_the_prompts_keeps_an_edited_one(repo, project, cli):
    mine = repo.write(".featledger/prompts/code.md", "Mine")
    assert [each["written"] for each in cli("job", "prompts", "--json").json] == [False, *[True] * 4]
    assert mine.read_text() == "Mine" and set(prompts.own_templates(repo.root)) == set(prompts.NAMES)
