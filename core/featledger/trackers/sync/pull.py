"""From the tracker: new issues, edits, and issues that were closed or deleted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from featledger.gate import backlog
from featledger.gate.synced import propose_wording
from featledger.model.errors import Refused
from featledger.model.notes import BacklogEntry
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import plural
from featledger.notes import remarks
from featledger.notes.backlog import bodies
from featledger.notes.backlog.outline import MAX_PARTS
from featledger.notes.backlog.reader import BACKLOG_BYTES
from featledger.notes.find import find_backlog
from featledger.notes.source import MAX_LINES
from featledger.project import Project
from featledger.store.links import Link
from featledger.trackers.entries import (
    entry_body,
    entry_text,
    is_shortened,
    item_wording,
    split_body,
    tags_in,
)
from featledger.trackers.importer import known_issues
from featledger.trackers.issue import Issue
from featledger.trackers.sync.session import Conflict, Session, link_to
from featledger.trackers.sync.ties import Local, Ties
from featledger.trackers.tracker import mark_of

_CLOSED = "it was closed in the tracker"
_FULL = 0.8  # of the limits of a backlog


def pull(session: Session, local: Local) -> None:
    _take_new(session, local)
    _find_closed(session, local)
    for link in list(session.links.values()):
        # One that is reopened shows among the matching, so the closed cost no request.
        if link.id in session.matching or not (link.closed or link.gone):
            with session.attending(link):
                _follow(session, local, link)


def review_title(link: Link) -> str:
    """The words of the backlog entry for an edit that no item's wording can show."""
    return f"Review the edit of issue {link.key}"


def _take_new(session: Session, local: Local) -> None:
    known = known_issues(session.project)
    new, adopted = [], []
    for issue in session.matching.values():
        link = session.links.get(issue.id) or link_to(issue)
        if link.is_part or mark_of(issue.body).startswith("part "):
            continue
        ties = local.ties(link)
        is_built = bool(ties.own or ties.parts)
        is_back = bool(ties.entries) and all(entry.remark.endswith(_CLOSED) for entry in ties.entries)
        if not is_built and (is_back or not (ties.entries or issue in known)):
            new.append(issue)
        elif issue.id not in session.links:
            # `import` brings no body, which therefore arrives now as an edit.
            is_bare = not is_built and any(not (entry.body or entry.done) for entry in ties.entries)
            with session.attending(link):
                link.done = is_built and session.has_closed(issue)
                adopted.append(replace(link, body="") if is_bare else link)
    session.save(*adopted)
    if left := len(new) - (fitting := _how_many_fit(session.project, new)):
        session.outcome.problems.append(
            f"The backlog has no room for {plural(left, 'more issue')}. Move old entries out."
        )
    new = new[:fitting]
    try:
        _add(session, new)
    except Refused:
        for issue in new:
            with session.attending(link_to(issue)):
                _add(session, [issue])


def _find_closed(session: Session, local: Local) -> None:
    """Links the issues that we closed from another clone, once a regression should reopen them."""
    for named in local.unlinked():
        if any(entry.proof is Proof.REGRESSED for entry in local.ties(named).items):
            with session.attending(named):
                issue = session.issue(named)
                if issue and issue.link.lower() == named.link and session.has_closed(issue):
                    session.save(replace(link_to(issue), done=True))


def _how_many_fit(project: Project, issues: Sequence[Issue]) -> int:
    """A backlog that is too long is not read at all, so room is left for what agents add."""
    path = find_backlog(project.root, project.ledger)
    data = path.read_bytes() if path and issues else b""
    size, lines = len(data), data.count(b"\n")
    for count, issue in enumerate(issues):
        added = "\n  ".join([entry_text(issue), *entry_body(issue)]).encode()
        size, lines = size + len(added), lines + added.count(b"\n") + 1
        if size > _FULL * BACKLOG_BYTES or lines > _FULL * min(MAX_LINES, MAX_PARTS / 2):
            return count
    return len(issues)


def _add(session: Session, issues: Sequence[Issue]) -> None:
    if not session.dry_run:
        backlog.add(session.project, list(map(entry_text, issues)), list(map(entry_body, issues)))
    links = list(map(link_to, issues))
    session.save(*links)
    for link in links:
        note = "\nIts text is shortened. The link leads to the rest." * is_shortened(link.body)
        session.pulled(link, "added", link.title + note)


