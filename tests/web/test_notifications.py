"""Alarms on their way to a person who is elsewhere."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import closing, suppress
from queue import SimpleQueue

import pytest

from featledger.config.loader import preferences_path, read_config
from featledger.model.alarms import Alarm
from featledger.model.errors import ConfigError
from featledger.snapshot.full import take_full_snapshot
from featledger.store.page_links import link_to
from featledger.watch import alarms
from featledger.watch.notifications import notify
from scripted import wait_for
from serving import Client, serving
from support import feature


@pytest.fixture
def own_config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    preferences_path().parent.mkdir(parents=True)
    return preferences_path()


@pytest.fixture
def ntfy(tmp_path):
    if not (program := shutil.which("ntfy")):
        pytest.skip("ntfy is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (tmp_path / "ntfy.yml").write_text(f"listen-http: {address}\nlog-level: error\n")
    client = Client(f"http://{address}", "")

    def is_up():
        with suppress(OSError):
            return client.get("/v1/health", Authorization=None).status == 200

    with subprocess.Popen([program, "serve", "--config", tmp_path / "ntfy.yml"], env={}) as process:
        try:
            wait_for(is_up)
            yield client
        finally:
            process.kill()


@pytest.mark.slow
def test_a_question_arrives_at_a_real_ntfy_with_a_link_and_no_secret_or_mention(repo, own_config, ntfy):
    def messages():
        return list(map(json.loads, ntfy.get("/shop/json?poll=1", Authorization=None).body.splitlines()))

    own_config.write_text(f"notify_url = 'ntfy://127.0.0.1:{ntfy.port}/shop?mode=private'")
    repo.begin(feature("A"))
    with (
        serving(repo, urls=["https://desk.example"]) as client,
        serving(repo, urls=["desk.example"]) as other,
    ):
        client.get("/"), other.get("/")
        repo.write(
            "BACKLOG.md", f"- [ ] @here <!channel> is {client.token} or API_KEY=hunter2hunter2 right?\n"
        )
        with ntfy.connect() as phone:  # polling would use up ntfy's allowance
            phone.request("GET", "/shop/json?since=all")
            assert any(json.loads(line)["event"] == "message" for line in phone.getresponse())
    (message,) = messages()
    text, link = message["message"].splitlines()
    assert (message["title"], link.partition("://")[2]) == ("shop: question", "desk.example/")
    assert text.replace("\u200b", "").endswith("@here <!channel> is *** or API_KEY=*** right?")
    assert "@here" not in text and "<!" not in text
    assert link_to(repo.root) is None


def test_two_watchers_send_each_alarm_once_and_a_repeat_again(repo, monkeypatch):
    project, sent = repo.begin(feature("A")), SimpleQueue()
    monkeypatch.setattr(alarms, "notify", lambda root, alarm, at: sent.put(alarm.kind))
    calm = take_full_snapshot(project)
    repo.write("BACKLOG.md", "- [ ] Why?\n")
    asking = take_full_snapshot(project)
    one, other = (alarms.Alarms(project, len, pytest.fail) for _ in range(2))
    with closing(one), closing(other):
        for snapshot in (calm, asking, calm, asking):
            for watcher in (one, other):
                watcher.consider(snapshot)
                watcher._notifier.submit(int).result()
    assert sent.qsize() == 2


@pytest.mark.slow
def test_a_failure_is_told_without_the_url(repo, own_config, monkeypatch):
    def problem(url):
        own_config.write_text(f"notify_url = '{url}'")
        said = notify(repo.root, Alarm("stall", "Quiet"), 0)
        assert "sesame" not in said
        return said

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "could not be reached" in problem(f"json://me:sesame@127.0.0.1:{deaf.getsockname()[1]}")
    assert "cannot read" in problem("sesame")
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert "`notify` extra" in problem("sesame")


@pytest.mark.parametrize("name", ["notify_url", "serve_url", "webhook_secret"])
def test_a_project_cannot_set_an_address_or_a_secret(tmp_path, name):
    (tmp_path / ".featledger.toml").write_text(f"{name} = 'x'")
    with pytest.raises(ConfigError, match="your own config"):
        read_config(tmp_path)


@pytest.mark.slow
def test_a_report_holds_no_secret_of_the_persons_own(repo, own_config):
    own_config.write_text("webhook_secret = 'pear-otter-lantern'")
    repo.write("BACKLOG.md", "- [ ] Is pear-otter-lantern right?\n")
    repo.begin(feature("A"))
    assert "Is *** right?" in repo.cli("report").stdout.replace("\\", "")
