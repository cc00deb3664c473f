"""One audit, from start to end."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from featledger.audit.controls import Controls, Passed
from featledger.audit.findings import ALLOWABLE, Audit
from featledger.audit.rerun import Rerun, rerun
from featledger.audit.schema import check_schema
from featledger.comparison.branch import Branch
from featledger.comparison.subject import Subject, config_in
from featledger.controls.branch_tests import BranchTests
from featledger.controls.other_code import Check
from featledger.controls.scratch import Scratch
from featledger.git.code_files import code_filter
from featledger.git.objects import Blobs
from featledger.git.repository import find_repository
from featledger.ledger.editor import Editor
from featledger.ledger.find import find_ledger, read_bytes
from featledger.ledger.reader import Ledger
from featledger.model.approvals import COMMIT_IT, Approval
from featledger.model.config import APPROVALS_NAME, Config
from featledger.model.errors import ConfigError, GitError, LedgerError, NothingToRun, Refused, UsageError
from featledger.model.findings import Finding, FindingKind, Severity, warning
from featledger.model.items import Item
from featledger.model.runs import Result, Verdict
from featledger.model.text import name_some
from featledger.notes.find import is_note
from featledger.project import Project, home_of
from featledger.snapshot.findings.work import committed_findings

# A commit may tell the truth about these. It is the merge that needs a person.
_HONEST = (FindingKind.REGRESSION, FindingKind.DEPRECATED, FindingKind.NO_BASE, FindingKind.SHALLOW)
_NO_VERDICT = (Verdict.ERROR, Verdict.EMPTY)


def audit(
    start: Path,
    *,
    ledger: Path | None = None,
    base: str | None = None,
    staged: bool = False,
    again: Rerun | None = None,
    allow: Collection[str] = (),
    read_only: bool = False,
) -> Audit:
    if unknown := [kind for kind in allow if kind not in ALLOWABLE]:
        kinds = ", ".join(sorted(ALLOWABLE))
        raise UsageError(f"{unknown[0]!r} is no kind of finding. The kinds are: {kinds}.")
    if again and read_only:
        raise Refused("The project was opened read-only, so nothing is rerun.")
    if again and staged:
        raise UsageError("A rerun tests the working tree, not what is staged. Use --staged or --rerun.")
    start = start.resolve()
    ledger = ledger and start / ledger
    # A branch may have deleted the ledger's folder with it.
    folder = next(filter(Path.is_dir, ledger.parents)) if ledger else start
    repository = find_repository(folder)
    if repository is None:
        raise GitError(f"An audit reads git, and {folder} is in no repository.")
    with Blobs(repository.root) as blobs:
        subject = Subject(repository, blobs, start, ledger, base, staged)
        name = subject.name or subject.base_name
        if name is None:
            return _never_committed(subject, start, ledger, again)
        findings, results, approvals = _examine(subject, name, again)
    allow = (*allow, *(_HONEST if staged else ()))
    lowered = [
        replace(finding, severity=Severity.WARNING) if finding.kind in allow else finding
        for finding in (*subject.base.findings, *findings)
    ]
    lowered.sort(key=lambda finding: not finding.is_error)
    return Audit(name, subject.since, _scope(subject, name), tuple(lowered), tuple(results), tuple(approvals))


def _never_committed(subject: Subject, start: Path, ledger: Path | None, again: Rerun | None) -> Audit:
    root = subject.repository.root
    path = ledger or find_ledger(start, root)[0]
    read_bytes(path)
    name = (path.parent.resolve() / path.name).relative_to(root).as_posix()
    message = f"{name} is not {'staged' if subject.staged else 'committed'}, and an audit reads only git."
    if again:
        raise NothingToRun(f"{message} Commit it first.")
    return Audit(name, subject.since, "Nothing was audited.", (warning(FindingKind.UNCOMMITTED, message),))


def _examine(
    subject: Subject, name: str, again: Rerun | None
) -> tuple[list[Finding], list[Result], list[Approval]]:
    history = subject.history
    if subject.name is None:
        message = f"The ledger {name} is gone. Put it back; if it was moved, name it with --ledger PATH."
        return [Finding(FindingKind.DELETED, Severity.ERROR, message)], [], []
    try:
        ledger = subject.tree.ledger(name)
    except LedgerError as error:
        commit = history.latest.commit if history.latest and not subject.staged else None
        return [Finding(FindingKind.UNPARSABLE, Severity.ERROR, error.message, commit=commit)], [], []
    branch = subject.branch(ledger.items)
    findings = branch.findings()
    if subject.staged:
        # A hook that refused every later commit for an old fault would only be switched off.
        old = subject.committed_errors()
        findings = [replace(f, severity=Severity.WARNING) if (f.kind, f.id) in old else f for f in findings]
    config, about_config = _config(subject, branch, again is not None)
    findings += [*_moved(subject), *about_config, *check_schema(ledger.items)]
    if not subject.staged:
        findings += _about_the_work(subject, ledger)
        findings += _uncommitted(subject, name, config, again is not None)
    results: list[Result] = []
    honoured: list[Approval] = []
    if again:
        claims = list(branch.claims_without_command()) if subject.since else []
        told = {claim.position for claim in claims}
        others = [item for item in ledger.items if item.position not in told]
        standards, honoured = _standards(subject, branch, ledger.items)
        root = subject.repository.root
        failures, results, passed = rerun(root, home_of(root / name, root), others, standards, config, again)
        failures = list(_with_advice_to_accept(failures, branch, standards))
        objections, waivers = _controls(subject, name, branch, ledger.items, passed, config, again)
        findings = [*_open_to_a_walk(failures, results, branch), *objections, *claims, *findings]
        honoured += waivers
    findings, lowering = _with_approvals(subject, branch, findings)
    return _with_lines(findings, ledger), results, list(dict.fromkeys(lowering + honoured))


def _controls(
    subject: Subject,
    name: str,
    branch: Branch,
    items: Sequence[Item],
    passed: Mapping[int, Check],
    config: Config,
    how: Rerun,
) -> tuple[list[Finding], list[Approval]]:
    """What the controls hold against the checks that passed, and the approvals that spared one."""
    if not (passed and subject.since) or how.cancel.is_set():
        return [], []
    root, claims = subject.repository.root, {item.position for item in branch.new_claims()}
    project = Project(root, (root / name,), subject.repository, read_only=True)
    approvals = subject.added_approvals(subject.since, _approvals(subject)).values()
    scratch = Scratch(project, config, how.cancel, how.listener.started, how.listener.output)
    with closing(scratch), closing(BranchTests(project, config, subject.since, approvals)) as tests:
        due = [Passed(items[at - 1], check, at in claims) for at, check in sorted(passed.items())]
        findings = Controls(scratch, tests).findings(due)
    if how.cancel.is_set():
        findings.append(Finding(FindingKind.CANCELLED, Severity.ERROR, "Stopped before the controls ended."))
    return findings, tests.honoured


def _approvals(subject: Subject) -> bytes | None:
    return subject.tree.read(APPROVALS_NAME) if subject.tree.real_name(APPROVALS_NAME) else None


def _standards(
    subject: Subject, branch: Branch, items: Sequence[Item]
) -> tuple[dict[int, Item], list[Approval]]:
    """By position, the version of an item that a rerun uses: the base's, or one that a person approved."""
    standards, honoured, approvals = dict(branch.at_base), [], _approvals(subject)
    for rebinding in branch.rebindings():
        if rebinding.position and (approval := subject.approval_of(rebinding, branch, approvals)):
            standards[rebinding.position] = items[rebinding.position - 1]
            honoured.append(approval)
    return standards, honoured


