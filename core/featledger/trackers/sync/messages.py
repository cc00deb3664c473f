"""What we write to a tracker. It is masked, and holds nothing that a check printed."""

from collections.abc import Iterator, Sequence

from featledger.model.items import State, digest
from featledger.model.notes import BacklogEntry
from featledger.model.runs import WALK_THROUGH, Proof, Verdict
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import shorten, spaced
from featledger.notes.wording import without_ask
from featledger.trackers.entries import IMPORT_TAG
from featledger.trackers.tracker import TITLE_LENGTH, Code, Message, Point

STATUS = "status"
CLOSING = "-closing"  # ends the mark of a status with which we close the issue

_LINE_LENGTH = 600
_LINES = 40  # so that the whole stays under Jira's 32,767 characters


def status(items: Sequence[Entry], landed: bool, closing: bool) -> Message:
    """The run's commit and counts are left out of the mark, so that a recheck writes nothing."""
    lines = [line for entry in items for line in _standing(entry)]
    if all(map(_is_proven, items)):
        lines.append(
            "This is committed." if landed else "The issue closes once this is committed and verified."
        )
    mark = f"{STATUS} {digest(*lines)}{CLOSING * closing}"
    for entry in filter(_is_proven, items):
        if (run := entry.last_run) and run.verdict is Verdict.PASS and run.command == entry.item.command:
            code = run.commit.replace("*", " with local changes") or "no commit"
            lines.append(f"{entry.id} was verified at {code}: {run.summary}")
    return _message(lines, mark)


def _is_proven(entry: Entry) -> bool:
    proofs = (Proof.VERIFIED, Proof.ATTESTED, Proof.STALE)
    return entry.accepted and entry.proof in proofs and not entry.unconfirmed


def _standing(entry: Entry) -> Iterator[str]:
    run = entry.last_run
    if not entry.accepted:
        yield f"{entry.id}: its wording waits for review."
    elif not _is_proven(entry):
        why = f" {entry.note}" if entry.state in (State.BLOCKED, State.DEPRECATED) else ""
        standing = "in progress" if entry.standing in ("leased", "active") else spaced(entry.standing)
        yield f"{entry.id}: {standing}.{why}"
    elif entry.proof is Proof.ATTESTED or not entry.item.command or (run and run.command == WALK_THROUGH):
        yield f"{entry.id}: a person attested it."
    else:
        needs = " It fails without the feature." * (entry.strength == "strong")
        yield f"{entry.id}: its check passed.{needs}"
        yield Code(entry.item.command)


def question(entry: Entry, asked: BacklogEntry) -> Message:
    lines = [
        f"The agent has a question about {entry.id}:",
        Point(without_ask(asked.text)),
        *([Point(f"Since then: {asked.remark}")] if asked.remark else []),
        "The next comment from someone with write access answers it.",
    ]
    return _message(lines, f"question {digest(asked.text, asked.remark)}")


def part(parent: str, entry: Entry) -> tuple[str, Message]:
    """The title and the body of an item's sub-issue."""
    title, description = (
        IMPORT_TAG.sub("", each).strip() for each in (entry.item.title, entry.item.description)
    )
    title = shorten(mask(title or entry.id), TITLE_LENGTH)
    lines = [f"This is {entry.id} in the feature ledger.", *[description] * (description != title)]
    lines += ["Acceptance criteria:", *map(Point, entry.item.steps)] if entry.item.steps else []
    return title, _message(lines, f"part {digest(parent, entry.key)}")


def _message(lines: Sequence[str], mark: str) -> Message:
    kept = [type(line)(shorten(mask(line), _LINE_LENGTH)) for line in lines[:_LINES]]
    return Message(kept + ["The rest is left out."] * (len(lines) > _LINES), mark)
