"""Following and steering real jobs through the server."""

import hmac
import json
from contextlib import suppress
from pathlib import Path
from threading import Thread

import pytest

from featledger.config.loader import preferences_path
from featledger.gate.choices import allow_rights
from featledger.jobs import control
from featledger.jobs.pull_request import lifecycle
from featledger.model.errors import Refused
from featledger.model.jobs import JobState, Right
from featledger.notes.backlog.reader import read_backlog
from featledger.store.jobs import wake_file
from featledger_web.access import WEBHOOK
from featledger_web.pages import question_id
from hub import Hub
from scripted import Night, item, wait_for
from serving import serving, shows
from support import Repo, feature

pytestmark = pytest.mark.slow

ASKING = """
if [ $TRY = 1 ]; then
  echo '- [ ] Which mail server?' >> BACKLOG.md; featledger block $ID --reason Asked
else hang; fi
"""


def test_a_parked_job_is_answered_and_steered(repo):
    repo.write("BACKLOG.md", "")
    repo.begin(item("A"))
    night = Night(repo)
    with serving(repo) as client, client.page() as page, night.running(ASKING, worktree=None) as job:
        night.wait_until(JobState.PARKED)
        assert shows(page, "Which mail server?")
        assert client.post("/p/1/job/1/note", text="Keep it\r\nsmall").status == 200
        assert client.post("/p/1/job/1/note", text=" ").status == 400
        assert client.post("/p/1/job/1/verify").status == 404
        assert client.post(f"/p/1/job/{10**30}/stop").status == 400
        client.post("/p/1/job/1/pause")
        night.wait_until(JobState.PAUSED)
        client.post("/p/1/job/1/resume")
        night.wait_until(JobState.PARKED)
        question = question_id(read_backlog(repo.root / "BACKLOG.md").entries[0])
        assert client.post("/p/1/answer", question=question, text="Postfix").status == 200
        wait_for(lambda: night.pids)
        assert "Postfix" in night.prompts[1] and "Keep it" in night.prompts[1]
        client.post("/p/1/job/1/stop")
        assert job.result(60).state is JobState.STOPPED


def test_a_start_needs_accepted_and_unchanged_settings_and_earlier_consent(repo):
    night = Night(repo)
    config = f"[run]\nagent = {json.dumps(night.agent('hang'))}\n"
    repo.write(".featledger.toml", config)
    project = repo.begin(item("A"))
    repo.snapshot()

    def refusal():
        reply = client.post("/p/1/start", description="Go")
        assert reply.status == 409
        return reply.json["message"]

    with serving(repo, may_start=True) as client:
        assert "your yes in the terminal" in refusal()
        allow_rights(project, Right)
        repo.write(".featledger.toml", "[run]\nagent = 'touch ran'\n")
        assert "waits for review" in refusal()
        repo.write(".featledger.toml", config + "workers = 9\n")
        assert "has changed" in refusal()
        assert control.jobs_of(project) == ()
        repo.write(".featledger.toml", config)
        try:
            assert client.post("/p/1/start", description="Go", agent="touch ran").status == 200
            wait_for(lambda: night.pids)
            assert (night.job.setup.description, night.calls) == ("Go", ["code A"])
            assert "Job 1 is running" in refusal()
        finally:
            with suppress(Refused):
                control.wait_for_end(project, control.stop(project, control.open_number(project)).number)


@pytest.mark.parametrize("runner", ["verify", "worker"])
def test_a_check_of_another_process_streams_masked(repo, tmp_path, runner):
    def until(name):
        return f"until [ -e {tmp_path}/{name} ]; do sleep 0.1; done"

    lines = ["grep -q built A.txt || exit 1", "echo first-$((1+1)) API_KEY=hunter2hunter2", until("more")]
    repo.write("check.sh", "\n".join([*lines, "echo second-$((1+1))", until("end")]))
    repo.begin(feature("A", command="sh check.sh"))
    if runner == "verify":
        repo.write("A.txt", "built")
    words = ["verify", "A"] if runner == "verify" else ["run", "--agent-command", "echo built > A.txt"]
    process = Thread(target=repo.cli, args=words)
    with serving(repo) as client, client.page() as page:
        process.start()
        try:
            assert "hunter2" not in next(html for html in page if "first-2" in html)
            (tmp_path / "more").touch()
            assert shows(page, "second-2")
        finally:
            for name in ("more", "end"):
                (tmp_path / name).touch()
            process.join()


def test_several_projects_are_live_and_read_only_changes_nothing(repo, tmp_path):
    blog, empty = Repo(tmp_path / "blog"), Repo(tmp_path / "empty")
    repo.write("BACKLOG.md", "- [ ] Why?\n")
    repo.begin(feature("A"))
    blog.begin(feature("B"), feature("C"))
    with serving(repo, blog, empty, read_only=True) as client, client.page("/p/2") as page:
        assert all(word in client.get("/").body for word in (b"shop", b"blog", b"No ledger"))
        assert [client.get(path).json["total"] for path in ("/api/status", "/p/2/api/status")] == [1, 2]
        assert [client.get(f"/p/{number}").status for number in (3, 4)] == [200, 404]
        blog.edit("B", description="A reader comments")
        assert shows(page, "A reader comments")
        question = question_id(read_backlog(repo.root / "BACKLOG.md").entries[0])
        assert "read-only" in client.post("/p/1/answer", question=question, text="So").json["message"]
    assert repo.git("status", "--porcelain") == ""


def test_only_a_signed_webhook_wakes_a_parked_job(repo, tmp_path, monkeypatch):
    def call(secret, body=b"{}"):
        signature = "sha256=" + hmac.new(secret, b"{}", "sha256").hexdigest()
        return client.call("POST", WEBHOOK, body, Authorization=None, X_Hub_Signature_256=signature).status

    def review():
        hub.set(mergeable="CONFLICTING")
        assert call(b"") == 401  # there is no secret yet
        preferences_path().parent.mkdir(parents=True)
        preferences_path().write_text("webhook_secret = 'sesame'")
        assert [call(b"wrong"), call(b"sesame", b"[]"), client.call("POST", WEBHOOK).status] == [401] * 3
        assert not wake_file(hub.project.store, 1).exists()
        assert call(b"sesame") == 204

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    hub = Hub(repo, tmp_path, monkeypatch)
    monkeypatch.setattr(lifecycle, "POLL_SECONDS", 10**6)
    hub.start()
    with serving(repo) as client:
        hub.drive(("needs approval", review), ("conflict", None))


def test_a_question_that_stays_on_a_jobs_branch_is_answered(repo):
    repo.write("BACKLOG.md", "")
    repo.begin(item("A"))
    night, script = Night(repo), ASKING.replace("hang", "build")
    with serving(repo) as client, night.running(script, worktree=True) as ending:
        job = night.wait_until(JobState.PARKED)
        question = question_id(read_backlog(Path(job.root, "BACKLOG.md")).entries[0])
        assert client.post("/p/1/answer", question="another", text="Exim").status == 409
        wait_for(lambda: question in client.get("/").body.decode(), 20)
        assert client.post("/p/1/answer", question=question, text="Postfix").status == 200
        assert ending.result().passed == 1
    assert "Postfix" in night.prompts[-1] and (repo.root / "BACKLOG.md").read_text() == ""
