"""What an agent needs to know as it starts, in under 500 tokens."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featledger.agents.held_back import RULE, why_held
from featledger.agents.lessons_file import read_lessons
from featledger.agents.token_budget import clip, clip_list, cost, share
from featledger.model.items import State
from featledger.model.rules import is_open_regression
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry, Snapshot
from featledger.notes import remarks
from featledger.notes.wording import without_ask
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.parts import assemble, read_notes
from featledger.views.labels import passing_count

TOKENS = 490
_RULES = f"Never edit a status yourself. {RULE} `featledger show ID` gives an item in full."
_PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}")
_COSTLIEST_ID = 20
_OWN_TOKEN = re.compile(r"[A-Za-z]{1,6}|\d{1,2}|[^ ]")


class BriefLine(NamedTuple):
    """One line: our label, then the project's words, which are cut to fit."""

    label: str
    texts: Sequence[str] = ()
    weight: int = 1
    keep_end: bool = False
    least: int = 32  # tokens for each text shown; a shorter piece would tell nothing
    surcharge: int = 0  # for ids in the label, which cost more than our words


def take_brief(project: Project, snapshot: Snapshot | None = None) -> str:
    return brief(with_notes(project, snapshot or take_snapshot(project)), read_lessons(project))


def with_notes(project: Project, snapshot: Snapshot) -> Snapshot:
    return assemble(snapshot, read_notes(project))


def brief(snapshot: Snapshot, lessons: Sequence[str] = ()) -> str:
    proven = f"{snapshot.vcr.proven} proven{snapshot.vcr.caveat}"
    lead = BriefLine(f"Ledger: {passing_count(snapshot)} passing, {proven}. {_RULES}")
    learnt = _filled(BriefLine("Lessons:", lessons, 6))
    return _fit(
        [lead, *_work(snapshot, snapshot.next, "featledger "), *_background(snapshot), *learnt], TOKENS
    )


def background(snapshot: Snapshot, tokens: int) -> str:
    """The brief without the item and the lessons, for a prompt that gives those in full."""
    return _fit(list(_background(snapshot)), tokens)


def work_order(snapshot: Snapshot, entry: Entry | None, tokens: int) -> str:
    """The brief of one item alone, for a caller whose tools have the verbs' names."""
    return _fit(list(_work(snapshot, entry, "")), tokens)


def reference(entry: Entry, snapshot: Snapshot) -> str:
    """How to name the item in a command: its id, or its position if that is ambiguous, long or odd."""
    plain = _PLAIN_ID.fullmatch(entry.id) and cost(entry.id) <= _COSTLIEST_ID
    if plain and sum(other.item.own_id == entry.id for other in snapshot.entries) == 1:
        return entry.id
    return f"@{entry.item.position}"


def _fit(parts: Sequence[BriefLine], tokens: int) -> str:
    # Our own words are plain English, which is cheap.
    room = tokens - sum(len(_OWN_TOKEN.findall(part.label)) + part.surcharge + 1 for part in parts)
    needs = [sum(cost(clip(text, room)) + 1 for text in part.texts[:room]) for part in parts]
    shares = share(room, needs, [part.weight for part in parts])
    return "\n".join(
        f"{part.label} {_cut(part, own)}".rstrip() for part, own in zip(parts, shares, strict=True)
    )


def _cut(part: BriefLine, tokens: int) -> str:
    if len(part.texts) == 1:
        return clip(part.texts[0], tokens, keep_end=part.keep_end)
    return clip_list(part.texts, tokens, part.least)


def _filled(*parts: BriefLine) -> Iterator[BriefLine]:
    return (part for part in parts if any(part.texts))


def _work(snapshot: Snapshot, entry: Entry | None, program: str) -> Iterator[BriefLine]:
    if entry is None:
        yield _no_work(snapshot)
        return
    item, run = entry.item, entry.last_run
    active = entry.state is State.ACTIVE
    mend = "False claim, mend first" if entry.never_worked else "Regressed, mend first"
    role = "Active" if active else mend if entry.proof is Proof.REGRESSED else "Next"
    words = item.description if item.title in item.description else f"{item.title}: {item.description}"
    failed = f"{run.verdict}: {run.line}" if run and run.verdict not in (None, Verdict.PASS) else ""
    name = reference(entry, snapshot)
    yield BriefLine(f"{role}:", [f"{name} {words}"], 7)
    yield from _filled(
        BriefLine("Steps:", item.steps, 7),
        BriefLine("Command:", [item.command or ""], 4),
        BriefLine("Scope:", item.scope, 3),
        BriefLine("Last run:", [failed], 2),
    )
    begin = "Build it" if active else f"Run `{program}start {name}`, build it"
    bound = bool(item.command or entry.accepted_command)
    bind = "" if bound else f" and a test of it, `{program}bind {name} --command CMD`"
    orders = f"{begin}{bind}, then `{program}verify {name}`. If stuck: `{program}block {name} --reason TEXT`."
    yield BriefLine(orders, surcharge=(3 if bound else 4) * (cost(name) - len(_OWN_TOKEN.findall(name))))


def _no_work(snapshot: Snapshot) -> BriefLine:
    gate, counts = snapshot.gate, snapshot.counts
    if not gate.open:
        return BriefLine("The gate is closed:", [f"{gate.reason}. {gate.advice}"], 7)
    if not snapshot.entries:
        return BriefLine("The ledger has no items yet.")
    if left := len(snapshot.entries) - counts[State.PASSING] - counts[State.DEPRECATED]:
        return BriefLine(f"Nothing can start. Of {left} unfinished, {counts[State.BLOCKED]} blocked.")
    return BriefLine("Nothing is left to build.")


def _background(snapshot: Snapshot) -> Iterator[BriefLine]:
    entries = snapshot.entries
    regressed = [entry for entry in entries if is_open_regression(entry) and entry is not snapshot.next]
    deprecated = [entry for entry in entries if entry.state is State.DEPRECATED]
    deprecated.sort(key=lambda entry: -(entry.since or 0))
    journal = snapshot.journal.entries
    yield from _filled(
        BriefLine("Regressed:", _named([each for each in regressed if not each.never_worked]), 3, least=10),
        BriefLine("False claims:", _named([each for each in regressed if each.never_worked]), 3, least=10),
        BriefLine("Held back:", [why_held(each) for each in entries if each.objections], 3, least=20),
        BriefLine("Answered in the backlog:", _answers(snapshot), 5),
        BriefLine(
            "Journal ends:", [f"{last.title} {last.body}".strip() for last in journal[:1]], 4, keep_end=True
        ),
        BriefLine("Deprecated, do not rebuild:", _named(deprecated), 3, least=20),
    )


def _named(entries: Sequence[Entry]) -> list[str]:
    return [f"{entry.id} {entry.item.title}" for entry in entries]


def _answers(snapshot: Snapshot) -> list[str]:
    """The answered questions, latest first. The answer leads, since the end is what gets cut."""
    return [
        f"#{entry.n} {entry.remark.rpartition(remarks.ANSWER)[2].strip()} (Q: {without_ask(entry.text)})"
        for entry in reversed(snapshot.backlog.entries)
        if not entry.done and remarks.answers(entry.remark)
    ]
