"""After a tool call: what the guards would have denied, done some other way. Nothing is reverted."""

import os
import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from featledger.agents.hooks.advice import ASK, listed
from featledger.agents.hooks.complaints import ledger_complaints
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.ledger_state import incoming
from featledger.agents.hooks.protected import ProtectedScan, Protection
from featledger.agents.lessons_file import is_vouched_for
from featledger.git.commits import reflog
from featledger.git.diffs import changed_files
from featledger.git.repository import status
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import GitError
from featledger.project import Project

_OWN_COMMIT = re.compile(r"commit(?: \(amend\))?:")
_CLOSE = "Nothing was reverted, and a person will see it. If it was not your doing, leave it."


def note_what_is_there(project: Project) -> Protection:
    """Before a tool call. What changed between two calls is not the agent's doing."""
    protection = Protection(project)
    scan = ProtectedScan(protection)
    if scan.has_moved(str(project.ledger)):
        scan.save(told=list(ledger_complaints(project)))
    else:
        scan.save()
    return protection


def caught(project: Project, event: Event) -> str | None:
    protection = Protection(project)
    scan = ProtectedScan(protection)
    by_git = changed_by_git(project.root, scan.last.get("commit"), scan.head.commit)
    about_ledger, told = _ledger_news(project, scan, by_git)
    about_files, originals = _protected_news(protection, scan, by_git)
    scan.save(told=sorted(told), originals=originals)
    return None if incoming(project) else went_around([*about_ledger, *about_files])


def _ledger_news(project: Project, scan: ProtectedScan, by_git: set[str]) -> tuple[list[str], set[str]]:
    """The complaints that the agent has not heard yet, and the names of all that now count as heard."""
    told = set(scan.last.get("told", ()))
    if not scan.has_moved(str(project.ledger)):
        return [], told
    complaints = ledger_complaints(project)
    brought_in = project.name in by_git and _is_as_committed(project, scan, str(project.ledger))
    lines = [] if brought_in else [line for name, line in complaints.items() if name not in told]
    # A broken ledger hides its other faults, which are no news once it is mended.
    return lines, {*complaints, *(told if "unreadable" in complaints else ())}


def _protected_news(
    protection: Protection, scan: ProtectedScan, by_git: set[str]
) -> tuple[list[str], dict[str, str | None]]:
    """A line for each changed file, and the first hash of each that the agent was told to put back."""
    project, lines = protection.project, []
    originals = dict(scan.last.get("originals", {}))
    for path in scan.changed():
        name = os.path.relpath(path, project.root)
        if path in originals and originals[path] == scan.hashes.get(path):
            del originals[path]
        elif not (name in by_git or _is_sanctioned(project, protection, scan, path)):
            originals.setdefault(path, scan.last["hashes"].get(path))
            deed = "changed" if path in scan.hashes else "deleted"
            lines.append(f"{name} is protected, and was {deed}. Put it back as it was. {ASK}")
    return lines, originals


def went_around(lines: list[str]) -> str | None:
    return listed("During that call, this went around featledger's gate:", lines, _CLOSE)


def changed_by_git(root: Path, old: str | None, new: str | None) -> set[str]:
    """What a switch, a pull or a reset changed since the last look. A new commit brings nothing in."""
    if not (old and new) or old == new:
        return set()
    names: set[str] = set()
    for (commit, why), (earlier, _) in pairwise(reflog(root, 200)):
        if not _OWN_COMMIT.match(why):
            with suppress(GitError):  # the commit may have been pruned
                names.update(changed_files(root, commit, earlier))
        if earlier == old:
            break
    return names


def _is_as_committed(project: Project, scan: ProtectedScan, path: str) -> bool:
    name = os.path.relpath(os.path.realpath(path), project.root)
    return project.committed(scan.head, name) is not None and not status(project.root, name)


def _is_sanctioned(project: Project, protection: Protection, scan: ProtectedScan, path: str) -> bool:
    """Put back as git has it, or a config or a lesson that a person accepted while the call ran."""
    if is_vouched_for(Path(path)):
        return True
    if path == str(project.root / CONFIG_NAME) and protection.accepted.spec_hash != scan.last["accepted"]:
        return True
    return scan.last["commit"] == scan.head.commit and _is_as_committed(project, scan, path)
