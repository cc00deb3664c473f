"""After a tool call: what the guards would have denied, done some other way. Nothing is reverted."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from featledger.harness.hooks.advice import ASK, listed, run, way_to
from featledger.harness.hooks.event import Event
from featledger.harness.hooks.protected import Protection, Watch
from featledger.harness.hooks.standing import Standing, incoming, standing_of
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
    by_git = _changed_by_git(project, watch)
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
    return None if incoming(project) else listed("That went around featledger's gate:", lines, _CLOSE)


def _changed_by_git(project: Project, watch: Watch) -> set[str]:
    """What a switch, a pull or a reset changed since the last look. A new commit brings nothing in."""
    old, new = watch.last.get("commit"), watch.head.commit
    if not (old and new) or old == new:
        return set()
    log = run_git(project.root, "reflog", "--max-count=200", "--format=%H %gs").stdout
    moves = [line.partition(" ") for line in log.decode(errors="replace").splitlines()]
    names: set[str] = set()
    for move, earlier in pairwise(moves):
        if not _OWN_COMMIT.match(move[2]):
            options = ("-r", "-z", "--name-only", "--no-renames")
            names.update(
                split_names(run_git(project.root, "diff-tree", *options, earlier[0], move[0]).stdout)
            )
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
    """Put back as git has it, or a config that a person accepted while the call ran."""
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
        found = [*_reviews(standing), *_statuses(standing)]
    return {digest(*name): line for name, line in found}


def _reviews(standing: Standing) -> Iterator[tuple[tuple[str, ...], str]]:
    for review in standing.snapshot.reviews:
        if line := _about_review(standing, review):
            yield (review.kind, review.key or "", repr(review.changes)), line


def _about_review(standing: Standing, review: Finding) -> str | None:
    if review.kind == "replaced":
        return f"{review.message}. Put the old list back, and add to it with `featledger add`."
    if review.kind in ("removed", "deprecated"):
        return f"{review.id} was {review.kind}, which only a person may do. Put it back. {ASK}"
    if review.kind not in ("reworded", "lost_edit") or review.key is None:
        return None
    if review.kind == "lost_edit":
        changes = [change for change in review.changes if change.field != "status"]
    else:
        # `bind` is open to an agent. It waits for review too, but it went through the gate.
        ours = standing.memory.peek(review.key).ours
        changes = [each for each in review.changes if ours.get(each.field, ["", None])[1] != each.new]
    if not changes:
        return None
    was = "; ".join(f'{change.field}: "{shorten(change.old, 200)}"' for change in changes)
    return f"{review.id} was reworded, which only a person may do. Put back its {was}. {ASK}"


def _statuses(standing: Standing) -> Iterator[tuple[tuple[str, ...], str]]:
    reading = standing.reading
    latest = {each.key: each for each in reading.project.events(reading.db, reading.head).sightings()}
    for entry in standing.snapshot.entries:
        if line := _about_status(standing, entry, latest.get(entry.key)):
            yield ("status", entry.key, entry.item.status_word, entry.item.evidence), line


def _about_status(standing: Standing, entry: Entry, latest: Sighting | None) -> str | None:
    item, mark = entry.item, standing.mark(entry)
    if entry.flipped and mark.flip:
        return f"{item.id} was marked passing by hand, which is only a claim. {way_to(State.PASSING, item)}"
    if entry.proof is Proof.REGRESSED and mark.regressed == "edit" and "state" not in mark.ours:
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
        return (
            f"{item.id} was edited by hand: {item.disagreement}. Put it back. {way_to(State.PASSING, item)}"
        )
    if committed and item.evidence not in (committed.evidence, "") and not (entry.last_run or mark.ours):
        return f"{item.id} was given evidence by hand. Take it out. {way_to(State.PASSING, item)}"
    return None
