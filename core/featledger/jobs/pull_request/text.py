"""A pull request's title and body: what was proven, and what was not."""

from featledger.agents.held_back import why_held
from featledger.model.jobs import Job, Work
from featledger.model.runs import Proof
from featledger.model.secrets import mask
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import money, plural, shorten, spaced
from featledger.trackers.github_text import code_span, inert

_ROWS = 50  # of a section: GitHub refuses a body of over 65,536 characters
_PROVEN = (Proof.VERIFIED, Proof.ATTESTED)


def title(job: Job) -> str:
    done = {work.key: work for work in job.work if work.is_done}
    said = job.setup.description.strip().partition("\n")[0]
    if not said and done:
        said = next(iter(done.values())).title + f", and {len(done) - 1} more" * (len(done) > 1)
    return shorten(mask(said) or f"The work of job {job.number}", 100)


def body(job: Job, snapshot: Snapshot) -> str:
    entries = {entry.key: entry for entry in snapshot.entries}
    worked = {work.key: work for work in job.work if work.key in entries}
    proven = [_proven(entries[key]) for key in worked if entries[key].proof in _PROVEN]
    reviews = {key: work.held for key, work in worked.items() if work.held}
    reviews |= {key: f"{why_held(entry)}." for key, entry in entries.items() if entry.objections}
    doubtful = [
        _doubtful(entry, worked.get(key))
        for key, entry in entries.items()
        if entry.proof is Proof.REGRESSED or (key in worked and entry.proof not in _PROVEN)
        if key not in reviews
    ]
    others = sum(entry.proof is Proof.VERIFIED for key, entry in entries.items() if key not in worked)
    cost = "" if job.cost is None else f", {money(job.cost)}"
    blocks = [
        _text(job.setup.description, 2000),
        f"An agent wrote this in a featledger job ({plural(job.tries(), 'coding turn')}{cost}). "
        f"As of {snapshot.head.commit}, the verified completion rate (VCR) is "
        f"{snapshot.vcr.ratio}{snapshot.vcr.caveat}, "
        f"with {plural(others, 'other item')} verified on this code.",
        *_section("Needs your review", [_held(entries[key], why) for key, why in reviews.items()]),
        *_section("Proven", proven),
        *_section("Not proven", doubtful),
        "A pass shows that an item's command passed. Whether its tests ask enough needs a reader.",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(heading: str, rows: list[str]) -> list[str]:
    more = [f"- and {len(rows) - _ROWS} more"] * (len(rows) > _ROWS)
    return [f"## {heading}", "\n".join(rows[:_ROWS] + more)] if rows else []


def _proven(entry: Entry) -> str:
    if entry.proof is Proof.ATTESTED or not entry.item.command:
        return f"{_name(entry)}: attested by a person"
    summary = f" ({_text(entry.last_run.summary, 80)})" if entry.last_run and entry.last_run.summary else ""
    return f"{_name(entry)}: {code_span(shorten(mask(entry.item.command), 160))} passed{summary}"


def _doubtful(entry: Entry, work: Work | None) -> str:
    note = f". {_text(entry.note, 160)}" if entry.note else ""
    aside = f" (half-done work is on the local branch {code_span(work.aside)})" if work and work.aside else ""
    return f"{_name(entry)}: {spaced(entry.standing)}{note}{aside}"


def _held(entry: Entry, why: str) -> str:
    return f"{_name(entry)}: not proven. {_text(why, 500)}"


def _name(entry: Entry) -> str:
    return f"- **{_text(entry.id, 40)}** {_text(entry.item.description, 160)}"


def _text(text: str, length: int) -> str:
    return inert(shorten(mask(text), length))
