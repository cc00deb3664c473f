"""Task Master's file, and fields that are known by their words or not at all."""

import json

import pytest

from featledger.ledger import vocabulary
from featledger.ledger.fields import _layout
from featledger.ledger.new_item import add_item
from featledger.ledger.reader import _recent, parse_ledger
from featledger.ledger.writer import set_state
from featledger.model.items import State
from featledger.model.wording import Wording
from featledger.store import database
from featledger.store.steps_migration import rehash_items_with_more_steps
from support import feature

PATH = ".taskmaster/tasks/tasks.json"


def task(id, status="pending", needs=(), **more):
    texts = {"title": f"Task {id}", "description": f"Does {id}", "details": "Use a queue"}
    return {"id": id, **texts, "testStrategy": "Try it", "status": status, "dependencies": list(needs)} | more


def tagged(**tags):
    return {name: {"tasks": tasks, "metadata": {}} for name, tasks in tags.items()}


def read(value):
    return parse_ledger(json.dumps(value, indent=2).encode(), "tasks.json")


@pytest.mark.parametrize(
    ("path", "wrap"),
    [(PATH, lambda tasks: tagged(master=tasks)), ("tasks/tasks.json", lambda tasks: {"tasks": tasks})],
)
def test_it_is_found_though_ignored_and_shows_everything(repo, cli, path, wrap):
    subtasks = [{"id": 1, "title": "Draw [b]it", "status": "done"}]
    repo.write(".gitignore", ".taskmaster/\n")
    repo.write(".vscode/tasks.json", json.dumps({"tasks": [task(9)]}))
    repo.write(path, json.dumps(wrap([task(1, "cancelled"), task(2, needs=[1], subtasks=subtasks)])))
    repo.commit("Plan")
    assert [item["state"] for item in cli("list", "--json").json] == ["deprecated", "not_started"]
    shown = cli("show", "2", "--json").json
    assert shown["steps"] == ["Try it"]
    assert shown["other_fields"] == {"details": "Use a queue", "subtasks": subtasks}
    assert "title: Draw [b]it" in cli("show", "2").out
    assert cli("start", "2").code == 0
    assert '"in-progress"' in (repo.root / path).read_text()
    assert repo.open().home == repo.root


def test_its_bookkeeping_is_not_code(repo):
    repo.write(PATH, json.dumps(tagged(master=[task(1)])))
    for name in (".taskmaster/state.json", ".taskmaster/tasks/task_001.txt", "tasks/run.py"):
        repo.write(name, "1")
    project = repo.open()
    assert list(project.code_files(project.read_config())) == ["tasks/run.py"]


def test_each_tag_keeps_its_own_numbers():
    ledger = read(tagged(master=[task(1, "done")], tests=[task(1, "done"), task(2, "done", [1])]))
    assert [(item.id, item.dependencies) for item in ledger.items] == [
        ("1", ()),
        ("tests:1", ()),
        ("tests:2", ("tests:1",)),
    ]
    ledger, item = add_item(ledger, Wording(description="More", steps=("Look",), dependencies=("tests:2",)))
    assert item.id == "tests:3"
    written = {"id": 3, "dependencies": [2], "status": "pending", "testStrategy": "Look"}
    assert ledger.document.value["tests"]["tasks"][2].items() >= written.items()
    assert set_state(ledger, item, State.DEPRECATED).items[3].status_word == "cancelled"
    assert add_item(ledger, Wording(description="Main", category="master"))[1].id == "2"


def test_an_empty_tag_takes_a_first_task():
    ledger, _ = add_item(read(tagged(master=[])), Wording(description="First"))
    assert ledger.document.value["master"]["tasks"][0].items() >= {"id": 1, "status": "pending"}.items()


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("steps", "doneCriteria testStrategy definition_of_done DoD stepsToVerify QA-Steps test_plan"),
        ("dependencies", "dependsOnIds prerequisites requires blocked_by_tasks featureDependencies"),
        (None, "test_results test_file tested_at completedSteps next_steps criteria_met npm_dependencies"),
        (None, "dependents blocks verification_notes cacheStrategy needs_review subtasks"),
    ],
)
def test_a_field_is_known_by_its_words(role, names):
    for name in names.split():
        assert next(iter(vocabulary.roles_of({name: []})), None) == role, name


@pytest.mark.parametrize("others", [[], [True], [False, False]])
def test_a_new_item_waits_as_the_others_do(others):
    items = [{"description": f"Does {n}", "passes": one} for n, one in enumerate([*others, "cancelled"])]
    assert add_item(read(items), Wording(description="More"))[1].fields["passes"] is False


def test_proofs_and_approvals_outlive_the_new_steps(repo, cli, monkeypatch):
    def forget():
        _recent.clear()
        vocabulary._roles.cache_clear()
        _layout.cache_clear()

    # Today's code needs today's tables, so only this one migration is left for later.
    rehash = (rehash_items_with_more_steps,)
    others = [each for each in database._MIGRATIONS if each != rehash]
    assert rehash in database._MIGRATIONS
    monkeypatch.setattr(database, "_MIGRATIONS", [*others, rehash])
    repo.write("built", "")
    with monkeypatch.context() as patch:
        patch.setattr(vocabulary, "role_by_words", lambda _: None)
        patch.setattr(database, "_MIGRATIONS", others)
        forget()
        repo.begin(*(feature(id, True, f"test -f built # {id}") | {"doneCriteria": ["Old"]} for id in "AB"))
        cli("verify", "--all")
        repo.edit("B", doneCriteria=["Reworded before the upgrade"])
        before = [item["proof"] for item in cli("list", "--json").json]
    forget()
    after = cli("list", "--json").json
    assert [item["proof"] for item in after] == before == ["verified", "verified"]
    assert "Old" in cli("show", "A", "--json").json["steps"]
    assert cli("review", "--json").json == []
    repo.edit("A", doneCriteria=["Less"])
    assert len(cli("review", "--json").json) == 1


def test_a_cancelled_task_is_left_out_of_the_figure_once_that_is_accepted(repo, cli):
    def write(*statuses):
        tasks = [task(number, status) for number, status in enumerate(statuses, 1)]
        repo.write(".taskmaster/tasks/tasks.json", json.dumps({"tasks": tasks}))

    write("done", "pending", "pending", "cancelled")
    repo.commit()
    assert "0 of 3 proven" in cli("status").out
    write("done", "pending", "cancelled", "cancelled")
    assert "0 of 3 proven" in cli("status").out
    assert cli("accept", "3", "--yes").code == 0
    assert "0 of 2 proven" in cli("status").out
