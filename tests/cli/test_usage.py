import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from featledger import __version__
from featledger_cli.parser import parse
from featledger_cli.verbs import VERBS
from support import feature


def test_version(repo):
    assert repo.cli("--version").stdout == f"featledger {__version__}\n"


def test_help_lists_every_verb(repo):
    done = repo.cli("--help")
    assert done.returncode == 0
    assert [name for name in VERBS if f"\n  {name} " not in done.stdout] == []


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
