"""One short line for Claude Code's status line, tmux or a prompt."""

import json
import os
import select
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featledger.agents.brief import reference
from featledger.model.errors import FeatledgerError, LedgerNotFound, UsageError
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import project_of


def status_line(args: Namespace) -> str | None:
    """None where there is no ledger. It holds no free text, which tmux or a prompt would expand."""
    for folder in _folders():
        try:
            return _line(take_snapshot(project_of(args, folder)))
        except (LedgerNotFound, UsageError):
            continue
        except FeatledgerError as error:
            return f"featledger: {error.code.replace('_', ' ')}"
    return None


def _folders() -> Iterator[Path]:
    """Claude Code runs us wherever its agent last went, which may be outside the project."""
    yield Path()
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        yield Path(named)
    with suppress(OSError, ValueError, LookupError, TypeError):
        # Only what has arrived already: a prompt's stdin may never end.
        if not sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]:
            yield Path(json.loads(os.read(sys.stdin.fileno(), 2**16))["workspace"]["project_dir"])


def _line(snapshot: Snapshot) -> str:
    parts = [f"{snapshot.counts[State.PASSING]}/{len(snapshot.entries)} passing", f"VCR {snapshot.vcr}"]
    for proof in (Proof.REGRESSED, Proof.CLAIMED, Proof.UNREVIEWED):
        parts += [f"{snapshot.proofs[proof]} {proof}"] if snapshot.proofs[proof] else []
    if entry := snapshot.next:
        parts.append(f"{'active' if entry.state is State.ACTIVE else 'next'} {reference(entry, snapshot)}")
    elif not snapshot.gate.open:
        parts.append("gate closed")
    return " · ".join(parts)
