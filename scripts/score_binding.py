"""Scores `bind --suggest` against labels that say which tests prove which item.

Usage: python scripts/score_binding.py LABELS.json CLONE

LABELS.json is [{repo, commit, ledger, items: [{id, files}]}], and CLONE is its first project at that commit.
"""

import json
import subprocess
import sys
from pathlib import Path


def main(labels: Path, clone: Path) -> None:
    truth = json.loads(labels.read_text())[0]
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=clone, text=True).strip()
    if head != truth["commit"]:
        sys.exit(f"The labels are for {truth['repo']} at {truth['commit']}, but the clone is at {head}.")
    command = [sys.executable, "-m", "featledger_cli", "bind", "--suggest", "--json", "--read-only"]
    rows = json.loads(subprocess.check_output([*command, "--ledger", truth["ledger"]], cwd=clone))
    offered = {row["id"]: [each["file"] for each in row["suggestions"] if not each["rival"]] for row in rows}
    tested = {item["id"]: set(item["files"]) for item in truth["items"] if item["files"]}
    untested = [item["id"] for item in truth["items"] if not item["files"]]
    figures = {
        "Right file first": {id: bool(files & set(offered[id][:1])) for id, files in tested.items()},
        "Right file in the top three": {
            id: bool(files & set(offered[id][:3])) for id, files in tested.items()
        },
        "No suggestion where there is no test": {id: not offered[id] for id in untested},
    }
    for name, results in figures.items():
        missed = ", ".join(id for id, is_right in results.items() if not is_right) or "none"
        print(f"{name}: {sum(results.values())} of {len(results)} (missed: {missed})")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
