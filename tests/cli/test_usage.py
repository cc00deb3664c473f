import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from featledger import __version__
from featledger.jobs import control
from featledger.model.errors import LedgerNotFound
from featledger_cli.parser import parse, parser_for
from featledger_cli.render import console
from featledger_cli.verbs import USUAL, VERBS
from support import feature


def shown(capsys, words):
    with pytest.raises(SystemExit) as ending:
        parse(words.split())
    assert not ending.value.code
    return capsys.readouterr().out


@pytest.mark.parametrize("words", ["--version", "-V", "version"])
def test_version(capsys, words):
    assert shown(capsys, words) == f"featledger {__version__}\n"


def test_help_leads_with_the_usual_verbs_and_fits_a_screen(repo, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    page = repo.cli("--help").stdout
    assert page == shown(capsys, "help") == shown(capsys, "-h")
    assert len(page.splitlines()) < 24 and max(map(len, page.splitlines())) <= 80
    assert re.findall(r"(?m)^  (\w+)  +[A-Z]", page) == list(USUAL)
    assert set(VERBS) <= set(re.findall(r"\w+", page))
    assert re.findall(r"(?m)^  (\w+)  +[A-Z]", shown(capsys, "help all")) == list(VERBS)


def test_help_on_a_verb_or_an_action_says_what_it_does_and_its_defaults(capsys):
    assert shown(capsys, "help run") == shown(capsys, "run F1 -h")
    assert "before it is blocked (default: 3)" in " ".join(shown(capsys, "help run").split())
    pause = shown(capsys, "job pause --help")
    assert pause == shown(capsys, "help job pause")
    assert pause.startswith("usage: featledger job pause [N]") and "stop" not in pause
    assert "Let the turn in hand finish" in pause and "\n  stop " in shown(capsys, "help job")


@pytest.mark.parametrize("verb", VERBS.values(), ids=list(VERBS))
def test_y_is_short_for_yes(verb):
    flags = parser_for(verb)._option_string_actions
    assert flags.get("-y") is flags.get("--yes")


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("--state passing", "AB"),
        ("--status Claimed,not-started", "BC"),
        ("--state blocked --state verified", "AD"),
        ("--state passing --proof proven", "A"),
        ("--category SHOP --proof none", "C"),
        ("THING --category shop passing", "B"),
        ("unicorn", ""),
    ],
)
def test_list_filters(repo, cli, words, ids):
    done, claim = feature("A", command="test -d .git"), feature("B", "passing", category="shop")
    repo.begin(done, claim, feature("C", category="shop"), feature("D", "blocked"))
    cli("verify", "A")
    assert "".join(item["id"] for item in cli("list", "--json", *words.split()).json) == ids


@pytest.mark.parametrize("words", ["status", "run", "audit", "list --ledger nope.json", "doctor"])
def test_a_missing_ledger_always_gets_the_same_hint(repo, cli, words):
    repo.commit()
    done = cli(*words.split())
    assert LedgerNotFound.hint in " ".join((done.out + done.err).split())


def test_a_narrow_terminal_keeps_what_is_copied_on_one_line(monkeypatch):
    narrow = Console(file=io.StringIO(), force_terminal=True, width=30, color_system=None)
    monkeypatch.setattr(console, "console", narrow)
    command = "git worktree remove /a/long/way/down && git branch -d job-1"
    prose = console.literal("Take the work in with `git merge featledger/job-1` when you like.")
    prose.append(f"\n$ {command}")
    console.print_pairs([(console.literal("A"), console.copyable(command)), (console.literal("B"), prose)])
    assert narrow.file.getvalue().splitlines() == [
        f"A  {command}",
        "B  Take the work in with",
        "   `git merge featledger/job-1`",
        "   when you like.",
        f"   $ {command}",
    ]


@pytest.mark.parametrize(("items", "hint"), [([], "featledger plan"), (["A"], "featledger prove")])
def test_a_job_with_nothing_to_do_is_not_started(repo, cli, items, hint):
    repo.begin(*(feature(id, "passing") for id in items))
    asked = cli("run", "--agent-command", "false", typed="")
    assert (asked.code, asked.out, asked.err.count("\n")) == (0, "", 1) and hint in asked.err
    job = cli("run", "--agent-command", "false", "--json").json
    assert (job["number"], job["state"], job["work"]) == (None, "finished", [])
    assert cli("job", "list", "--json").json == []


