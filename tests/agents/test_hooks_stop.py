import pytest

from featledger.agents.hooks.stop import IDLE_SEND_BACKS, MOST_SEND_BACKS
from featledger.gate.transitions import block, start
from featledger.gate.verification import verify
from hook_calls import answer, logged, payload
from support import feature


@pytest.fixture
def project(repo, tmp_path):
    command = f"echo >> '{tmp_path}/runs'; echo No search yet; test -f app.py"
    project = repo.begin(feature("F1", False, command), feature("F 2", False))
    start(project, "F1")
    return project


def stop(repo, session="one"):
    told = answer(payload(repo.root, "Stop", session=session))
    assert told is None or told["decision"] == "block"
    return told and told["reason"]


def test_an_agent_is_sent_back_until_its_item_passes(repo, project, tmp_path):
    assert "featledger verify F1" in stop(repo)
    verify(project, "F1")
    assert "exit 1: No search yet" in stop(repo)
    assert (tmp_path / "runs").read_text() == "\n"  # the hook ran nothing
    repo.write("app.py", "")
    verify(project, "F1")
    assert stop(repo) is None
    assert (len(logged(repo, "sent_back")), len(logged(repo, "stopped"))) == (2, 1)


def test_a_flip_by_hand_is_no_way_out_but_a_block_is(repo, project):
    repo.edit("F1", passes=True)
    assert "F1 was marked passing without a check" in stop(repo)
    block(project, "F1", "Needs a mail server")
    assert stop(repo) is None
    start(project, "F 2")
    assert "featledger bind 'F 2' --command" in answer({"event": "stop", "cwd": str(repo.root)}, "pi")["text"]


def test_only_a_jobs_coder_is_sent_back(repo, project, monkeypatch):
    monkeypatch.setenv("FEATLEDGER_PHASE", "plan")
    assert stop(repo) is None
    monkeypatch.setenv("FEATLEDGER_PHASE", "code")
    assert stop(repo)


def test_without_progress_the_agent_is_soon_let_go(repo, project):
    assert [bool(stop(repo)) for _ in range(IDLE_SEND_BACKS + 2)] == [True] * IDLE_SEND_BACKS + [False] * 2
    assert "F1 unfinished" in logged(repo, "stopped")[0]
    assert stop(repo, session="another")
    repo.write("progress.md", "Still thinking.\n")
    assert stop(repo) is None


def test_even_progress_has_its_limit_until_the_work_is_settled(repo, project):
    def after_an_edit(number):
        repo.write("draft.py", "#" * number)
        return bool(stop(repo))

    assert list(map(after_an_edit, range(MOST_SEND_BACKS + 1))) == [True] * MOST_SEND_BACKS + [False]
    block(project, "F1", "Stuck")
    assert stop(repo) is None
    start(project, "F 2")
    assert stop(repo)


def test_an_agent_is_never_sent_back_uncounted(repo, project):
    (project.store.folder / "stops").write_text("in the way")
    assert stop(repo) is None and logged(repo, "fault")
