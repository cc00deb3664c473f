"""The user's tree is broken in each of these, so a commit is named only if the checkout's code ran."""

import json
import os
import shutil
import sysconfig
import venv
from itertools import product
from pathlib import Path

import pytest

from support import sized

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")

FINDER = """
import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def site(repo):
    """The site-packages of a real environment inside the project."""
    repo.write(".gitignore", ".venv\n__pycache__\n")
    repo.write("check.py", "from shop.cart import OK\nassert OK\n")
    repo.write("src/shop/__init__.py", "")
    venv.create(repo.root / ".venv", symlinks=True)
    return Path(sysconfig.get_path("purelib", "venv", {"base": repo.root / ".venv"}))


@pytest.fixture
def culprit(story, site):
    return story("OK = 1", "OK = 0", "OK = 0 ", name="src/shop/cart.py")[1]


INSTALLS = list(product(["pth", "finder"], [".venv/bin/tool", "PYTHONPATH=. .venv/bin/python check.py"]))


@pytest.mark.sized
@pytest.mark.parametrize(("style", "command"), sized(INSTALLS[1:3], INSTALLS))
@pytest.mark.slow
def test_an_editable_install_is_turned_to_the_checkout(repo, site, culprit, blamed, style, command):
    (site / "finder.py").write_text(FINDER.format(str(repo.root / "src/shop/__init__.py")))
    (site / "shop.pth").write_text(f"{repo.root}/src\n" if style == "pth" else "import finder\n")
    repo.write(".venv/bin/tool", f"#!{repo.root}/.venv/bin/python\nexec(open('check.py').read())\n").chmod(
        0o755
    )
    assert blamed(command).commit == culprit


def test_a_python_that_shuts_us_out_is_noticed(repo, site, story, blamed):
    (site / "shop.pth").write_text(f"{repo.root}/src\n")
    story("OK = 1", "OK = 1 / 0", name="src/shop/cart.py")
    answer = blamed(".venv/bin/python -I check.py")
    assert answer.commit is None and f"runs {repo.root}/src/shop/cart.py" in answer.message


def test_an_installed_copy_is_noticed(repo, site, culprit, blamed):
    shutil.copytree(repo.root / "src/shop", site / "shop")
    (record := site / "shop-1.dist-info").mkdir()
    (record / "direct_url.json").write_text(json.dumps({"url": repo.root.as_uri(), "dir_info": {}}))
    (record / "RECORD").write_text("shop/cart.py,,\n")
    answer = blamed(".venv/bin/python check.py")
    assert answer.commit is None and "site-packages/shop/cart.py" in answer.message


def test_installers_are_kept_from_the_users_environment(repo, story, blamed, tmp_path, monkeypatch):
    uv = repo.write("../tools/uv", f'#!/bin/sh\necho "$1 $UV_NO_SYNC" >> {tmp_path}/calls\nshift; "$@"\n')
    uv.chmod(0o755)
    monkeypatch.setenv("PATH", f"{uv.parent}:{os.environ['PATH']}")
    commits = story("good", "bad")
    assert blamed("uv sync && uv run grep -q good state").commit == commits[1]
    assert set((tmp_path / "calls").read_text().splitlines()) == {"run 1"}


@pytest.mark.parametrize("way", ["{root}", "{link}", "~/shop", "$APP", "$(cat .env)", "tracked-link"])
def test_a_path_to_the_project_leads_to_the_checkout(repo, story, blamed, tmp_path, monkeypatch, way):
    monkeypatch.setenv("APP", str(repo.root))
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to(repo.root)
    (repo.root / "tracked-link").symlink_to(repo.root)
    repo.write(".gitignore", ".env\n")
    repo.write(".env", f"{repo.root}\n")
    commits = story("good", "bad")
    assert (
        blamed(f"cd {way.format(root=repo.root, link=tmp_path / 'link')} && grep -q good state").commit
        == commits[1]
    )


def test_build_output_is_not_borrowed(repo, story, blamed):
    repo.write(".gitignore", "dist\n")
    repo.write("dist/state", "bad")
    commits = story("good", "bad")
    assert "ignored dist" in blamed("grep -q good dist/state").message
    assert blamed("mkdir dist && cp state dist && grep -q good dist/state").commit == commits[1]


@pytest.fixture
def workspace(repo, story):
    repo.write(".gitignore", "node_modules\n")
    repo.write("node_modules/expect/index.js", "module.exports = (ok) => process.exit(ok ? 0 : 1)")
    repo.write("node_modules/loader/index.js", "module.exports = require('@shop/cart')")
    for folder, target in [
        ("node_modules/@shop", "../.."),
        ("packages/app/node_modules/@own", "../../../.."),
    ]:
        (repo.root / folder).mkdir(parents=True)
        (repo.root / folder / "cart").symlink_to(f"{target}/packages/cart")
    repo.write("packages/app/package.json", "{}")
    return story("module.exports = 1", "module.exports = 0", name="packages/cart/index.js")[1]


@needs_node
@pytest.mark.parametrize("package", ["@shop/cart", "@own/cart"])
@pytest.mark.slow
def test_workspace_links_lead_to_the_checkout(workspace, blamed, package):
    assert (
        blamed(f"cd packages/app && node -e \"require('expect')(require('{package}'))\"").commit == workspace
    )


@needs_node
@pytest.mark.parametrize("loader", ["index.js", "index.mjs"])
@pytest.mark.slow
def test_a_library_loads_the_checkouts_workspace(repo, workspace, blamed, loader):
    repo.write("node_modules/loader/index.mjs", "export { default } from '@shop/cart'")
    script = f"import('loader/{loader}').then((cart) => require('expect')(cart.default))"
    assert blamed(f'node -e "{script}"').commit == workspace


@needs_node
def test_a_script_that_loads_the_users_code_is_noticed(repo, workspace, blamed):
    repo.write("node_modules/loader/index.js", f"module.exports = require('{repo.root}/packages/cart')")
    answer = blamed("node -e \"require('expect')(require('loader'))\"")
    assert answer.commit is None and f"{repo.root}/packages/cart/index.js" in answer.message


def test_what_old_code_generates_stays_out_of_the_users_libraries(repo, site, story, blamed):
    repo.write(".gitignore", ".venv\nnode_modules\n")
    generated = [repo.write("node_modules/.client/schema", "mine"), site / "schema"]
    generated[1].write_text("mine")
    generate = "import shutil, site; shutil.copy('state', site.getsitepackages()[0] + '/schema')"
    repo.write(".venv/bin/generate", f"#!{repo.root}/.venv/bin/python\n{generate}\n").chmod(0o755)
    commits = story("good", "bad")
    command = (
        ".venv/bin/generate && cp .venv/lib/*/site-packages/schema node_modules/.client/ "
        "&& grep -q good node_modules/.client/schema"
    )
    assert blamed(command).commit == commits[1]
    assert [path.read_text() for path in generated] == ["mine", "mine"]
