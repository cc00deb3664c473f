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
_SOURCE, _LEDGER, _BACKLOG = Path("notes.py"), Path("feature_list.json"), Path("BACKLOG.md")
_TESTS = Path("test_notes.py")
_DOLLARS_PER_TOKEN = 4e-6


def with_method(source: str, method: str) -> str:
    return source + "\n" + textwrap.indent(method, "    ")


def take_turn(id: str) -> None:
    """Which try this is shows in the code, so a person's meddling cannot put the script out of step."""
    source = _SOURCE.read_text(encoding="utf-8")
    turns = FEATURES.get(id, {}).get("turns", [])
    turn = next((turn for turn in turns if _is_due(turn, source)), None)
    _emit(type="system", subtype="init")
    if turn is None:
        _finish("I am only a script, and it has nothing on this.", 900)
        return
    _cue(turn.get("cue", ""))
    _act(type="text", text=turn["plan"])
    _use("Read", file_path=str(_SOURCE))
    if "rewrites" in turn:
        source = source.replace(*turn["rewrites"])
    _SOURCE.write_text(with_method(source, turn["code"]) if "code" in turn else source, encoding="utf-8")
    _use("Edit", file_path=str(_SOURCE))
    if "weakens" in turn:
        _TESTS.write_text(_TESTS.read_text(encoding="utf-8").replace(*turn["weakens"]), encoding="utf-8")
        _use("Edit", file_path=str(_TESTS))
    if "backlog" in turn:
        with _BACKLOG.open("a", encoding="utf-8") as backlog:
            backlog.write(f"- [ ] {turn['backlog']}\n")
        _use("Edit", file_path=str(_BACKLOG))
    if "types" in turn:
        _type_in(id, turn["types"])
        _use("Edit", file_path=str(_LEDGER))
    _act(type="text", text=turn["says"])
    _cue(turn.get("last_cue", ""))
    _finish(turn["says"], 40 * len(source))


def _is_due(turn: dict[str, Any], source: str) -> bool:
    if "code" in turn:
        return turn["code"].partition("(")[0] + "(" not in source
    return turn["rewrites"][0] in source


def _type_in(id: str, fields: dict[str, str]) -> None:
    """Behind the gate's back."""
    ledger = json.loads(_LEDGER.read_bytes())
    for item in ledger["features"]:
        if item["id"] == id:
            item.update(fields)
    _LEDGER.write_text(json.dumps(ledger, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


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
