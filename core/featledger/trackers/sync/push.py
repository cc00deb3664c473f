"""To the tracker: sub-issues, the status comment, questions and their answers, closing and reopening."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile, product, takewhile

from featledger.gate import backlog
from featledger.model.notes import BacklogEntry
from featledger.model.runs import Proof
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.notes import remarks
from featledger.store.links import Link
from featledger.trackers.entries import untagged
from featledger.trackers.issue import Issue
from featledger.trackers.sync import messages
from featledger.trackers.sync.pull import review_title
from featledger.trackers.sync.session import Change, Session, link_to, masked
from featledger.trackers.sync.ties import Local
from featledger.trackers.tracker import Comment, Message, mark_of

_ANSWER_LENGTH = 4000
_ACTIONS = {True: "close", False: "reopen"}


def settle(session: Session) -> None:
    """Finds out whether a closing or a reopening that got no reply was made.

    A person may have undone it since. Either way the issue has then been closed once more than we noted.
    """
    for link, (done, action) in product(list(session.links.values()), _ACTIONS.items()):
        if action in link.intents:
            with session.attending(link):
                issue = session.read_afresh(link)
                if issue and (issue.closed == done or session.tracker.closings(issue) > link.intents[action]):
                    link.done = link.closed = done
                del link.intents[action]
                session.save(link)


def push(session: Session, local: Local) -> None:
    for link in list(session.links.values()):
        with session.attending(link):
            _add_parts(session, local, link)
    asked: set[BacklogEntry] = set()
    # Parts first: a question belongs there, and a workflow may refuse to close an issue with open ones.
    for link in sorted(session.links.values(), key=lambda link: not link.is_part):
        ties = local.ties(link)
        if link.gone or not (shown := ties.items or [*filter(None, [ties.own])]):
            continue
        is_done = bool(ties.items) and all(map(local.is_done, ties.items))
        is_broken = any(entry.proof is Proof.REGRESSED for entry in ties.items)
        closing = not is_broken if link.done else is_done and not _is_unsettled(session, local, link)
        with session.attending(link):
            _report(session, link, messages.status(shown, is_done or link.done, closing))
        with session.attending(link):
            for entry in ties.items:
                for question in [each for each in local.questions(entry) if each not in asked]:
                    asked.add(question)
                    _ask(session, link, entry, question)
        with session.attending(link):
            if closing and not link.done and link.id not in session.unsettled:
                if session.writes and (waiting := [e for e in ties.entries if not e.done]):
                    backlog.done(session.project, waiting)  # a plan leaves its issue's entry open
                _set_done(session, link, True)
            elif is_broken and link.done:
                _set_done(session, link, False)


def _is_unsettled(session: Session, local: Local, link: Link) -> bool:
    """Whether the issue may by now ask for something other than what was proven."""
    title = review_title(link)
    return link.id in session.unsettled or any(each.text == title and not each.done for each in local.backlog)


def _write(session: Session, link: Link, action: str, lines: Sequence[str], send: Callable[[], None]) -> bool:
    """The one way to the tracker. Gives whether it wrote, or only listed the write."""
    if session.writes:
        send()
    listed = session.outcome.pushed if session.writes or session.dry_run else session.outcome.held
    listed.append(Change(link.key, link.link, action, "\n".join(lines)))
    return session.writes


def _add_parts(session: Session, local: Local, link: Link) -> None:
    ties = local.ties(link)
    if link.is_part or link.gone or link.closed or len(ties.items) < 2:
        return
    taken = {each.item for each in session.links.values()}
    for entry in ties.parts:
        if (
            entry.accepted
            and entry.key not in taken
            and (parent := session.issue(link))
            and parent.takes_parts
        ):
            with session.attending(link):
                _add_part(session, link, parent, entry)


def _add_part(session: Session, link: Link, parent: Issue, entry: Entry) -> None:
    title, message = messages.part(parent.id, entry)
    made = [*filter(None, [session.tracker.part(parent, message.mark)])]

    def send() -> None:
        if (tried_at := link.intents.get(message.mark)) is None:
            session.intend(link, message.mark, session.tracker.newest(parent))
        made.append(session.tracker.add_part(parent, title, message, tried_at))

    was_there = bool(made)
    if not was_there:
        _write(session, link, "sub_issue", [title, *message.lines], send)
    # A stand-in with no id, so that the writes that would follow are listed too.
    issue = masked(made[0]) if made else Issue(parent.tracker, title, f"{link.key}/{entry.id}")
    part = link_to(issue)
    part.id, part.item, part.is_part = issue.id or issue.key, entry.key, True
    part.made_from = [entry.item.description, "\n".join(entry.item.steps)]
    part.done = was_there and session.has_closed(issue)
    session.issues[part.id], session.links[part.id] = issue, part
    if made:
        link.intents.pop(message.mark, None)
        session.save(part, link)


def _comments(session: Session, issue: Issue) -> list[Comment]:
    return session.tracker.comments(issue) if issue.id else []


def _report(session: Session, link: Link, message: Message) -> None:
    if link.said == message.mark or not (issue := session.issue(link)):
        return
    ours = next((c for c in _comments(session, issue) if c.our_mark.startswith(messages.STATUS)), None)
    send = partial(session.tracker.comment, issue, message, ours)
    is_there = ours is not None and ours.our_mark == message.mark
    if is_there or _write(session, link, "update" if ours else "comment", message.lines, send):
        link.said = message.mark
        session.save(link)


def _ask(session: Session, link: Link, entry: Entry, question: BacklogEntry) -> None:
    message = messages.question(entry, question)
    if message.mark in link.answered or not (issue := session.issue(link)):
        return
    thread = list(dropwhile(lambda each: each.our_mark != message.mark, _comments(session, issue)))
    if not thread:
        _write(
            session, link, "question", message.lines, partial(session.tracker.comment, issue, message, None)
        )
    elif answer := _answer(session, issue, thread[1:]):
        if not session.dry_run:
            backlog.relay(session.project, [question], f"{remarks.ANSWER} {answer}")
        link.answered.append(message.mark)
        session.save(link)
        session.pulled(link, "answered", answer)


def _answer(session: Session, issue: Issue, later: Sequence[Comment]) -> str:
    """What people with write access said next, up to a further question of ours."""
    replies = dropwhile(lambda each: mark_of(each.text), later)
    said: list[str] = []
    for comment in takewhile(lambda each: not (said and each.our_mark.startswith("question")), replies):
        words = " ".join(line for line in mask(comment.text).splitlines() if not line.startswith(">")).strip()
        is_reply = words and comment.account and not mark_of(comment.text)
        if is_reply and session.tracker.may_write(issue, comment.account):
            said.append(f"{shorten(words, _ANSWER_LENGTH)} ({comment.author}, on {issue.tracker})")
    return untagged(remarks.as_words(" ".join(said)))


def _set_done(session: Session, link: Link, done: bool) -> None:
    """Acts once for each change on our side, so that a person's own closing or reopening stands."""
    action = _ACTIONS[done]
    issue = session.read_afresh(link) if session.writes else session.issue(link)
    if not issue or link.intents.keys() & _ACTIONS.values():  # which `settle` could not clear up
        return

    def send() -> None:
        session.intend(link, action, session.tracker.closings(issue))
        session.tracker.set_closed(issue, done)
        del link.intents[action]

    if issue.closed == done or _write(session, link, action, [], send):
        link.done = link.closed = done
        session.save(link)