def test_a_claim_whose_command_may_fail_is_work_for_a_job(repo):
    project = repo.begin(feature("A", "passing", "test -f built"))
    assert control.startable(project, control.setup_for(project, agent="false"))


@pytest.mark.parametrize("verb", VERBS.values(), ids=list(VERBS))
def test_a_verbs_help_has_examples_that_parse(verb, capsys):
    with pytest.raises(SystemExit):
        parse([verb.name, "--help"])
    assert "\n  ".join(verb.example_lines) in capsys.readouterr().out
    for example in verb.examples:
        words = shlex.split(re.split("[<>]", example)[0])
        assert parse(words).run.__module__.endswith(verb.name)


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("verfy A --all", "featledger verify"),
        ("zzz", "featledger --help"),
        ("start", "ID"),
        ("block A", "--reason"),
        ("status --loud", "--loud"),
        ("status --jsno", "Did you mean `--json`?"),
        ("bind --sugest", "Did you mean `--suggest`?"),
        ("list --cat=shop", "Did you mean `--category`?"),
        ("--status", "Did you mean `featledger status`?"),
        ("help prov", "Did you mean `featledger prove`?"),
        ("list --state finished", "Choose from not_started"),
        ("verify", "--all"),
        ("verify A --all", "--all"),
        ("verify A --timeout 0", "above 0"),
        ("verify A --timeout nan", "above 0"),
        ("verify A --timeout soon", "above 0"),
        ("feature_list.json", "--ledger"),
        ("demo --ledger feature_list.json", "its own ledger"),
        ("", "status"),
    ],
)
def test_bad_usage_exits_4_and_says_what_to_do(repo, cli, words, hint):
    repo.write_ledger(feature("A"))
    plain, scripted = cli(*words.split()), cli(*words.split(), "--json")
    assert (plain.code, plain.out, scripted.code) == (4, "", 4)
    assert hint in plain.err
    assert scripted.json["error"]["code"] == "usage"
    assert hint in scripted.json["error"]["message"]


@pytest.mark.parametrize(
    "words", ["--json --ledger list status", "status --ledger list --json", "--ledger=list status --json"]
)
def test_shared_options_go_before_or_after_the_verb(repo, cli, words):
    repo.write_ledger(feature("A"), feature("B")).rename(repo.root / "list")
    assert cli(*words.split()).json["total"] == 2


def test_a_verb_wins_over_a_folder(repo, cli):
    repo.write_ledger(feature("A"))
    (repo.root / "status").mkdir()
    assert cli("status").code == 0
    assert "needs a terminal" in cli("./status").err


def test_a_bug_gives_one_line_and_a_crash_log(repo, cli, monkeypatch):
    repo.write_ledger(feature("A"))
    monkeypatch.setattr("featledger.views.shapes.status", lambda snapshot: 1 / 0)
    done = cli("status", "--json")
    assert (done.code, done.json["error"]["code"], done.err.count("\n")) == (70, "internal", 1)
    assert "Traceback" in Path(done.err.partition("attach ")[2].strip()).read_text()


def test_ctrl_c_is_quiet(repo, cli, monkeypatch):
    def interrupt(snapshot):
        raise KeyboardInterrupt

    repo.write_ledger(feature("A"))
    monkeypatch.setattr("featledger.views.shapes.status", interrupt)
    assert cli("status", "--json")[::2] == (130, "featledger: Interrupted.\n")


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_quiet(repo, flags):
    repo.write_ledger(feature("A"))
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "featledger_cli", "list", *flags]
    done = subprocess.run(command, cwd=repo.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("words", "code", "hint"),
    [
        ("deprecate A <&-", 3, "--yes"),
        ("list 1<feature_list.json", 4, "Bad file descriptor"),
        ("list --json 1<feature_list.json", 4, "Bad file descriptor"),
    ],
)
def test_an_unusable_stream_is_not_a_crash(repo, words, code, hint):
    repo.write_ledger(feature("A"))
    command = f"{shlex.quote(sys.executable)} -m featledger_cli {words}"
    done = subprocess.run(command, shell=True, cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == code
    assert hint in done.stderr
    assert "Traceback" not in done.stderr
