"""The controls of a rerun: the base's tests on the branch's code, and the branch's on the base's code."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featledger.audit.findings import grouped
from featledger.audit.places import Place, place_of_change, place_of_test
from featledger.controls.branch_tests import BranchTests
from featledger.controls.lacking_code import Lacking, LackingCode
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import Scratch
from featledger.controls.tests_at_pass import Version, refutes
from featledger.controls.trial import Trial
from featledger.git.fingerprint import Code
from featledger.model.approvals import change_hash
from featledger.model.findings import Finding, FindingKind, Severity
from featledger.model.items import Item
from featledger.model.runs import Cause, Proof, Verdict
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, shorten
from featledger.testsuites.check_changes import changes
from featledger.testsuites.check_files import Files, files_digest, overlay
from featledger.testsuites.reasons import only_misses_names
from featledger.testsuites.results import CheckResult

_MOST_VERSIONS = 4  # of one check that the branch committed, beside the first


class Passed(NamedTuple):
    """An item whose rerun passed."""

    item: Item
    check: Check
    is_new_claim: bool


class Controls:
    def __init__(self, scratch: Scratch, tests: BranchTests) -> None:
        self._scratch, self._tests, self._base = scratch, tests, tests.base
        self._untried: list[Item] = []
        self._before_base: set[str] = set()  # commits

    def findings(self, passed: Sequence[Passed]) -> list[Finding]:
        claims = [e for e in passed if e.is_new_claim and not self._tests.may_be_hollow(e.item, e.check)]
        found = [*self._changed(passed), *self._hollow(claims)]
        what, advice = "Its tests changed, and the earlier ones could not be tried", "Read the change."
        untried = {each.position: each for each in self._untried}
        return found + grouped(FindingKind.TEST_CHANGED, what, list(untried.values()), advice)

    def _changed(self, passed: Sequence[Passed]) -> Iterator[Finding]:
        today = self._scratch.todays_code()
        groups: dict[OtherCode, list[tuple[Passed, Version]]] = defaultdict(list)
        for each in passed:
            own, versions = self._tests.today(each.check), self._tests.earlier(each.item, each.check)
            versions = [*versions[:1], *versions[1:][-_MOST_VERSIONS:]]
            if oldest := self._tests.before_base(each.item, each.check):
                self._before_base.add(oldest.commit)
                versions.append(oldest)
            for version in versions:
                files = overlay(version.files, own, self._tests.read)
                groups[today._replace(files=files, label="with its earlier tests")].append((each, version))
        failed: dict[int, tuple[Passed, Version, CheckResult]] = {}
        for code, members in groups.items():
            members = [(each, version) for each, version in members if each.item.position not in failed]
            results = self._scratch.run_each([each.check for each, _ in members], code)
            for each, version in members:
                if (result := results[each.check]) and self._objects(version, result):
                    failed[each.item.position] = each, version, result
                elif version.commit == self._base and (
                    not result or result.judgement.verdict is Verdict.ERROR
                ):
                    self._untried.append(each.item)
        # The checkout may lack something that the user's tree has, such as build output.
        checks = [each.check for each, _, _ in failed.values()]
        clean = self._scratch.run_each(checks, today._replace(label="in a clean checkout"))
        for each, version, result in failed.values():
            if _passed(clean[each.check]):
                yield self._test_changed(each, version, result)
            else:
                self._untried.append(each.item)

    def _objects(self, version: Version, result: CheckResult) -> bool:
        """A version from the middle of the work may be unfinished, so only its assertions count."""
        if version.commit in self._before_base:
            return refutes(result)
        failed = result.judgement.verdict in (Verdict.FAIL, Verdict.TIMEOUT)
        return failed if version.commit == self._base else _asserted(result)

    def _test_changed(self, each: Passed, version: Version, result: CheckResult) -> Finding:
        today = self._tests.today(each.check)
        differing = [change.field for change in changes(version.files, today)]
        # A test that the check merely stopped running has not changed.
        edited = [name for name in differing if self._tests.read(name) != version.files.get(name)]
        names = name_some(edited or differing, 2)
        whose = (
            "The base's version" if version.commit == self._base else f"Its version in {version.commit[:7]}"
        )
        message = f"Passes only since {names} changed. {whose} fails: {result.judgement.line}"
        place = place_of_change(each.check.command, version.files, today, self._tests.read)
        return self._finding(each, FindingKind.TEST_CHANGED, message, today, place)

    def _hollow(self, claims: Sequence[Passed]) -> Iterator[Finding]:
        """A claim's check must fail at an assertion: on the base's code, or else without its own work."""
        trees = LackingCode(self._scratch, self._tests.names)
        trials = {each.item.position: _trial(each) for each in claims}
        at_base = self._run({at: trees.at(trial, self._base) for at, trial in trials.items()}, trials)
        doubtful = [
            at
            for at, result in at_base.items()
            if not _asserted(result) or only_misses_names(result.judgement)
        ]
        emptied = self._run({at: trees.emptied(trials[at]) for at in doubtful}, trials)
        was_there = [at for at in doubtful if _passed(at_base[at]) and not _asserted(emptied.get(at))]
        before = self._run({at: trees.before(trials[at]) for at in was_there}, trials)
        for each in claims:
            at = each.item.position
            if at in was_there and not _asserted(before.get(at)):
                why = "also passes on the base's code"
            elif at in doubtful and at not in was_there and _passed(emptied.get(at)) and self._is_own(each):
                why = "fails on the base's code only while loading, and passes with its functions emptied"
            else:
                continue
            message = f"Is newly marked passing, but `{shorten(each.check.command, 120)}` {why}."
            today = self._tests.today(each.check)
            place = place_of_test(each.check.command, today, self._tests.read)
            yield self._finding(each, FindingKind.HOLLOW, message, today, place)

    def _is_own(self, each: Passed) -> bool:
        """Whether the branch had a hand in the check's tests."""
        return self._tests.at_base(each.check) != self._tests.today(each.check)

    def _run(self, codes: dict[int, Lacking | None], trials: dict[int, Trial]) -> dict[int, CheckResult]:
        """By position, the result of each control that shows something."""
        groups: dict[OtherCode, list[int]] = defaultdict(list)
        for at, lacking in codes.items():
            if lacking:
                groups[lacking.code].append(at)
        found: dict[int, CheckResult] = {}
        for code, members in groups.items():
            results = self._scratch.run_each([trials[at].check for at in members], code)
            found |= {at: result for at in members if (result := results[trials[at].check])}
        return found

    def _finding(self, each: Passed, kind: FindingKind, message: str, files: Files, place: Place) -> Finding:
        item = each.item
        return Finding(
            kind,
            Severity.ERROR,
            message,
            id=item.id,
            position=item.position,
            file=place[0],
            line=place[1],
            change_hash=change_hash(kind, item, files_digest(files)),
        )


def _trial(each: Passed) -> Trial:
    entry = Entry(each.item, str(each.item.position), each.item.state, Proof.CLAIMED)
    return Trial(entry, each.check, Code("", {}), passed=True)


def _passed(result: CheckResult | None) -> bool:
    return result is not None and result.judgement.verdict is Verdict.PASS


def _asserted(result: CheckResult | None) -> bool:
    if result is None:
        return False
    return result.judgement.verdict is Verdict.FAIL and result.judgement.cause is Cause.ASSERTION
