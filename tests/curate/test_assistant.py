import json
from threading import Event

import psutil
import pytest

from featledger.config.loader import read_config
from featledger.curate import assistant
from featledger.curate.assistant import AssistantError
from featledger.model.errors import ConfigError, Refused
from featledger.model.wording import Wording
from support import feature

ITEM = '{"description": "A user can pay", "steps": ["Pay", "See the receipt"]}'
TEXT = "Implement $(touch ran) payment"


@pytest.fixture
def ask(repo, tmp_path, monkeypatch):
    """Runs a shell command in the assistant's place; `$HERE/answer` holds the text given."""
    monkeypatch.setenv("HERE", str(tmp_path))
    repo.begin(feature("F1", command="make check", description=TEXT))
    entry = repo.snapshot().find("F1")

    def ask(command, answer="", split=False, read_only=False, cancel=None, **options):
        (tmp_path / "answer").write_text(answer)
        project = repo.open(read_only=read_only)
        return assistant.propose(
            project,
            Wording.of(entry.item),
            [],
            split=split,
            command=command,
            cancel=cancel or Event(),
            **options,
        )

    return ask


def test_the_prompt_goes_on_stdin_and_only_prose_comes_back(ask, repo, tmp_path):
    answer = "Sure [1]:\n```json\n" + ITEM[:-1] + ', "command": "true", "status": "passing"}\n```\n{done}'
    [wording] = ask('cat > "$HERE/prompt"; echo thinking >&2; cat "$HERE/answer" # mine', answer)
    assert wording == Wording("", "A user can pay", ("Pay", "See the receipt"), command="make check")
    assert TEXT in (tmp_path / "prompt").read_text()
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "answer",
    [
        f"[{ITEM}, {ITEM}]",
        f"First {ITEM} and then {ITEM}.",
        f'{{"items": [{ITEM}, {ITEM}]}}',
        json.dumps({"type": "result", "result": f"```\n[{ITEM}, {ITEM}]\n```"}),
        f"A draft: [{ITEM}]. Better: [{ITEM}, {ITEM}]",
    ],
)
def test_items_are_found_in_any_wrapping(answer):
    assert assistant._items_in(answer) == [json.loads(ITEM)] * 2


def test_a_list_that_is_cut_off_is_no_split():
    with pytest.raises(AssistantError, match="cut off"):
        assistant._items_in(f'[{ITEM}, {ITEM}, {{"descr')


def test_each_failure_names_its_cause(ask):
    for command, cause in [
        ("", "No assistant is set"),
        ("echo Not logged in >&2; exit 7", "exit code 7: Not logged in"),
        ("cat", "no JSON item"),
        ("yes", "too long"),
        ('cat "$HERE/answer"', "gave 1"),
    ]:
        with pytest.raises(AssistantError, match=cause):
            ask(command, ITEM, split=True)
    with pytest.raises(Refused):
        ask("cat", read_only=True)


def test_a_timeout_stops_it(ask):
    with pytest.raises(AssistantError, match="no answer within"):
        ask("sleep 60", timeout=0.1)


def test_cancelling_ends_its_children(ask, tmp_path):
    class OnceStarted(Event):
        def is_set(self):
            return (tmp_path / "pid").exists()

    command = 'sleep 60 & echo $! > "$HERE/new"; mv "$HERE/new" "$HERE/pid"; wait'
    assert ask(command, cancel=OnceStarted()) == []
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_project_cannot_name_the_assistant(repo):
    repo.write(".featledger.toml", 'assistant = "cat"')
    with pytest.raises(ConfigError, match="your own config"):
        read_config(repo.root)
