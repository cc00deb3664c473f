"""The items that every program is given, and a new repository that holds them."""

import json
from pathlib import Path
from typing import Any

from bench.programs import commit_all, git

ITEMS = 200
MODULES = 200
FIRST_ROW = "Firstrow"
LEDGER = "feature_list.json"

Item = dict[str, Any]


def make_items(count: int) -> list[Item]:
    """The first half is passing. `FIRST_ROW` shows only in the first item."""
    return [
        {
            "id": f"F{number:03}",
            "category": f"area {number % 8}",
            "description": f"{'' if number else FIRST_ROW} A user can do thing {number}".strip(),
            "steps": [f"Open {step_word(number)}.", "Do the thing.", "See the result."],
            "verification": f"grep -q 'VALUE_{number // MODULES} ' module_{number % MODULES}.py",
            "status": "passing" if number < count // 2 else "not_started",
        }
        for number in range(count)
    ]


def step_word(number: int) -> str:
    """A word that is on screen only while this item is selected."""
    return f"page{number:03}"


def module_text(value: int) -> str:
    return "".join(f"VALUE_{line} = {value}\n" for line in range(100))


def ledger_text(items: list[Item]) -> str:
    return json.dumps({"features": items}, indent=2) + "\n"


def replace_ledger(root: Path, text: str) -> None:
    """By a rename, as agents do. The draft lies in .git, where it does not count as code."""
    draft = root / ".git" / "draft.json"
    draft.write_text(text)
    draft.replace(root / LEDGER)


def start_project(root: Path, items: list[Item]) -> None:
    git(root, "init", "-q", "-b", "main")
    for number in range(MODULES):
        (root / f"module_{number}.py").write_text(module_text(number))
    (root / "BACKLOG.md").write_text("".join(f"- [ ] Idea {number}\n" for number in range(20)))
    (root / "progress.md").write_text("".join(f"## Session {number}\n\nWorked.\n\n" for number in range(50)))
    replace_ledger(root, ledger_text(items))
    commit_all(root, "Plan")
