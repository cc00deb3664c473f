"""What the controls of `audit --rerun` may hold against an item, as far as git shows without a run."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from featledger.comparison.objections import subject_of
from featledger.controls.branch_tests import BranchTests
from featledger.controls.other_code import Check
from featledger.model.approvals import change_hash
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import Item, State
from featledger.model.text import name_some
from featledger.project import Project
from featledger.testsuites.check_changes import changes, grown
from featledger.testsuites.check_files import files_digest


def possible_objections(
    project: Project, items: Sequence[Item], item: Item, approvals: bytes | None
) -> Iterator[Finding]:
    """A clone's store has never seen the base's tests, so a person must be able to approve these unasked."""
    if not (item.command and item.state is State.PASSING):
        return
    with subject_of(project) as subject:
        if not (subject and subject.since):
            return
        added = subject.added_approvals(subject.since, approvals).values()
        is_new = any(each.position == item.position for each in subject.branch(tuple(items)).new_claims())
    config, found = project.read_config(), {}
    check = Check(item.id, item.command, config.timeout, item.cwd)
    with closing(BranchTests(project, config, subject.since, added)) as tests:
        today = tests.today(check)
        earlier = [each.files for each in tests.earlier(item, check) if grown(each.files, today) != today]
        if names := {change.field for old in earlier for change in changes(old, today)}:
            found[FindingKind.TEST_CHANGED] = f"The branch changed {name_some(sorted(names), 2)}."
        elif oldest := tests.before_base(item, check):
            found[FindingKind.TEST_CHANGED] = f"Its tests have changed since {oldest.commit[:7]}."
        if is_new and not tests.may_be_hollow(item, check):
            found[FindingKind.HOLLOW] = "It is a new claim, and its check may pass without the feature."
    for kind, message in found.items():
        hash = change_hash(kind, item, files_digest(today))
        yield Finding(kind, Severity.ERROR, message, id=item.id, position=item.position, change_hash=hash)
