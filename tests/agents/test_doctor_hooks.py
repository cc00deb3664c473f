"""The doctor on what `init` really writes, and on each way in which that stops working."""

import json
import os

import pytest

from featledger.agents.doctor.checks import examine
from featledger.store.activity import add_activity

SETTINGS = ".claude/settings.json"
OFF = '{"disableAllHooks": true}'


@pytest.fixture
def program(tmp_path, monkeypatch):
    path = tmp_path / "bin/featledger"
    path.parent.mkdir()
    path.write_text('#!/bin/sh\ntouch "$0.ran"\n')
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    return path


@pytest.fixture
def shop(repo, cli, program):
    assert cli("init", "--agent", "claude", "--agent", "codex", "--agent", "pi", "--yes").code == 0
    return repo


def said(repo, grade="red"):
    checks = [check for part in examine(repo.root).parts for check in part.checks if check.grade == grade]
    return "\n".join(f"{check.reason} {check.advice}" for check in checks)


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_what_init_writes_passes_and_nothing_is_written_or_run(shop, cli, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    done = cli("doctor", "--json")
    assert (done.code, files()) == (0, before)
    advised = [check["name"] for part in done.json["parts"] for check in part["checks"] if check["advice"]]
    assert advised == ["fired"] * 3


def test_hooks_that_were_never_installed_are_only_advice(repo, program):
    repo.write(SETTINGS, OFF)
    repo.write("AGENTS.md", "Run `make`.\n")
    repo.write("CLAUDE.md", "Be brief.\n")
    assert said(repo) == ""
    assert all(each in said(repo, "advice") for each in ("init --agent claude", "hides", "No pre-commit"))


def test_a_missing_event_and_broken_settings(shop):
    settings = json.loads((shop.root / SETTINGS).read_text())
    del settings["hooks"]["Stop"]
    shop.write(SETTINGS, json.dumps(settings))
    shop.write(".codex/hooks.json", "{")
    assert "for Stop." in said(shop) and ".codex/hooks.json" in said(shop)


def test_a_program_that_cannot_start(shop, program, monkeypatch):
    rewrite(shop.root / SETTINGS, "featledger hook", "cd . && A=1 $CLAUDE_PROJECT_DIR/bin/featledger hook")
    assert said(shop).count("bin/featledger does not exist") == 1
    shop.write("bin/featledger", "#!/gone/python\n")
    assert "is not executable" in said(shop)
    (shop.root / "bin/featledger").chmod(0o755)
    assert "needs /gone/python" in said(shop)
    rewrite(shop.root / ".codex/hooks.json", "featledger hook", "no-such-runner featledger hook")
    assert "no-such-runner is not on the PATH" in said(shop)


def test_the_nearest_setting_decides_whether_hooks_are_off(shop, tmp_path):
    (tmp_path / "settings.json").write_text(OFF)
    assert f"disableAllHooks is set in {tmp_path}/settings.json" in said(shop)
    shop.write(".claude/settings.local.json", OFF.replace("true", "false"))
    assert said(shop) == ""
    shop.write(".claude/settings.local.json", OFF)
    assert "set in .claude/settings.local.json" in said(shop)


def test_only_an_import_lets_claude_code_see_agents_md(shop):
    shop.write("CLAUDE.md", "See [the rules](AGENTS.md), and `@AGENTS.md`.\n")
    assert "CLAUDE.md hides AGENTS.md" in said(shop)
    shop.write("CLAUDE.md", "@docs/more.md\n")
    shop.write("docs/more.md", "@../CLAUDE.md\n@../AGENTS.md\n")
    assert said(shop) == ""


def test_a_pre_commit_hook_that_git_does_not_run(shop):
    (shop.root / ".git/hooks/pre-commit").chmod(0o644)
    assert "chmod +x .git/hooks/pre-commit" in said(shop)
    shop.git("config", "core.hooksPath", "hooks")
    assert "core.hooksPath sends git to hooks" in said(shop)


def test_huskys_file_need_not_be_executable(repo, cli, program):
    for name in ("h", "pre-commit"):
        repo.write(f".husky/_/{name}", "#!/bin/sh\n")
        (repo.root / ".husky/_" / name).chmod(0o755)
    repo.write(".husky/pre-commit", "npm test\n")
    repo.git("config", "core.hooksPath", ".husky/_")
    assert cli("init", "--yes").code == 0
    assert said(repo) == "" and ".husky/pre-commit calls us" in said(repo, "good")


def test_a_hook_that_fired_settles_the_question_of_trust(shop):
    assert "/hooks" in said(shop, "advice") and "--approve" in said(shop, "advice")
    add_activity(shop.open().activity_log, "codex", "briefed", "")
    add_activity(shop.open().activity_log, "pi", "fault", "KeyError")
    assert "/hooks" not in said(shop, "advice") and "KeyError" in said(shop, "advice")
    assert said(shop, "good").count("last fired") == 1


def test_init_mends_a_moved_program_in_the_server_and_in_an_edited_extension(shop, cli):
    extension = shop.root / ".pi/extensions/featledger.ts"
    rewrite(extension, '["featledger"];', '["/moved/featledger"]; // ours')
    rewrite(shop.root / ".mcp.json", '"command": "featledger"', '"command": "/gone/featledger"')
    assert "/moved/featledger does not exist" in said(shop) and ".mcp.json names /gone/" in said(shop)
    assert cli("init", "--yes").code == 0
    assert said(shop) == "" and "// ours" in extension.read_text()


def test_the_advice_for_an_extension_that_lost_a_hook_works(shop, cli):
    extension = shop.root / ".pi/extensions/featledger.ts"
    rewrite(extension, '"tool_call"', '"other"')
    assert "Delete .pi/extensions/featledger.ts" in said(shop)
    extension.unlink()
    assert (cli("init", "--agent", "pi", "--yes").code, said(shop)) == (0, "")
