"""Installs featledger as the README says, outside the checkout, and uses it. `make install-check` runs it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from newcomer import ROOT, at_a_terminal, shop

pytestmark = pytest.mark.skipif(not os.environ.get("FEATLEDGER_INSTALL"), reason="needs a package index")
# Taken before the fixtures hide the user's settings, which may name the index.
ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "pipx", "uv"], env=ENVIRONMENT, check=True)
    return folder / "bin"


@pytest.fixture(params=["a wheel with pipx", "a git URL with uv"])
def installed(request, tools, tmp_path, monkeypatch):
    places = dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), "bin")
    places |= dict.fromkeys(("PIPX_HOME", "PIPX_MAN_DIR", "UV_TOOL_DIR"), "installed")
    environment = ENVIRONMENT | {name: str(tmp_path / place) for name, place in places.items()}

    def run(tool, *words):
        subprocess.run([tools / tool, *words], cwd=tmp_path, env=environment, check=True)

    if "wheel" in request.param:
        run("pip", "wheel", "--quiet", "--no-deps", ROOT)
        run("pipx", "install", *tmp_path.glob("*.whl"))
    else:
        run("uv", "tool", "install", "--quiet", "--python", tools / "python", f"git+{ROOT.as_uri()}")
    # This environment lends only the project's test runner.
    (tmp_path / "bin/pytest").symlink_to(Path(sys.executable).with_name("pytest"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "bin"), *os.get_exec_path()]))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    assert Path(shutil.which("featledger")).resolve().is_relative_to((tmp_path / "installed").resolve())


def test_it_proves_opens_the_workbench_and_serves(installed, tmp_path):
    root = shop(tmp_path / "shop")
    proving = subprocess.run(["featledger", "prove", "--yes", "--json"], cwd=root, stdout=subprocess.PIPE)
    assert json.loads(proving.stdout)["taken"] == ["F1", "F2", "F3"]

    code, screen = at_a_terminal("featledger", root, {"A shopper adds": "q"})
    assert code == 0 and "verified" in screen, screen

    with subprocess.Popen(["featledger", "serve", "--port", "0"], cwd=root, stdout=subprocess.PIPE) as server:
        try:
            url = urlsplit(server.stdout.readline().decode().strip())
            headers = {"Authorization": f"Bearer {parse_qs(url.query)['token'][0]}"}
            opener = build_opener(ProxyHandler({}))
            status, page = (
                opener.open(Request(f"http://{url.netloc}{path}", headers=headers), timeout=60).read()
                for path in ("/api/status", "/")
            )
        finally:
            server.terminate()
    assert json.loads(status)["vcr"]["proven"] == 3 and b"<html" in page