def _with_advice_to_accept(
    failures: Sequence[Finding], branch: Branch, standards: Mapping[int, Item]
) -> Iterator[Finding]:
    """Says, where the base's command failed in place of the branch's, how to approve the branch's."""
    rebound = {each.position for each in branch.rebindings()}
    waiting = {at for at, old in branch.at_base.items() if at in rebound and standards[at] is old}
    for failure in failures:
        if failure.is_error and failure.position in waiting:
            failure = replace(failure, message=f"{failure.message.rstrip('.')}. {_how_to_accept(failure)}")
        yield failure


def _open_to_a_walk(
    failures: Sequence[Finding], results: Sequence[Result], branch: Branch
) -> Iterator[Finding]:
    """Makes approvable each new claim whose command gave no verdict. One that failed never is."""
    undecided = {result.id for result in results if result.verdict in _NO_VERDICT}
    undecided -= {result.id for result in results if result.verdict not in _NO_VERDICT}
    hashes = {claim.position: claim.change_hash for claim in branch.claims_that_may_not_run()}
    for failure in failures:
        walkable = failure.kind is FindingKind.RERUN_FAILED and failure.id in undecided
        yield replace(failure, change_hash=hashes.get(failure.position, "")) if walkable else failure


def _with_approvals(
    subject: Subject, branch: Branch, findings: Sequence[Finding]
) -> tuple[list[Finding], list[Approval]]:
    """Lowers each error that a person approved, and says how to approve the others."""
    approvals = _approvals(subject)
    on_disk = subject.repository.root / APPROVALS_NAME
    uncommitted = on_disk.read_bytes() if on_disk.is_file() else None
    judged, honoured = [], []
    for finding in findings:
        if approval := subject.approval_of(finding, branch, approvals):
            honoured.append(approval)
            finding = replace(finding, severity=Severity.WARNING, message=f"Approved: {finding.message}")
        elif subject.approval_of(finding, branch, uncommitted):
            finding = replace(finding, message=f"{finding.message} Git lacks its approval. {COMMIT_IT}")
        elif finding.change_hash:
            finding = replace(finding, message=f"{finding.message.rstrip('.')}. {_how_to_approve(finding)}")
        judged.append(finding)
    return judged, honoured


