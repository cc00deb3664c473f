"""The demo's agent: a process that edits the project by a script, and prints Claude Code's JSON stream.

It runs on its own, so it imports nothing of featledger. While the folder of cues exists, it waits at each
cue until the narrator takes the cue's file away.
"""

import json
import os
import textwrap
import time
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

APP = tomllib.loads(Path(__file__).resolve().with_name("notes_app.toml").read_text(encoding="utf-8"))
FEATURES: dict[str, dict[str, Any]] = {feature["id"]: feature for feature in APP["features"]}
CUES = "FEATLEDGER_DEMO_CUES"
_SOURCE, _TESTS, _BACKLOG = Path("notes.py"), Path("test_notes.py"), Path("BACKLOG.md")
_DOLLARS_PER_TOKEN = 4e-6


def with_method(source: str, method: str) -> str:
    return source + "\n" + textwrap.indent(method, "    ")


def take_turn(id: str) -> None:
    """Which try this is shows in the code, so a person's meddling cannot put the script out of step."""
    source = _SOURCE.read_text(encoding="utf-8")
    turns = FEATURES.get(id, {}).get("turns", [])
    turn = next((turn for turn in turns if turn["rewrites"][0] in source), None)
    _emit(type="system", subtype="init")
    if turn is None:
        _finish("I am only a script, and it has nothing on this.", 900)
        return
    _cue(turn.get("cue", ""))
    _act(type="text", text=turn["plan"])
    _use("Read", file_path=str(_SOURCE))
    _SOURCE.write_text(source.replace(*turn["rewrites"]), encoding="utf-8")
    _use("Edit", file_path=str(_SOURCE))
    if "weakens" in turn:
        _TESTS.write_text(_TESTS.read_text(encoding="utf-8").replace(*turn["weakens"]), encoding="utf-8")
        _use("Edit", file_path=str(_TESTS))
    if "backlog" in turn:
        with _BACKLOG.open("a", encoding="utf-8") as backlog:
            backlog.write(f"- [ ] {turn['backlog']}\n")
        _use("Edit", file_path=str(_BACKLOG))
    _act(type="text", text=turn["says"])
    _cue(turn.get("last_cue", ""))
    _finish(turn["says"], 40 * len(source))


def _use(tool: str, **arguments: str) -> None:
    _act(type="tool_use", name=tool, input=arguments)


def _act(**block: object) -> None:
    _emit(type="assistant", message={"content": [block]})
    _cue("acted")


def _finish(message: str, tokens: int) -> None:
    cost, usage = round(tokens * _DOLLARS_PER_TOKEN, 2), {"input_tokens": tokens}
    _emit(type="result", subtype="success", is_error=False, result=message, total_cost_usd=cost, usage=usage)


def _emit(**event: object) -> None:
    print(json.dumps(event), flush=True)


def _cue(name: str) -> None:
    if name:
        cue = Path(os.environ[CUES], name)
        with suppress(FileNotFoundError):
            cue.touch()
        while cue.exists():
            time.sleep(0.01)


if __name__ == "__main__":
    take_turn(os.environ["FEATLEDGER_ITEM"])
