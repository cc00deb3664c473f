import os

import pytest

from featledger.model.errors import FeatledgerError
from featledger.testsuites.playwright_setup import playwright_setup, set_up_playwright

ITEM = {"id": "F1", "description": "A user can save a note"}


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Puts a script on PATH. A browser is named, so that none is downloaded."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setenv("CHROMIUM_PATH", "/opt/browser")

    def add(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return add


def test_a_project_with_no_package_gets_what_was_described_once(repo, programs):
    programs("npm", "test -f package.json && mkdir -p node_modules/@playwright/test")
    repo.write(".gitignore", "/node_modules/\r\n*.db")
    project = repo.begin(ITEM)
    assert playwright_setup(project).description.splitlines() == [
        "Write playwright.config.mjs",
        "Write package.json",
        "Add test-results, playwright-report to .gitignore",
        "Run `npm install --save-dev --no-audit --no-fund @playwright/test`",
    ]
    assert not repo.git("status", "--short")
    set_up_playwright(project)
    ignored = (repo.root / ".gitignore").read_bytes()
    assert ignored == b"/node_modules/\r\n*.db\ntest-results\nplaywright-report\n"
    assert "/opt/browser" not in (repo.root / "playwright.config.mjs").read_text()
    assert not playwright_setup(project)


def test_the_projects_own_config_and_version_are_kept(repo, programs):
    repo.write("web/playwright.config.ts", "export default {};")
    repo.write("web/package.json", '{"devDependencies": {"@playwright/test": "1.50.0"}}')
    repo.write("pnpm-lock.yaml", "")
    setup = playwright_setup(repo.begin(ITEM))
    assert (setup.folder, setup.commands) == (repo.root / "web", ("pnpm install",))
    assert list(setup.additions) == [".gitignore"]


def test_a_browser_is_downloaded_only_where_none_is_installed(repo, monkeypatch):
    project = repo.begin(ITEM)
    monkeypatch.delenv("CHROMIUM_PATH", raising=False)
    monkeypatch.setattr("featledger.testsuites.playwright_setup._BROWSERS", ("no-such-browser",))
    assert playwright_setup(project).commands[-1] == "npx playwright install chromium"
    monkeypatch.setattr("featledger.testsuites.playwright_setup._BROWSERS", ("sh",))
    assert len(playwright_setup(project).commands) == 1


def test_a_failed_install_says_why_and_is_still_to_do(repo, programs):
    programs("npm", "echo 'Error: no network'; exit 1")
    project = repo.begin(ITEM)
    with pytest.raises(FeatledgerError, match="no network"):
        set_up_playwright(project)
    assert list(playwright_setup(project).additions) == ["playwright.config.mjs"]
