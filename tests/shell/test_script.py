"""What a command runs."""

import subprocess
import sys

import pytest

from featledger.shell.launchers import programs
from featledger.shell.script import Command, Group, commands, parse, parse_plain


def simple(text):
    return Command(tuple(text.split()))


def test_operators_bind_as_in_bash():
    pipeline = Group("|", (simple("b x")._replace(redirected=True), simple("c")))
    assert parse("a && ! b > f x | c") == Group("&&", (simple("a"), Group("!", (pipeline,))))


def test_a_cd_reaches_the_commands_after_it_in_its_own_shell():
    found = commands(parse("cd web; (cd e2e && a); b"))
    assert [each.folder for each in found if each.words[0] != "cd"] == ["web/e2e", "web"]


@pytest.mark.parametrize("text", ["cd web && A='b c' jest -t \"^it's$\" a[1]", "pytest a.py::t -k '' x=1"])
def test_a_plain_command_reads_as_the_parser_reads_it(text):
    assert parse_plain(f"{text} # remark") is None
    assert parse_plain(text) == parse(f"{text} # remark")


@pytest.mark.parametrize(
    "text",
    [
        "env -u A B=c timeout 5 .venv/bin/python3.12 -m tool2 x",
        "uv run --with y tool2 x",
        "npx --yes tool2 x",
        "sh -c 'eval \"tool2 x\"'",
        "until false; do echo `tool2 x`; done",
    ],
)
def test_the_program_is_found_behind_its_launchers(text):
    assert ("tool2", "x") in [each.words for each in programs(parse(text))]


def test_judging_a_plain_run_loads_no_parser():
    script = """
import pathlib, sys
from featledger.process.command import Outcome
from featledger.testsuites.verdict import judge
outcome = Outcome(0, None, 1, "1 passed in 1s")
assert judge("cd a && pytest -k 'b c'", outcome, pathlib.Path()).verdict == "pass"
assert "ast_grep_py" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
