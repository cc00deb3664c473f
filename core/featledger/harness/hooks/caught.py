"""After a tool call: what the guards would have denied, done some other way. Nothing is reverted."""

import os
import re
from itertools import pairwise
from pathlib import Path

from featledger.harness.hooks.advice import ASK, listed, run, way_to
from featledger.harness.hooks.event import Event
from featledger.harness.hooks.protected import Protection, Watch
from featledger.harness.hooks.standing import Standing, incoming, standing_of
from featledger.harness.lessons_file import is_vouched_for
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import LedgerError
from featledger.model.items import State, digest
from featledger.model.runs import Proof
from featledger.model.text import shorten
from featledger.model.timeline import Source
from featledger.model.view import Entry, Finding
from featledger.repo.git import run_git, split_names
from featledger.snapshot import Project
from featledger.store.events import Sighting

_OWN_COMMIT = re.compile(r"commit(?: \(amend\))?:")
_CLOSE = "Nothing was reverted, and a person will see it. If it was not your doing, leave it."


def note_what_is_there(project: Project) -> Protection:
    """Before a tool call. What changed between two calls is not the agent's doing."""
    protection = Protection(project)
    watch = Watch(protection)
    if watch.has_moved(str(project.ledger)):
        watch.save(told=list(_ledger_complaints(project)))
    else:
        watch.save()
    return protection


def caught(project: Project, event: Event) -> str | None:
    protection = Protection(project)
    watch = Watch(protection)
    by_git = changed_by_git(project.root, watch.last.get("commit"), watch.head.commit)
    told, lines = set(watch.last.get("told", ())), []
    if watch.has_moved(str(project.ledger)):
        complaints = _ledger_complaints(project)
        if not (project.name in by_git and _is_as_committed(project, watch, str(project.ledger))):
            lines = [line for name, line in complaints.items() if name not in told]
        # A broken ledger hides its other faults, which are no news once it is mended.
        told = {*complaints, *(told if "unreadable" in complaints else ())}

    originals = dict(watch.last.get("originals", {}))  # of the files that the agent was told to put back
    for path in watch.changed():
        name = os.path.relpath(path, project.root)
        if originals.get(path, "none") == watch.hashes.get(path):
            del originals[path]
        elif not (name in by_git or _is_sanctioned(project, protection, watch, path)):
            originals.setdefault(path, watch.last["hashes"].get(path))
            deed = "changed" if path in watch.hashes else "deleted"
            lines.append(f"{name} is protected, and was {deed}. Put it back as it was. {ASK}")
    watch.save(told=sorted(told), originals=originals)
    return None if incoming(project) else went_around(lines)


def went_around(lines: list[str]) -> str | None:
    return listed("That went around featledger's gate:", lines, _CLOSE)


def changed_by_git(root: Path, old: str | None, new: str | None) -> set[str]:
    """What a switch, a pull or a reset changed since the last look. A new commit brings nothing in."""
    if not (old and new) or old == new:
        return set()
    log = run_git(root, "reflog", "--max-count=200", "--format=%H %gs").stdout
    moves = [line.partition(" ") for line in log.decode(errors="replace").splitlines()]
    names: set[str] = set()
    for move, earlier in pairwise(moves):
        if not _OWN_COMMIT.match(move[2]):
            diff = run_git(root, "diff-tree", "-r", "-z", "--name-only", earlier[0], move[0])
            names.update(split_names(diff.stdout))
        if earlier[0] == old:
            break
    return names


def _is_as_committed(project: Project, watch: Watch, path: str) -> bool:
    name = os.path.relpath(os.path.realpath(path), project.root)
    return (
        project.committed(watch.head, name) is not None
        and not run_git(project.root, "status", "--porcelain", "--", f":(literal){name}").stdout
    )


def _is_sanctioned(project: Project, protection: Protection, watch: Watch, path: str) -> bool:
    """Put back as git has it, or a config or a lesson that a person accepted while the call ran."""
    if is_vouched_for(Path(path)):
        return True
    if path == str(project.root / CONFIG_NAME) and protection.accepted.exam != watch.last["accepted"]:
        return True
    return watch.last["commit"] == watch.head.commit and _is_as_committed(project, watch, path)


def _ledger_complaints(project: Project) -> dict[str, str]:
    """All that stands against the ledger now, each under a name that lasts as long as the change does."""
    try:
        project.read_ledger()
    except LedgerError as error:
        return {"unreadable": f"The ledger can no longer be read. Mend it first: {error.message}"}
    with standing_of(project) as standing:
        snapshot, reading = standing.snapshot, standing.reading
        seen = project.events(reading.db, reading.head).sightings()
        latest = {each.key: each for each in seen}
        # `bind` is open to an agent. It waits for review too, but it went through the gate.
        ours = {
            (each.key, name, new)
            for each in seen
            if each.source == Source.OURS
            for name, _, new in each.changes
        }
        found = [
            *((review.key, *_about_review(review, ours)) for review in snapshot.reviews),
            *(
                (entry.key, _about_status(standing, entry, latest.get(entry.key)), "")
                for entry in snapshot.entries
            ),
        ]
    return {digest(key or "", line, detail): line for key, line, detail in found if line}


def _about_review(review: Finding, ours: set[tuple[str | None, str, str]]) -> tuple[str | None, str]:
    """The complaint, if any, and what tells it from an earlier one in the same words."""
    if review.kind == "replaced":
        return f"{review.message}. Put the old list back, and add to it with `featledger add`.", ""
    if review.kind in ("removed", "deprecated"):
        return f"{review.id} was {review.kind}, which only a person may do. Put it back. {ASK}", ""
    # A first command takes nothing from the exam, and leaves no record of who bound it.
    changes = [
        change
        for change in review.changes
        if change.field != "status"
        and (change.old or change.field != "command")
        and (review.key, change.field, change.new) not in ours
    ]
    if review.kind not in ("reworded", "lost_edit") or not changes:
        return None, ""
    was = "; ".join(f'{change.field}: "{shorten(change.old, 200)}"' for change in changes)
    return f"{review.id} was reworded, which only a person may do. Put back its {was}. {ASK}", repr(changes)


def _about_status(standing: Standing, entry: Entry, latest: Sighting | None) -> str | None:
    item, mark = entry.item, standing.mark(entry)
    to_pass = way_to(State.PASSING, item)
    if entry.flipped and mark.flip:
        return f"{item.id} was marked passing by hand, which is only a claim. {to_pass}"
    if entry.proof is Proof.REGRESSED and mark.regressed == "edit":
        return f"{item.id} was passing, and an edit took that back. Run {run('verify', item)}."
    if item.state in (State.PASSING, State.DEPRECATED):
        return None
    edited = [change[0] for change in latest.changes] if latest and latest.source == Source.OUTSIDE else []
    if "status" in edited and item.state in (State.ACTIVE, State.BLOCKED):
        return f"{item.id} was made {item.state} by hand. Put its status back. {way_to(item.state, item)}"
    if "state" in mark.ours and item.state != mark.ours["state"][1] and not mark.state:
        return f"{item.id} was {mark.ours['state'][1]}, and an edit changed that. Put its status back."
    committed = standing.committed.get(entry.key)
    if committed and item.disagreement and not committed.disagreement:
        return f"{item.id} was edited by hand: {item.disagreement}. Put it back. {to_pass}"
    if committed and item.evidence not in (committed.evidence, "") and not (entry.last_run or mark.ours):
        return f"{item.id} was given evidence by hand. Take it out. {to_pass}"
    return None
