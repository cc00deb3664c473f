"""`featledger hook`, without argparse or the table of verbs: agents pay for it on every tool call.

Exit 2 would block an agent's every call, so it exits 0 whatever happens, and 1 only to refuse a commit.
"""

import json
import sys
from collections.abc import Sequence

from featledger.agents.hooks.dispatch import Call

_USAGE = "Bad usage. See `featledger hook --help`."


def run_words(words: Sequence[str]) -> int:
    """Run the hook from the words that follow the verb."""
    ledger, operands, rest = None, [], iter(words)
    for word in rest:
        if word == "--ledger":
            ledger = next(rest, "")
        elif word.startswith("--ledger="):
            ledger = word.partition("=")[2]
        elif word not in ("--json", "--read-only"):
            operands.append(word)
    host = operands[0] if len(operands) == 1 and ledger != "" else None
    return run_hook(host, ledger, as_json="--json" in words, read_only="--read-only" in words)


def run_hook(host: str | None, ledger: str | None, *, as_json: bool, read_only: bool) -> int:
    call = Call(host or "hook", ledger, read_only)
    answer = refusal = None
    if host is None:
        call.fault(_USAGE)
    elif host == "git":
        refusal = call.refusal_of_commit()
        answer = {"text": refusal} if refusal and as_json else None
    else:
        answer = call.answer(_read_event)
    if answer or as_json:
        print(json.dumps(answer or {}))
    if refusal or call.faults:
        from featledger_cli.terminal import tell

        for message in filter(None, (*call.faults, refusal)):
            tell(f"featledger hook: {message}")
    return 1 if refusal else 0


def _read_event() -> bytes:
    if sys.stdin.isatty():
        raise ValueError("an agent's event is expected on stdin, which is a terminal")
    return sys.stdin.buffer.read()
