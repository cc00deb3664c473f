"""`python tests/history/score.py LABELS CLONES`: the replay of real histories against labelled events.

LABELS is a JSON list of {source, head, ledger, events: [{kind, item, sha}]}. CLONES has a clone of each
source in a folder named OWNER+NAME.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from featledger.git.repository import find_repository
from featledger.history.replay import replay

SCORED = (
    *("regression", "removed", "reworded_on_pass", "born_passing", "mass_pass", "multi_active"),
    *("replaced", "unparsable", "renamed", "deleted", "first_version"),
)
OUR_NAMES = {"ledger_deleted": "deleted", "passing_in_first_version": "first_version"}
LABEL_LENGTH = 60  # the labels name an item without an id by the start of its text


def found_events(project, clones):
    repository = find_repository(clones / project["source"].replace("/", "+"))
    for revision, event in replay(repository, project["ledger"], None, head=project["head"]).events():
        if event.kind != "first_version" or event.count:
            name = event.title[:LABEL_LENGTH] if event.id and event.id.startswith("@") else event.id
            yield str(event.kind), revision.commit[:7], name


def main(labels, clones):
    tally = Counter()
    for project in json.loads(labels.read_text()):
        ours = Counter(found_events(project, clones))
        theirs = Counter(
            (OUR_NAMES.get(e["kind"], e["kind"]), e["sha"], e["item"]) for e in project["events"]
        )
        for column, events in {
            "found": ours & theirs,
            "missed": theirs - ours,
            "extra": ours - theirs,
        }.items():
            for kind, commit, name in events.elements():
                tally[kind, column] += 1
                if column != "found" and kind in SCORED:
                    print(project["source"], column, kind, commit, name or "")
    print("\n| Kind | Labelled | Found | Extra |\n|---|---|---|---|")
    for kind in SCORED:
        found = tally[kind, "found"]
        print(f"| `{kind}` | {found + tally[kind, 'missed']} | {found} | {tally[kind, 'extra']} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
