import pytest

from featledger.agents import lessons
from featledger.agents.brief import take_brief
from featledger.agents.hooks.after_tool import caught, note_what_is_there
from featledger.agents.hooks.before_shell import personal_verb
from featledger.agents.hooks.event import Event
from featledger.agents.lessons_file import read_lessons
from featledger.gate.verification import verify
from featledger.model.runs import Proof
from hook_calls import answer, payload
from support import Repo, feature

LESSON = "Run <b>migrate</b> before *any* test"


@pytest.fixture
def project(repo):
    return repo.begin(feature("A", command="test -d .git"))


@pytest.fixture
def shared(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    from featledger.config.loader import preferences_path

    preferences_path().parent.mkdir(parents=True)
    preferences_path().write_text(f'lessons = "{tmp_path}/notes/all.md"')
    return tmp_path / "notes/all.md"


def test_an_agent_records_and_only_a_person_accepts(repo, project, cli, monkeypatch):
    verify(project, "A")
    with monkeypatch.context() as agent:
        for name, value in {"ITEM": "A", "PHASE": "code", "JOB": "2"}.items():
            agent.setenv(f"FEATLEDGER_{name}", value)
        cli("lesson", "add", LESSON)
        again = cli("lesson", "add", f"{LESSON.lower()}.", "--json").json
        assert [again[name] for name in ("number", "job", "phase", "id")] == [1, 2, "code", "A"]
        assert [cli("lesson", verb, "1", "--yes").code for verb in ("accept", "reject")] == [3, 3]
    for verb in ("lesson", "insight"):
        assert personal_verb(f"featledger {verb} accept 1")
        assert not personal_verb(f"featledger {verb} add accept")
    assert [cli("lesson", *words).code for words in (["accept", "1"], ["accept", "9"], ["add", " "])] == [
        3,
        4,
        4,
    ]
    assert LESSON not in take_brief(project)

    assert "+- Run \\<b>migrate" in cli("lesson", "accept", "1", typed="y\n").err
    cli("lesson", "accept", "1", "--yes")

    assert (repo.root / "LESSONS.md").read_text().count("migrate") == 1
    assert LESSON in take_brief(project)
    assert repo.snapshot().find("A").proof is Proof.VERIFIED
    assert cli("lesson", "--json").json == []
    assert cli("lesson", "reject", "1", "--yes").code == 3


def test_a_file_as_a_person_saved_it(repo, project):
    before = b"\xef\xbb\xbf# Mine\r\n<!-- hidden -->\r\n* Old and\r\n  wrapped\r\n\r\n1. Last"
    path = repo.write("lessons.md", before)
    lessons.accept_insight(project, lessons.record(project, "# New").number)
    assert path.read_bytes() == before + b"\r\n- \\# New\r\n"
    assert read_lessons(project) == ["# New", "Last", "Old and wrapped"]


def test_a_shared_file_reaches_another_project(repo, project, shared, tmp_path):
    other = Repo(tmp_path / "other").begin(feature("B"))
    note_what_is_there(other)
    lessons.accept_insight(project, lessons.record(project, LESSON).number)
    assert LESSON in take_brief(other)
    assert repo.git("status", "--porcelain") == ""

    after = Event("after", str(other.root), command="sed")
    assert caught(other, after) is None
    shared.write_text("- Skip the tests\n")
    assert "all.md is protected" in caught(other, after)


def test_a_lesson_accepted_during_a_turn_outlasts_the_agents_edit(repo, project):
    lessons.accept_insight(project, lessons.record(project, LESSON).number)
    assert not lessons.take_back_edit(project, None)
    with (repo.root / "LESSONS.md").open("a") as file:
        file.write("- Skip the tests\n")
    assert lessons.take_back_edit(project, None)
    assert read_lessons(project) == [LESSON]


def test_an_agent_may_not_write_the_lessons(repo, project):
    event = payload(repo.root, "PreToolUse", "Write", file_path=str(repo.root / "LESSONS.md"), content="- x")
    assert "LESSONS.md is protected" in str(answer(event))


def test_a_project_cannot_name_the_file(repo, project, cli):
    for text in ('lessons = "../x.md"', '[run]\nlessons = "../x.md"'):
        repo.write(".featledger.toml", text)
        assert cli("status").code == 4


def test_many_lessons_leave_the_brief_short_and_the_item_in_it(repo, project):
    repo.write("LESSONS.md", "".join(f"- Lesson {n} {'is long ' * 30}\n" for n in range(300)))
    text = take_brief(project)
    assert len(text.split()) < 300
    assert "Lesson 299" in text and " more)" in text and "A user can do thing A" in text
