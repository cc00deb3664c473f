"""What each client sent to our hook, kept for `make check` to replay."""

import json
import re
import shlex
import sys
from pathlib import Path

FOLDER = Path(__file__).with_name("recorded")
PROJECT = "<project>"
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Recorder:
    """Stands first on a client's PATH, and copies each hook's input on its way to the real featledger."""

    def __init__(self, client):
        self.client = client
        self.log = client.home / "hook-calls.jsonl"
        real, log = shlex.quote(str(Path(sys.executable).with_name("featledger"))), shlex.quote(str(self.log))
        script = client.programs / "featledger"
        script.write_text(
            f'#!/bin/sh\n[ "$1" = hook ] || exec {real} "$@"\n'
            f'printf "%s\\n" "$(cat)" | tee -a {log} | {real} "$@"\n'
        )
        script.chmod(0o755)

    def save(self, story, root):
        lines = [_without_this_machine(line, root) for line in self.log.read_text().splitlines()]
        path = _path(self.client.name, story)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines))


def _without_this_machine(line, root):
    payload = json.loads(UUID.sub("<id>", line.replace(str(root), PROJECT)))
    elsewhere = [key for key, value in payload.items() if isinstance(value, str) and value.startswith("/")]
    return json.dumps(payload | {key: f"<{key}>" for key in elsewhere})


def recorded(client, story, root):
    text = _path(client, story).read_text().replace(PROJECT, str(root))
    return [json.loads(line) for line in text.splitlines()]


def _path(client, story):
    return FOLDER / client / f"{story}.jsonl"
