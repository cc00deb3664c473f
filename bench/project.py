"""The git repository that is measured."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ITEMS = 200
FIRST_ROW = "Firstrow"
# Tool settings, such as an agent's variables or the user's git config, must not change what is measured.
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "LANG": "C.UTF-8",
    "TERM": "xterm-256color",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


@contextmanager
def sample_project() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="featledger-bench-") as name:
        root = Path(name)
        for number in range(ITEMS):
            (root / f"module_{number}.py").write_text(f"VALUE = {number}\n" * 50)
        (root / "BACKLOG.md").write_text("".join(f"- [ ] Idea {number}\n" for number in range(20)))
        (root / "progress.md").write_text(
            "".join(f"## Session {number}\n\nWorked.\n\n" for number in range(50))
        )
        write_ledger(root, FIRST_ROW)
        identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
        for args in (["init", "-q", "-b", "main"], ["add", "-A"], [*identity, "commit", "-q", "-m", "Plan"]):
            subprocess.run(["git", *args], cwd=root, env=ENVIRONMENT, check=True)
        yield root


def write_ledger(root: Path, first_word: str) -> None:
    """Replace the ledger by a rename, as agents do. `first_word` shows only in the first item."""
    items = [
        {
            "id": f"F{number:03}",
            "category": f"area {number % 8}",
            "description": f"{'' if number else first_word} A user can do thing {number}".strip(),
            "steps": [f"Open {step_word(number)}.", "Do the thing.", "See the result."],
            "verification": f"test -f module_{number}.py",
            "status": "passing" if number < ITEMS // 2 else "not_started",
        }
        for number in range(ITEMS)
    ]
    draft = root / "draft.json"
    draft.write_text(json.dumps({"features": items}, indent=2) + "\n")
    draft.replace(root / "feature_list.json")


def step_word(number: int) -> str:
    """A word that is on screen only while this item is selected."""
    return f"page{number:03}"
