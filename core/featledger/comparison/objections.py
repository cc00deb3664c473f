"""What `audit` would fail if the ledger were committed as it stands, and a person could approve."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from featledger.comparison.branch import Branch
from featledger.comparison.subject import Subject
from featledger.git.objects import Blobs
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.history import History
from featledger.model.items import Item
from featledger.project import Project


@contextmanager
def subject_of(project: Project) -> Iterator[Subject | None]:
    """The project's branch beside its base. None where git holds no ledger to compare."""
    if project.repository is None:
        yield None
        return
    root = project.root
    with Blobs(root) as blobs:
        subject = Subject(
            project.repository, blobs, root, root / project.name, None, cache=project.store.folder
        )
        # With no base in sight, the last commit is the least that an audit will compare with.
        subject.compare_with(subject.since or subject.head)
        yield subject if subject.name and subject.head else None


def objections(project: Project, items: Sequence[Item], approvals: bytes | None) -> list[Finding]:
    """Those that the file `approvals` does not cover. A warning is one that fails once its item passes."""
    with subject_of(project) as subject:
        if subject is None:
            return []
        found: dict[str, Finding] = {}
        branch = subject.branch(tuple(items))
        for finding in sorted(
            _candidates(subject, branch, items, project), key=lambda each: not each.is_error
        ):
            if finding.change_hash and not subject.approval_of(finding, branch, approvals):
                found.setdefault(finding.change_hash, finding)
        return list(found.values())


def _candidates(
    subject: Subject, branch: Branch, items: Sequence[Item], project: Project
) -> Iterator[Finding]:
    yield from branch.findings()
    yield from branch.claims_without_command()
    yield from branch.claims_that_may_not_run()
    if not subject.base.is_own_branch:
        yield from (replace(each, severity=Severity.WARNING) for each in branch.rewordings_yet_to_pass())
        yield from branch.rebindings()
        with suppress(ConfigError):
            if changed := subject.config_change(project.read_config()):
                yield replace(changed, severity=Severity.ERROR)
    try:
        committed = subject.committed.ledger(subject.name or "").items
    except LedgerError:
        return
    # The next commit is also judged by itself.
    for finding in Branch(committed, items, History(), {}, {}).findings():
        if finding.kind is FindingKind.REWORDED_ON_PASS or (
            finding.kind is FindingKind.REMOVED and not finding.members
        ):
            yield finding