def _how_to_approve(finding: Finding) -> str:
    id = shlex.quote(finding.id or "list")
    if finding.kind in (FindingKind.NO_COMMAND, FindingKind.RERUN_FAILED):
        return f"A person who saw it work can run `featledger attest {id} --note TEXT`. {COMMIT_IT}"
    return _how_to_accept(finding)


def _how_to_accept(finding: Finding) -> str:
    id = shlex.quote(finding.id or finding.key or "list")
    return f"If the change is meant, a person runs `featledger accept {id}`. {COMMIT_IT}"


def _moved(subject: Subject) -> Iterator[Finding]:
    old, new = subject.base_name, subject.name
    if old and old != new:
        message = f"The ledger was moved from {old} to {new}."
        if subject.tree.real_name(old):
            message = (
                f"{new} is now opened in place of {old}, and is compared with it. --ledger PATH picks one."
            )
        yield warning(FindingKind.RENAMED, message)


def _config(subject: Subject, branch: Branch, needed: bool) -> tuple[Config, list[Finding]]:
    """The branch's config, with the base's `check`, variables and servers unless a person approved."""
    base = subject.base_config
    try:
        own = config_in(subject.tree)
    except ConfigError as error:
        if needed and not base.check:
            raise
        return base, [warning(FindingKind.BAD_CONFIG, error.message)]
    if not (changed := subject.config_change(own)):
        return own, []
    if subject.approval_of(changed, branch, _approvals(subject)):
        return own, [changed]
    changed = replace(changed, message=f"{changed.message} A rerun uses the base's.")
    env, server = {**own.env, **base.env}, base.server or own.server
    return replace(own, check=base.check or own.check, env=env, server=server), [changed]


def _about_the_work(subject: Subject, ledger: Ledger) -> Iterator[Finding]:
    positions = {item.id: item.position for item in ledger.items}
    for found in committed_findings(subject.repository, ledger, subject.history, subject.since or "HEAD"):
        first = next(iter(found.members), "")
        id, message = first if len(found.members) == 1 else None, f"{found.message}. {found.advice}"
        yield replace(found, severity=Severity.WARNING, message=message, id=id, position=positions.get(first))


def _uncommitted(subject: Subject, name: str, config: Config, reruns: bool) -> Iterator[Finding]:
    is_code = code_filter(lambda path: is_note(path, name), config.ignore)
    changed = [
        path for path in subject.repository.uncommitted() if path == name or (reruns and is_code(path))
    ]
    if changed:
        effect = "The ledger is read from HEAD" + (
            ", but commands run in the working tree." if reruns else "."
        )
        yield warning(
            FindingKind.UNCOMMITTED, f"The working tree differs from HEAD: {name_some(changed)}. {effect}"
        )


def _with_lines(findings: Sequence[Finding], ledger: Ledger) -> list[Finding]:
    editor, text = Editor(ledger.document), ledger.document.text
    lines: dict[int | None, int] = {}
    at, line = 0, 1
    last = max((finding.position or 0 for finding in findings), default=0)
    for position, place in enumerate(ledger.places[:last], 1):
        if (found := text.find(editor.source(place.path), at + 1)) >= 0:
            line += text.count("\n", at, found)
            at, lines[position] = found, line
    return [each if each.file else replace(each, line=lines.get(each.position)) for each in findings]


def _scope(subject: Subject, name: str) -> str:
    what = f"Audited {name} " + ("as staged" if subject.staged else f"at {(subject.head or '')[:7]}")
    if subject.since is None:
        return f"{what}, with no base."
    if subject.since == subject.head and not subject.staged:
        return (
            f"{what}. It has no commit that {subject.base.name} lacks; to look further back, use --base REF."
        )
    base = subject.base.name if subject.base.commit else "HEAD"
    return f"{what} against {subject.since[:7]}" + ("." if subject.since.startswith(base) else f" ({base}).")