def _follow(session: Session, local: Local, link: Link) -> None:
    before, ties = replace(link), local.ties(link)
    link.item = ties.own.key if ties.own else link.item
    issue = session.issue(link)
    link.gone = issue is None
    if issue is None:
        session.pulled(link, "gone", "It was deleted, moved or hidden. Its entry and items stay.")
    else:
        is_edited = (issue.title, issue.body) != (link.title, link.body)
        if is_edited and _take_edit(session, local, link, ties, issue):
            link.title, link.body = issue.title, issue.body
        if issue.closed != link.closed:
            link.closed = issue.closed
            entries = Local(session.project, session.links).ties(link).entries if is_edited else ties.entries
            waiting = [entry for entry in entries if not entry.done]
            if issue.closed and waiting and not session.dry_run:
                backlog.relay(session.project, waiting, f"{remarks.DROPPED} {_CLOSED}")
            session.pulled(link, "closed" if issue.closed else "reopened", issue.title)
    if link != before:
        session.save(link)


def _take_edit(session: Session, local: Local, link: Link, ties: Ties, issue: Issue) -> bool:
    """Brings an edit to where the issue now lives. Gives False if it waits for the person's choice."""
    new = replace(issue, key=link.key, link=link.link)
    old = replace(new, title=link.title, body=link.body)
    if (entry_text(old), entry_body(old)) == (entry_text(new), entry_body(new)):
        return True
    item = ties.own if ties.own in ties.items else None
    if item and len(tags_in(item.item.description)) <= 1:
        if not _edit_item(session, link, item, old, new):
            return False
        if split_body(old.body)[0] == split_body(new.body)[0] and not ties.parts:
            return True
    elif not ties.items:
        if not (entry := next((each for each in ties.entries if not each.done), None)):
            return True
        with suppress(Refused):  # as in a table, which has no room for a body
            return _edit_entry(session, link, entry, old, new)
    _ask_for_review(session, local, link, ties, new)
    return True


def _merged(session: Session, link: Link, fields: dict[str, tuple[str, str, str]]) -> dict[str, str] | None:
    """The fields to change, given each one's base, ours and theirs. None if both sides changed one."""
    changed = {name: each for name, each in fields.items() if each[2] not in each[:2]}
    clashing = [name for name, (base, ours, _) in changed.items() if ours != base]
    side = session.chosen.get(link.key)
    if clashing and side is None:
        session.unsettled.add(link.id)
        session.outcome.conflicts += (Conflict(link.key, link.link, n, *changed[n][1:]) for n in clashing)
        return None
    if clashing and side == "ours":
        session.pulled(link, "kept", f"Our {' and '.join(clashing)}")
    return {name: each[2] for name, each in changed.items() if side == "theirs" or name not in clashing}


def _edit_item(session: Session, link: Link, entry: Entry, old: Issue, new: Issue) -> bool:
    base, theirs = (item_wording(each, tagged=not link.is_part).as_texts() for each in (old, new))
    ours = {"description": entry.item.description, "steps": "\n".join(entry.item.steps)}
    made = dict(zip(ours, link.made_from, strict=False))
    # A sub-issue shows its item's words only roughly, as when it shortens the title.
    fields = {n: (base[n], base[n] if ours[n] == made.get(n) else ours[n], theirs[n]) for n in ours}
    if (taken := _merged(session, link, fields)) is None:
        return False
    if taken:
        wanted = ours | taken
        if not session.dry_run:
            steps = tuple(wanted["steps"].splitlines()) if "steps" in taken else entry.item.steps
            propose_wording(session.project, entry, wanted["description"], steps)
        session.edited.add(entry.key)
        session.pulled(link, "edited", f"{entry.id} waits for review.")
    return True


def _edit_entry(session: Session, link: Link, entry: BacklogEntry, old: Issue, new: Issue) -> bool:
    base, theirs = ("\n".join(entry_body(each)) for each in (old, new))
    ours = next((each for each in (base, theirs) if bodies.is_same(entry.body, [each])), entry.body)
    texts = remarks.as_words(entry_text(old)), entry.text, remarks.as_words(entry_text(new))
    if (taken := _merged(session, link, {"title": texts, "body": (base, ours, theirs)})) is None:
        return False
    if taken:
        if not session.dry_run:
            body = entry_body(new) if "body" in taken else None
            backlog.reword(session.project, entry, taken.get("title", entry.text), body)
        session.pulled(link, "edited", new.title)
    return True


def _ask_for_review(session: Session, local: Local, link: Link, ties: Ties, new: Issue) -> None:
    concerns = f"It concerns {list_ids(ties.items)}, and now reads:" if ties.items else "It now reads:"
    text, body = review_title(link), entry_body(replace(new, body=f"{concerns}\n{new.title}\n\n{new.body}"))
    session.unsettled.add(link.id)
    if any(each.text == text and not each.done and bodies.is_same(each.body, body) for each in local.backlog):
        return
    if not session.dry_run:
        backlog.add(session.project, [text], [body])
    session.pulled(link, "edited", f"The backlog has “{text}”.")
