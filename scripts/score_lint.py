"""Scores lint's wording rules against labels that say which faults each item has.

Usage: python scripts/score_lint.py LABELS.json

LABELS.json is [{source, category, description, steps, faults}], where `faults` lists rule names.
"""

import json
import sys
from pathlib import Path

from featledger.curate.lint.linter import wording_faults
from featledger.model.wording import Wording


def main(labels: Path) -> None:
    results = []
    for row in json.loads(labels.read_text(encoding="utf-8")):
        wording = Wording(description=row["description"], steps=tuple(row["steps"]), category=row["category"])
        found, labelled = {fault.rule for fault in wording_faults(wording)}, set(row["faults"])
        results.append((found, labelled))
        if found != labelled:
            print(f"{row['source']}: found {sorted(found)}, labelled {sorted(labelled)}")
    rules = sorted({rule for found, labelled in results for rule in found | labelled})
    for name, wanted in [("any rule", set(rules)), *((rule, {rule}) for rule in rules)]:
        pairs = [(bool(found & wanted), bool(labelled & wanted)) for found, labelled in results]
        right, flagged, faulty = sum(map(all, pairs)), sum(a for a, _ in pairs), sum(b for _, b in pairs)
        print(f"{name}: {right} of {flagged} flagged are faulty; {right} of {faulty} faulty are flagged")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
