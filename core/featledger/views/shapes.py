"""The JSON that scripts rely on. Add fields freely; rename or drop none."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from featledger.model.findings import Finding
from featledger.model.jobs import Job
from featledger.model.notes import BacklogEntry
from featledger.model.records import asdict
from featledger.model.runs import Blame, Report, Run
from featledger.model.snapshot import Entry, Snapshot
from featledger.store.artifacts import artifacts_of

if TYPE_CHECKING:  # each is loaded only by the verb that needs it
    from featledger.agents.doctor.diagnosis import Diagnosis
    from featledger.agents.setup.changes import Plan
    from featledger.audit.findings import Audit
    from featledger.curate.binding.binder import Suggestion
    from featledger.extract.finds import Find
    from featledger.extract.inventory import Inventory
    from featledger.model.events import Event
    from featledger.model.plans import DraftLedger, Remark
    from featledger.model.proving import Proving
    from featledger.model.timeline import Step
    from featledger.report.content import Digest
    from featledger.trackers.importer import Outcome
    from featledger.trackers.issue import Issue
    from featledger.trackers.sync.session import Outcome as Synced

Shape = dict[str, object]
_FINDS = ("routes", "pages", "actions", "commands", "models", "services", "tests", "todos")


def _pick(source: object, names: str) -> Shape:
    return {name: getattr(source, name) for name in names.split()}


def error(code: str, message: str) -> Shape:
    return {"error": {"code": code, "message": message}}


def status(snapshot: Snapshot) -> Shape:
    return {
        "total": len(snapshot.entries),
        "counts": dict(snapshot.counts),
        "proof": dict(snapshot.proofs),
        "vcr": _pick(snapshot.vcr, "proven activated"),
        "not_rechecked": snapshot.vcr.not_rechecked,
        "not_built": [entry.id for entry in snapshot.entries if entry.not_built],
        "gate": _pick(snapshot.gate, "open reason advice"),
        "next": snapshot.next.id if snapshot.next else None,
        "auto_check": bool(snapshot.auto_check),
        "ledger": str(snapshot.ledger),
        "findings": [finding(each) for each in snapshot.findings],
    }


def finding(found: Finding) -> Shape:
    shape = _pick(found, "kind severity id key commit message advice")
    return shape | {"changes": list(map(asdict, found.changes))}


def audit_finding(found: Finding) -> Shape:
    shape = finding(found)
    names = ("kind", "message", "severity", "id", "commit", "changes")
    return {name: shape[name] for name in names} | {
        "ids": found.members,
        "file": found.file or None,
        "line": found.line,
    }


def item(entry: Entry) -> Shape:
    return {
        "id": entry.id,
        "key": entry.key,
        "title": entry.item.title,
        "description": entry.item.description,
        "steps": entry.item.steps,
        "category": entry.item.category,
        "state": entry.state,
        "proof": entry.proof,
        "strength": entry.strength,
        "unconfirmed": entry.unconfirmed,
        "not_built": entry.not_built or None,
        "command": entry.item.command,
        "unsure": entry.item.unsure or None,
        "lease": asdict(entry.holder) if entry.holder else None,
    }


def details(entry: Entry, snapshot: Snapshot, runs: list[Run]) -> Shape:
    from featledger.ledger.other_fields import other_fields
    from featledger.snapshot.evidence import galleries
    from featledger.views.items import belief, findings_of  # late: it loads the diffs

    return item(entry) | {
        **_pick(entry.item, "position status_word priority dependencies evidence notes cwd"),
        **_pick(entry, "note accepted"),
        "other_fields": other_fields(entry.item),
        "screenshots": [str(each.path) for shown in galleries(entry, runs) for each in shown.pictures],
        "belief": belief(entry) or None,
        "blame": blame(entry.blame) if entry.blame else None,
        "findings": [finding(each) for each in findings_of(entry, snapshot)],
        "runs": [run(each) for each in runs],
    }


def blame(answer: Blame) -> Shape:
    return _pick(answer, "commit subject committed files message suspects")


def run(kept: Run) -> Shape:
    return _pick(kept, "verdict objections running reason control command commit started seconds") | {
        "summary": kept.line,
        "log": str(kept.log),
        "artifacts": str(folder) if (folder := artifacts_of(kept.log)).is_dir() else None,
    }


def report(outcome: Report) -> Shape:
    results = [
        _pick(each, "id verdict passed objections complaint reason control effect seconds")
        | {"strength": each.grounds.strength, "summary": each.line, "log": each.log and str(each.log)}
        for each in outcome.results
    ]
    return {"results": results, "skipped": [_pick(each, "id reason") for each in outcome.skipped]}


def event(each: "Event") -> Shape:
    shape = _pick(each, "kind time source key id title commit subject count members note severity")
    return shape | {"changes": list(map(asdict, each.changes))}


def step(each: "Step") -> Shape:
    return _pick(each, "commit time author subject ids keys broke") | {
        "size": asdict(each.size) if each.size else None,
        "journal": list(map(asdict, each.journal)),
        "events": list(map(event, each.events)),
    }


def job(job: Job) -> Shape:
    from featledger.views.jobs import parting_commands  # late: it loads the labels

    shape = asdict(job)
    vcr = {name: shape.pop(name) for name in ("proven", "activated")}
    return shape | {
        "vcr": vcr,
        "cost": job.cost,
        "tries": job.tries(),
        "work": [asdict(work) | {"tries": job.tries(work.key)} for work in job.work],
        "commands": list(parting_commands(job).values()),
    }


def settled(reviews: Sequence[Finding], entry: Entry | None) -> Shape:
    return (item(entry) if entry else {}) | {"settled": list(map(finding, reviews))}


def undo_step(change: str, skipped: bool, following: str | None) -> Shape:
    return {"change": change, "skipped": skipped, "next": following}


def suggestions(entry: Entry, found: "Sequence[Suggestion]") -> Shape:
    shown = [_pick(each, "command file test score tests why stated rival") for each in found]
    return _pick(entry, "id key") | {"command": entry.item.command, "suggestions": shown}


def backlog_entry(entry: BacklogEntry) -> Shape:
    return _pick(entry, "n text done path question remark line path_line section body criteria priority")


def proving(found: "Proving", taken: Report) -> Shape:
    items = [
        {name: getattr(each, name) for name in ("id", "key", "outcome", "command", "strength", "why")}
        | {"tests": [test._asdict() for test in each.tests], "blame": each.blame and asdict(each.blame)}
        | {"written": [name for name, _ in each.written], "needs_eye": each.needs_eye}
        | {"second_turn": each.second_turn or None}
        for each in found.items
    ]
    return {
        "items": items,
        "taken": [result.id for result in taken.results],
        "cancelled": found.cancelled,
        "problem": found.problem or None,
        "setup_command": found.setup_command or None,
    }


def synced(outcome: "Synced") -> Shape:
    lists = ("pulled", "pushed", "held", "conflicts")
    shape: Shape = {name: [each._asdict() for each in getattr(outcome, name)] for name in lists}
    return shape | {"problems": outcome.problems}


def imported(outcome: "Outcome") -> Shape:
    def named(issue: "Issue") -> Shape:
        return {"key": issue.key or None, "title": issue.title, "link": issue.link or None}

    return {
        "added": [named(issue) | _pick(entry, "n text") for issue, entry in outcome.added],
        "skipped": [named(issue) | {"reason": reason} for issue, reason in outcome.skipped],
    }


def audit(outcome: "Audit") -> Shape:
    return {
        "findings": list(map(audit_finding, outcome.findings)),
        "results": [_pick(each, "id verdict reason") | {"summary": each.line} for each in outcome.results],
        "approvals": [_pick(each, "item kind who date") for each in outcome.approvals],
    } | _pick(outcome, "ledger base scope")


def digest(content: "Digest", format: str, text: str) -> Shape:
    sections: dict[str, list[Shape]] = {}
    for section in content.sections:
        sections.setdefault(section.name, []).extend(map(asdict, section.rows))
    told = {name: value for name, value in asdict(content).items() if name != "shots"}
    return told | {"sections": sections, format: text}


def diagnosis(found: "Diagnosis") -> Shape:
    return {"red_flags": found.red_flags, **asdict(found)}


def setup_plan(plan: "Plan", applied: bool) -> Shape:
    named = ((plan.name(change.path), change) for change in plan.changes)
    changes = [{"path": name, "action": each.action, "diff": each.diff(name)} for name, each in named]
    shape: Shape = {"root": str(plan.project.root), "applied": applied, "changes": changes}
    return shape | _pick(plan, "agents notes still_needed")


def draft_ledger(
    draft: "DraftLedger", added: Mapping[int, Entry], remarks: Sequence["Remark"]
) -> dict[str, object]:
    items = [
        {
            "id": added[each.place].id if added else None,
            "place": each.place,
            "description": each.wording.description,
            "category": each.wording.category,
            "steps": each.wording.steps,
            "command": each.wording.command or None,
            "after": each.needs,
        }
        for each in draft.proposal.items
    ]
    return {
        "written": bool(added),
        "plan": draft.plan,
        "items": items,
        "remarks": [remark._asdict() for remark in (*draft.proposal.remarks, *remarks)],
        "uncovered": [{"line": part.line, "text": part.text} for part in draft.uncovered],
        "problem": draft.problem or None,
    }


def inventory(found: "Inventory") -> Shape:
    shape = _pick(found, "known")
    for kind in (*_FINDS, "unexplained_tables"):
        shape[kind] = list(map(_find, getattr(found, kind)))
    return shape | {
        "candidates": [
            _pick(each, "description category steps command tested score")
            | {"sources": [place._asdict() for place in each.sources]}
            for each in found.candidates
        ],
        "orphans": [orphan._asdict() for orphan in found.orphans],
        "unparsed": [{"file": file, "reason": reason} for file, reason in found.unparsed.items()],
    }


def _find(find: "Find") -> Shape:
    from dataclasses import fields

    return {each.name: getattr(find, each.name) for each in fields(find) if each.name not in ("uses", "case")}
