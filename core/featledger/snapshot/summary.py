"""A snapshot with all the workbench's findings and no timeline, quick enough for `status` and `show`."""

import time
from pathlib import Path
from typing import Any

from featledger.git.fingerprint import signature
from featledger.model.findings import Change, Finding, FindingKind, Remedy, Severity, worst_first
from featledger.model.items import State, digest
from featledger.model.records import asdict, replace
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger.snapshot.findings.not_built import mark_not_built
from featledger.snapshot.first_opening import finish_first_opening
from featledger.store.cache import read_cache, write_cache


def take_snapshot_with_findings(project: Project) -> Snapshot:
    """Take a snapshot. The history's findings are worked out again only when what they rest on changes."""
    # Read first, so that a write in between can only make the cache miss.
    written = _modified(project.store.stamp, project.ledger)
    core = take_snapshot(project)
    if project.repository is None or core.head.commit is None:
        return with_not_built(project, core)
    cache = project.store.folder / f"work-{digest(str(project.ledger))}.json"
    key = [
        core.head.branch,
        core.head.commit,
        core.code or project.code(core.config).fingerprint,
        written,
        _modified(project.repository.common_dir / "shallow"),
        digest(" ".join([entry.proof for entry in core.entries])),
        # One finding says how long an item has been active.
        time.time() // 60 if core.counts[State.ACTIVE] else 0,
    ]
    if (known := read_cache(cache, key)) is not None:
        findings, unbuilt = tuple(map(_to_finding, known["findings"])), known["not_built"]
    else:
        from featledger.snapshot.full import read_history  # late: it loads the replay

        if not core.store_problem and finish_first_opening(project):
            return take_snapshot_with_findings(project)
        history = read_history(project, core, commits=False)
        findings, unbuilt = history.findings, history.not_built
        if not (history.timeline.problem or core.store_problem or project.read_only):
            write_cache(cache, {"findings": list(map(asdict, findings)), "not_built": unbuilt}, key)
    return mark_not_built(replace(core, findings=worst_first([*core.findings, *findings])), unbuilt)


def with_not_built(project: Project, core: Snapshot) -> Snapshot:
    """The snapshot with the claims that were never built, and none of the other findings about the work."""
    if not core.proofs[Proof.CLAIMED]:
        return core
    from featledger.snapshot.not_built import not_built  # late: a cached `status` needs none of it

    return mark_not_built(core, not_built(project, core.entries, config=core.config))


def _modified(*paths: Path) -> list[str]:
    return [signature(path.stat()) if path.exists() else "" for path in paths]


def _to_finding(body: dict[str, Any]) -> Finding:
    typed: dict[str, Any] = {
        "kind": FindingKind(body["kind"]),
        "severity": Severity(body["severity"]),
        "changes": tuple(Change(**change) for change in body["changes"]),
        "actions": tuple(map(Remedy, body["actions"])),
        "members": tuple(body["members"]),
    }
    return Finding(**body | typed)
