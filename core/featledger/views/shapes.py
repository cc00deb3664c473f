"""The JSON that scripts rely on. Add fields freely; rename or drop none."""

from dataclasses import asdict

from featledger.jobs.worktree import parting_commands
from featledger.model.events import Event
from featledger.model.findings import Finding
from featledger.model.jobs import Job
from featledger.model.runs import Blame, Report, Run
from featledger.model.snapshot import Entry, Snapshot

Shape = dict[str, object]


def status(snapshot: Snapshot) -> Shape:
    gate = snapshot.gate
    return {
        "total": len(snapshot.entries),
        "counts": dict(snapshot.counts),
        "proof": dict(snapshot.proofs),
        "vcr": {"proven": snapshot.vcr.proven, "activated": snapshot.vcr.activated},
        "gate": {"open": gate.open, "reason": gate.reason, "advice": gate.advice},
        "next": snapshot.next.id if snapshot.next else None,
        "auto_check": bool(snapshot.auto_check),
        "ledger": str(snapshot.ledger),
        "findings": [finding(each) for each in snapshot.findings],
    }


def finding(found: Finding) -> Shape:
    return {
        "kind": found.kind,
        "severity": found.severity,
        "id": found.id,
        "key": found.key,
        "commit": found.commit,
        "message": found.message,
        "advice": found.advice,
        "changes": [asdict(change) for change in found.changes],
    }


def audit_finding(found: Finding) -> Shape:
    shape = finding(found)
    names = ("kind", "message", "severity", "id", "commit", "changes")
    return {name: shape[name] for name in names} | {"ids": found.members, "line": found.line}


def event(each: Event) -> Shape:
    names = (
        "kind",
        "time",
        "source",
        "key",
        "id",
        "title",
        "commit",
        "subject",
        "changes",
        "count",
        "members",
    )
    return {name: getattr(each, name) for name in (*names, "note", "severity")} | {
        "changes": list(map(asdict, each.changes))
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
        "command": entry.item.command,
    }


def details(entry: Entry, snapshot: Snapshot, runs: list[Run]) -> Shape:
    return item(entry) | {
        "position": entry.item.position,
        "status_word": entry.item.status_word,
        "priority": entry.item.priority,
        "dependencies": entry.item.dependencies,
        "evidence": entry.item.evidence,
        "notes": entry.item.notes,
        "note": entry.note,
        "screenshots": entry.screenshots,
        "accepted": entry.accepted,
        "blame": blame(entry.blame) if entry.blame else None,
        "findings": [finding(each) for each in snapshot.findings if each.key == entry.key],
        "runs": [run(each) for each in runs],
    }


def blame(answer: Blame) -> Shape:
    return {
        "commit": answer.commit,
        "subject": answer.subject,
        "committed": answer.committed,
        "files": answer.files,
        "message": answer.message,
        "suspects": answer.suspects,
    }


def run(kept: Run) -> Shape:
    return {
        "verdict": kept.verdict,
        "running": kept.running,
        "summary": kept.summary,
        "command": kept.command,
        "commit": kept.commit,
        "started": kept.started,
        "seconds": kept.seconds,
        "log": str(kept.log),
    }


def report(outcome: Report) -> Shape:
    return {
        "results": [
            {
                "id": result.id,
                "verdict": result.verdict,
                "summary": result.summary,
                "effect": result.effect,
                "seconds": result.seconds,
                "log": str(result.log) if result.log else None,
            }
            for result in outcome.results
        ],
        "skipped": [{"id": each.id, "reason": each.reason} for each in outcome.skipped],
    }


def job(job: Job) -> dict[str, object]:
    shape = asdict(job)
    vcr = {name: shape.pop(name) for name in ("proven", "activated")}
    return shape | {
        "vcr": vcr,
        "cost": job.cost,
        "tries": job.tries(),
        "work": [asdict(work) | {"tries": job.tries(work.key)} for work in job.work],
        "commands": parting_commands(job),
    }
