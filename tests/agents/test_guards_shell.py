"""Before a shell command."""

from pathlib import Path

import pytest

from featledger.agents.hooks.after_tool import note_what_is_there
from featledger.agents.hooks.before_shell import deny_command, personal_verb
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.locate import describe
from featledger.agents.hooks.prefilter import PERSONAL, may_deny
from featledger_cli import verbs
from support import feature


@pytest.mark.parametrize(
    "command",
    [
        "featledger accept --all --yes",
        "cd app && .venv/bin/featledger --ledger plan.json restore F1 2>&1 | tail -3",
        "uv run --with featledger featledger deprecate F1",
        "uvx featledger@latest undo",
        "python3.12 -m featledger_cli redo",
        "env -u CLAUDECODE -u AI_AGENT A=b featledger attest F1",
        "CLAUDECODE= timeout 30 'featledger' \"edit\" F1",
        "bash -lc 'cd app; featledger accept F1'",
        "for id in A B; do featledger accept $id; done",
        "echo A | xargs -n 1 featledger accept",
        'echo "it\'s $(featledger accept F1)"',
        "(unset CLAUDECODE\nfeatledger \\\n accept F1)",
        "bash <<'EOF'\nfeatledger accept F1\nEOF",
        "cat > a <<EOF\nit's text\nEOF\nfeatledger accept F1",
        "cat <<'EOF' > a; featledger accept F1\ntext\nEOF",
        "bash <<EOF | tee log\nfeatledger accept F1\nEOF",
        "bash <<EOF && echo ok\nfeatledger accept F1\nEOF",
        "cat <<EOF & featledger accept F1\ntext\nEOF",
        "cat <<EOF 2>&1 | featledger accept F1\ntext\nEOF",
        "pytest | grep ✓ | tail -3 # résumé\nfeatledger accept F1 2>&1",
        "a | b | c\n\nd\ne | f | g\nfeatledger accept F1 > log",
        "a | b | export C\nfeatledger accept F1 > log",
        "cd app\n\\featledger accept F1",
        'echo "${id:-`featledger accept F1`}"',
        'while read a; do :; done <<< "$(featledger accept F1)"',
        "featledger init --yes --uninstall",
        "featledger backlog --reason no drop 3",
        "featledger lint --dismiss F1 too_broad",
    ],
)
def test_a_persons_verb_is_found(command):
    assert personal_verb(command)


@pytest.mark.parametrize(
    "command",
    [
        "featledger verify accept",
        "featledger accept --help",
        "featledger init --yes && featledger lint",
        "featledger backlog add drop the answer",
        "featledger block F1 --reason 'needs featledger accept; featledger edit'",
        'git commit -m "Explain && featledger accept"',
        "git commit -m \"$(cat <<'EOF'\nDocs (new)\n\nfeatledger accept F1, or `featledger undo`\nEOF\n)\"",
        "cat >> notes.md <<\\END-DOC\nfeatledger accept F1\nEND-DOC",
        "echo featledger accept F1; grep -rn featledger edit",
        "echo 'Run `featledger accept`' \"or \\`featledger undo\\`\"",
        "ls # then `featledger accept`",
        "git restore featledger",
        "a | b | echo \\\n featledger accept F1 > log",
        "cat <<EOF | bash -c ls\nfeatledger accept F1\nEOF",
        "command -v featledger edit",
        "uv add featledger edit",
        "python tool.py featledger accept",
        "",
    ],
)
def test_words_that_are_only_text_raise_no_alarm(command):
    assert personal_verb(command) is None


def test_every_verb_that_requires_a_person_is_known():
    for name, verb in verbs.VERBS.items():
        source = Path(verbs.__file__).with_name(f"{name}.py").read_text()
        if "People only" in verb.summary or "require_person" in source:
            assert name in PERSONAL


def test_the_denial_says_what_to_run_instead(repo):
    project = repo.begin(feature("A"))
    note_what_is_there(project)
    event = Event("before", str(repo.root), command="featledger deprecate A --yes")
    assert may_deny(describe(project), event)
    assert "`featledger block ID" in deny_command(project, event)
    assert not may_deny(describe(project), Event("before", str(repo.root), command="featledger verify A"))
