import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from clients import shop
from clients.launchers import CLIENTS, TIMEOUT
from clients.mock_model import MockModel
from clients.recordings import Recorder
from support import Repo


@pytest.fixture(scope="session")
def install():
    if "FEATLEDGER_CLIENTS" not in os.environ:
        pytest.exit("FEATLEDGER_CLIENTS names no install of the clients. Run: make clients", 2)
    return Path(os.environ["FEATLEDGER_CLIENTS"])


@pytest.fixture
def folder():
    """Codex's sandbox hides /dev/shm, where tmp_path may be, and may not start with a home in /tmp."""
    with tempfile.TemporaryDirectory(prefix="featledger-clients-", dir="/var/tmp") as name:
        yield Path(name).resolve()


@pytest.fixture
def model():
    with MockModel() as model:
        yield model


@pytest.fixture(params=CLIENTS)
def client(request, install, folder, model):
    return CLIENTS[request.param](install, folder / "home", model.url)


@pytest.fixture
def repo(folder, client):
    repo = Repo(folder / "shop")
    shop.furnish(repo)
    init = [Path(sys.executable).with_name("featledger"), "init", "--agent", client.name, "--yes"]
    subprocess.run(init, cwd=repo.root, env=client.environment, check=True)
    return repo


@pytest.fixture
def featledger(client, repo):
    def featledger(*words, code=0):
        command = [Path(sys.executable).with_name("featledger"), *words]
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command, cwd=repo.root, env=client.environment, timeout=TIMEOUT, **streams)
        assert done.returncode == code, done.stdout + done.stderr

    client.put(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
    return featledger


@pytest.fixture
def play(client, model, repo):
    """Run the client through a script, and return what it told the model in answer to each part."""
    recorder = Recorder(client)

    def play(*parts, options=(), story=None):
        ends = []
        for part in parts:
            model.script += [part] if isinstance(part, str) else part
            ends.append(len(model.script))
        done = client.run(repo.root, *options)
        assert done.returncode == 0, done.stdout + done.stderr
        if story and os.environ.get("FEATLEDGER_RECORD"):
            recorder.save(story, repo.root)
        return [model.told(end) for end in ends if end < len(model.requests)]

    return play
