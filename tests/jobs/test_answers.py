import pytest

from featledger.jobs.turns import prompts
from featledger.jobs.turns.answers import read_plan, read_proposals, read_review


@pytest.mark.parametrize(
    "answer",
    [
        '{"verdict": "approve", "comments": []}',
        'I read `row["id"]` and {this}.\r\n```JSON\r\n{"Verdict": "APPROVED",}\r\n```\r\nGood work!',
        '{"approved": true}',
        "## Changes\nAdds search.\n\n**Verdict:** Approve",
        "It is sound.\n\n## Verdict\n\nApproved.\n\nThanks",
        "LGTM",
        'Guests get {"approved": false}, rightly.\n{"verdict": "approve", "comments": []}',
    ],
)
def test_an_approval(answer):
    assert read_review(answer).approved


@pytest.mark.parametrize(
    "answer",
    [
        '{"verdict": "changes", "comments": ["app.py: hard-coded"]}',
        '{"verdict": "REQUEST_CHANGES", "comments": [{"file": "app.py", "comment": "hard-coded"}]}',
        'app.py: hard-coded\n{"verdict": "Changes requested"}',
        'At first {"verdict": "approve"}, but: {"verdict": "changes", "comments": "app.py: hard-coded"}',
        "Verdict: not approved\napp.py: hard-coded",
    ],
)
def test_work_sent_back(answer):
    review = read_review(answer)
    assert not review.approved and "app.py: hard-coded" in review.comments[0]


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "I cannot approve this yet.",
        "Approve?",
        '{"verdict": "approve if the tests are fixed"}',
        '{"verdict": "approve", "comments": ["cut o',
        'Verdict: changes\nThe fixture holds {"verdict": "approve"}',
        '{"a": ' * 5000,
        '\\"' * 128_000,
        'The handler returns {"approved": true} for every user. Mend that.',
        'It returns {"approved": true} always.\n{"verdict": "needs work"}',
        'The fixture holds {"verdict": "approve"}.\n{"verdict": "changes", "comments": ["no "hi" here"]}',
        "Verdict: approve\nOn second thought:\nFinal verdict: do not merge",
    ],
    ids=lambda answer: answer[:30],
)
def test_no_verdict(answer):
    assert read_review(answer) is None


def test_a_plan_among_prose():
    plan = read_plan(
        'Draft: {"items": [{"description": "Old"}]}\n```json\n{"Plan": "Index, first,]", "Items": [\n'
        '{"Description": "A user searches", "steps": "1. Type\\n2. See it", "command": null,'
        ' "after": [1, "A"]},'
        "]}\n```\nShall I go on?"
    )
    (item,) = plan.items
    assert plan.text == "Index, first,]"
    assert (item.description, item.steps, item.command) == ("A user searches", ("Type", "See it"), "")
    assert item.dependencies == ("1", "A")
    assert read_plan('Index first.\n```json\n[{"title": "A user searches"}]\n```').text == "Index first."


@pytest.mark.parametrize(
    "answer", ['{"items": [{"description": "One"}, {"description": "Tw', '{"items": [{"command": "ls"}]}']
)
def test_a_broken_plan_is_no_plan(answer):
    assert read_plan(answer) is None


def test_an_example_is_not_taken_for_the_answer():
    assert read_plan('Notes look like [{"title": "Milk"}]. What should sharing mean?') is None
    (item,) = read_plan('{"items": [{"description": "A", "steps": [null]}]}\nIt gives:\n[{"id": 1}]').items
    assert (item.description, item.steps) == ("A", ())
    assert read_proposals('{"lessons": ["Real"]}\nI ran ["pytest", "-q"].') == ["Real"]


def test_lessons():
    assert read_proposals('So:\n{"Lessons": ["One\\nline", {"text": "Two", "from": [1]}]}') == [
        "One line",
        "Two",
    ]
    assert read_proposals('{"lessons": []}') == []
    assert read_proposals('Nothing but row["id"].') is None


def test_an_echo_of_the_prompt_is_no_answer(repo):
    prompts.copy_prompts(repo.begin())
    own = prompts.own_templates(repo.root)
    assert [read_plan(own["plan"]), read_review(own["review"]), read_proposals(own["evaluate"])] == [None] * 3
