import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from featledger.agents.setup.agents import AGENTS
from featledger.agents.setup.apply import apply_plan
from featledger.agents.setup.entries import installed
from featledger.agents.setup.plan import plan_install, project_to_set_up
from featledger.agents.setup.proposal import propose
from featledger.model.errors import WriteError
from featledger_cli.main import main
from support import Done, Repo, feature

EVERY_AGENT = [word for name in AGENTS for word in ("--agent", name)]
CLAUDE = ".claude/settings.json"
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}
SETTINGS = {"hooks": {"PreToolUse": [THEIRS]}, "statusLine": {"type": "command", "command": "date"}}
OWN_FILES = {
    CLAUDE: "\ufeff" + json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n"),
    ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
    ".codex/config.toml": '# Mine\r\nmodel = "o"\r\n\r\n[mcp_servers.db]\r\ncommand = "db"\r\n',
    ".pi/settings.json": "{}",
    "AGENTS.md": "\ufeff# Shop\r\n\r\nBe kind.\r\n",
    "CLAUDE.md": "# Claude\n",
    "init.sh": "npm ci\n",
}


@pytest.fixture
def init(repo, monkeypatch, capsys, tmp_path):
    """Runs init in this process, with featledger on PATH."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/featledger").symlink_to(Path(sys.executable).with_name("featledger"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")

    def run(*args, cwd=repo.root):
        monkeypatch.chdir(cwd)
        return Done(main(["init", *map(str, args)]), *capsys.readouterr())

    return run


def files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def without_notes(found):
    return {k: v for k, v in found.items() if k not in ("feature_list.json", "BACKLOG.md", "progress.md")}


def write(repo, named):
    for name, text in named.items():
        repo.write(name, text)


def test_an_empty_folder_outside_git_becomes_a_project(init, tmp_path):
    folder = Repo(tmp_path / "plain", init=False)
    done = init("--yes", cwd=folder.root)
    assert "+++ b/AGENTS.md" in done.out and "No agent's files" in done.out
    created = {".featledger.toml", "AGENTS.md", "init.sh", "scripts/verify.sh"}
    assert set(without_notes(files(folder.root))) == created
    assert 20 <= len((folder.root / "AGENTS.md").read_text().splitlines()) <= 28
    assert not folder.snapshot().entries
    assert init("--yes", "--json", cwd=folder.root / "scripts").json["changes"] == []


def test_nothing_is_written_without_a_yes(init, repo):
    assert [init(*flags).code for flags in ([], ["--dry-run", "--yes", "--read-only"])] == [3, 0]
    assert files(repo.root) == {} and not (repo.root / ".git/featledger").exists()


def test_from_a_subfolder_it_uses_the_files_that_are_there(init, repo):
    write(repo, {"docs/prd.json": json.dumps([feature("A")]), "claude-progress.txt": "", "backlog.md": ""})
    init("--yes", cwd=repo.write("src/app.py", "").parent)
    assert without_notes(files(repo.root)) == files(repo.root)
    rules = (repo.root / "AGENTS.md").read_text()
    assert "`docs/prd.json`" in rules and "`claude-progress.txt`" in rules and "`backlog.md`" in rules


@pytest.mark.parametrize("is_clone", [False, True])
def test_merging_keeps_what_is_there_and_uninstall_gives_it_back(init, repo, is_clone):
    write(repo, OWN_FILES)
    before = files(repo.root)
    assert init("--yes", "--json").json["agents"] == list(AGENTS)
    found = [installed(repo.root, agent) for agent in AGENTS.values()]
    assert [(each.missing, bool(each.server)) for each in found] == [((), True)] * 3
    assert found[0].hooks["Stop"] == "featledger hook claude"
    after = files(repo.root)
    settings = json.loads(after[CLAUDE])
    assert settings["hooks"]["PreToolUse"][0] == THEIRS and settings["statusLine"] == SETTINGS["statusLine"]
    for name in (CLAUDE, "AGENTS.md", ".codex/config.toml"):
        assert after[name][:12] == before[name][:12] and b"\n" not in after[name].replace(b"\r\n", b"")
    assert list(tomllib.loads(after[".codex/config.toml"].decode())["mcp_servers"]) == ["db", "featledger"]
    assert b"\n@AGENTS.md\n" in after["CLAUDE.md"]
    assert init("--yes", "--json").json["changes"] == []

    if is_clone:
        shutil.rmtree(repo.root / ".git/featledger")
        (repo.root / ".git/featledger.created").unlink()
    assert init("--uninstall", "--yes").code == 0
    assert without_notes(files(repo.root)) == before and len(files(repo.root)) == len(before) + 3
    assert not (repo.root / "scripts").exists() and not repo.snapshot().reviews


@pytest.mark.parametrize("text", ["", "{}", '{ "hooks": { "Stop": [] } }'])
def test_uninstall_gives_back_even_what_was_empty(init, repo, text):
    write(repo, {CLAUDE: text, "AGENTS.md": "No line end"})
    before = files(repo.root)
    init("--yes")
    assert installed(repo.root, AGENTS["claude"])[1:] == ((), "featledger")
    assert "featledger status --line" in (repo.root / CLAUDE).read_text()
    init("--uninstall", "--yes")
    assert without_notes(files(repo.root)) == before


def test_edits_survive_a_second_run_and_uninstall(init, repo):
    init("--yes", "--agent", "claude")
    edits = {"AGENTS.md": ("one active", "an active"), "init.sh": ("true", "make"), CLAUDE: ("120", "300")}
    for name, (old, new) in edits.items():
        repo.write(name, (repo.root / name).read_text().replace(old, new))
    edited = files(repo.root)
    assert init("--yes", "--json").json["changes"] == []
    assert len(init("--uninstall", "--yes", "--json").json["notes"]) == 3
    left = without_notes(files(repo.root))
    assert list(json.loads(left.pop(CLAUDE))["hooks"]) == ["PostToolUse"]
    assert left == {name: edited[name] for name in ("AGENTS.md", "init.sh")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CLAUDE, '{"hooks": '),
        (CLAUDE, '{"hooks": []}'),
        (".mcp.json", "[]"),
        (".codex/config.toml", "model ="),
        (".codex/config.toml", "mcp_servers = {}"),
        ("AGENTS.md", "<!-- featledger:begin -->\n"),
        ("AGENTS.md", "# Shop".encode("utf-16")),
    ],
)
def test_a_file_that_cannot_be_merged_stops_everything(init, repo, name, text):
    repo.write(name, text)
    done = init("--yes", *EVERY_AGENT)
    assert (done.code, list(files(repo.root))) == (4, [name]) and name in done.err


def test_a_file_changed_after_the_diff_undoes_the_rest(repo):
    plan = plan_install(project_to_set_up(repo.root), ["claude"])
    repo.write(".mcp.json", "{}")
    with pytest.raises(WriteError, match="changed after it was shown"):
        apply_plan(plan)
    assert sorted(os.listdir(repo.root)) == [".git", ".mcp.json"]


@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_instructions_get_the_rules_once_and_no_import(init, repo, link, real):
    repo.write(real, "# Shop\n")
    (repo.root / link).symlink_to(real)
    init("--yes")
    text = (repo.root / real).read_text()
    assert (repo.root / link).is_symlink() and text.count(":begin") == 1 and "@AGENTS" not in text


def test_a_link_out_of_the_project_is_not_followed(init, repo, tmp_path):
    (repo.root / "AGENTS.md").symlink_to(tmp_path / "shared.md")
    assert "leads out" in init("--yes").out and not (tmp_path / "shared.md").exists()


def test_off_path_it_names_itself_and_mends_a_path_that_is_gone(init, repo, monkeypatch, tmp_path):
    (tmp_path / "bin/featledger").unlink()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    program = str(Path(sys.executable).with_name("featledger"))
    assert "not on PATH" in init("--yes", *EVERY_AGENT).out
    for agent in AGENTS.values():
        assert set(installed(repo.root, agent).hooks.values()) == {f"{program} hook {agent.name}"}
    before = files(repo.root)
    for name in (CLAUDE, ".mcp.json"):
        repo.write(name, before[name].replace(program.encode(), b"/gone/featledger"))
    init("--yes")
    assert files(repo.root) == before


@pytest.mark.parametrize("by_agent", [False, True])
def test_only_a_persons_yes_accepts_the_config_or_uninstalls(init, repo, monkeypatch, by_agent):
    repo.write("Makefile", "lint:\n\ttest -d .git\n")
    repo.begin(feature("A"))
    repo.snapshot()
    if by_agent:
        monkeypatch.setenv("CLAUDECODE", "1")
    assert init("--yes").code == 0
    assert [review.kind for review in repo.snapshot().reviews] == ["config_changed"] * by_agent
    assert init("--uninstall", "--yes").code == (3 if by_agent else 0)


@pytest.mark.slow
def test_the_scripts_exit_as_their_users_expect(init, repo):
    repo.begin(feature("A", command="test -f app.py"), feature("B", command="test -d no"), feature("C"))
    init("--yes")
    repo.write("app.py", "")
    calls = [["scripts/verify.sh", id] for id in "ABCD"]
    assert [subprocess.run(call, capture_output=True).returncode for call in calls] == [0, 1, 2, 2]


def test_the_smoke_test_fails_with_the_check(init, repo):
    repo.write(".featledger.toml", 'check = "test -f ok && test -d .git"')
    init("--yes")
    assert subprocess.run("./init.sh", capture_output=True).returncode == 1
    repo.write("ok", "")
    assert subprocess.run("./init.sh", capture_output=True).returncode == 0


def test_a_template_replaces_our_text_and_stays(init, repo, tmp_path):
    team = Repo(tmp_path / "team", init=False)
    write(team, {"rules.md": "Mind {{ledger}} and ${{other}}.", "init.sh": "echo {{project}}\r\n"})
    init("--yes")
    init("--yes", "--template", team.root)
    assert init("--yes", "--json").json["changes"] == []
    found = files(repo.root)
    assert b"Mind feature_list.json and ${{other}}." in found["AGENTS.md"]
    assert b"Hard rules" not in found["AGENTS.md"] and found["init.sh"] == b"echo shop\n"
    team.write(".featledger.toml", "chek = 1")
    assert [init("--yes", "--template", path).code for path in (team.root, "none", ".git")] == [4] * 3
    init("--uninstall", "--yes")
    assert without_notes(files(repo.root)) == {}


def package(**scripts):
    return json.dumps({"scripts": scripts})


NEEDS_ESLINT = '{"scripts": {"lint": "eslint ."}, "devDependencies": {"eslint": "9"}}'


@pytest.mark.parametrize(
    ("named", "check"),
    [
        ({"Makefile": "check: lint\nlint:\n\truff\ntypes:\n", "go.mod": ""}, "make lint && make types"),
        ({"Makefile": "lint := 1\ncheck:\n\tpytest\n"}, "make check"),
        (
            {"package.json": package(lint="eslint --fix", build="vite build"), "yarn.lock": ""},
            "yarn run build",
        ),
        (
            {"package.json": package(lint="turbo lint"), "web/package.json": package(lint="biome --write")},
            None,
        ),
        ({"package.json": package(test="jest")}, None),
        ({"package.json": NEEDS_ESLINT}, None),
        ({"package.json": NEEDS_ESLINT, "node_modules/.keep": ""}, "npm run lint"),
        (
            {"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "uv.lock": ""},
            "uv run ruff check . && uv run mypy .",
        ),
        ({"mypy.ini": "[mypy]\nfiles = src\n"}, "mypy"),
        ({"Cargo.toml": "", "go.mod": "", "package.json": "{"}, "cargo check && go vet ./..."),
    ],
)
def test_the_check_is_the_projects_own_quick_one(repo, named, check):
    write(repo, named)
    assert tomllib.loads(propose(project_to_set_up(repo.root)).as_toml()).get("check") == check
