"""The README's commands, typed in order at a terminal."""

import os
import re
import sys
from pathlib import Path

import pytest

from newcomer import ROOT, at_a_terminal, shop
from support import Repo

# Stands in for the client: it writes F5's test, and on its next turn the code.
CLAUDE = """#!/bin/sh
[ -n "$FEATLEDGER_ITEM" ] || exit 0
cat > /dev/null
if [ "$FEATLEDGER_PHASE" = test ]; then
    printf 'from invoices.pdf import invoice\\n\\ndef test_invoice():\\n' > tests/test_pdf.py
    echo '    assert invoice(7) == "No. 7"' >> tests/test_pdf.py
    featledger bind "$FEATLEDGER_ITEM" --command "pytest tests/test_pdf.py"
else
    mkdir -p invoices
    printf 'def invoice(number):\\n    return f"No. {number}"\\n' > invoices/pdf.py
fi
echo '{"type": "result", "subtype": "success", "is_error": false, "result": "Done", "total_cost_usd": 0.01}'
"""
YES, QUIT = {"[y/N]": "y\n"}, {"A shopper adds": "q"}

pytestmark = [pytest.mark.slow, pytest.mark.controls]


@pytest.fixture
def project(tmp_path, monkeypatch):
    programs = Repo(tmp_path / "bin", init=False)
    programs.write("claude", CLAUDE).chmod(0o755)
    path = [programs.root, Path(sys.executable).parent, *os.get_exec_path()]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, path)))
    monkeypatch.setenv("PAGER", "cat")
    return Repo(shop(tmp_path / "shop"), init=False)


def readme_commands():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    lines = (line.partition("#")[0].strip() for line in "".join(blocks).splitlines())
    return [line for line in lines if line.split()[:1] == ["featledger"] and line != "featledger demo"]


def test_the_readmes_commands_work_in_order(project):
    commands = readme_commands()
    assert {"featledger", "featledger prove"} <= set(commands)
    for line in commands:
        code, screen = at_a_terminal(line, project.root, QUIT if line == "featledger" else YES)
        # `prove` says by its exit code that some claims are false.
        assert code == (line == "featledger prove"), f"$ {line}\n{screen}"
    proven = {item["id"] for item in project.json("list", "--proof", "proven")}
    built = {"F5"} if any(line.startswith("featledger run") for line in commands) else set()
    assert proven >= {"F1", "F2", "F3"} | built and "F4" not in proven


def test_suggestions_and_a_verify_with_nothing_to_run_both_lead_to_prove(project):
    assert project.cli("bind", "--suggest").stderr.endswith("featledger prove\n")
    assert "`featledger prove`" in project.cli("verify", "--all").stderr
    project.cli("prove", "-y")
    assert project.cli("verify", "--all").returncode == 0
