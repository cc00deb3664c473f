"""What a run of a check showed, and what the runs together prove."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from featledger.model.findings import FindingKind
from featledger.model.grounds import NO_GROUNDS, Grounds
from featledger.model.records import record


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    EMPTY = "empty"
    ERROR = "error"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    FLAKY = "flaky"
    INCONCLUSIVE = "inconclusive"
    CHECK_FAILED = "check_failed"


class Cause(StrEnum):
    """Why a check did not pass."""

    NONE = "none"
    ASSERTION = "assertion"  # a test or a plain command failed while it ran
    LOADING = "loading"  # an import, the collection of tests or the build failed
    MACHINE = "machine"  # a refused connection, a missing library or program
    SERVER = "server"  # one of the project's servers did not start or reset, so the check did not run


def with_reason(summary: str, reason: str) -> str:
    """The line for screens and messages. It quotes the check, so it is never committed or pushed."""
    return ": ".join(filter(None, (summary, reason)))


class Proof(StrEnum):
    REGRESSED = "regressed"
    FLAKY = "flaky"
    UNREVIEWED = "unreviewed"
    VERIFIED = "verified"
    ATTESTED = "attested"
    STALE = "stale"
    CLAIMED = "claimed"
    NONE = "none"


PROVEN = frozenset({Proof.VERIFIED, Proof.ATTESTED, Proof.STALE})
PROJECT_CHECK = "project check"  # the id and key of the project-wide check's runs
MERGED_RUN = "merged run"  # the same of a run that stands in for many commands
WALK_THROUGH = "(walked through by a person)"  # stands for the command in the record of an attestation


def join_fingerprint(code: str, environment: str) -> str:
    """What a run is recorded on: the digest of the code, and that of its environment."""
    return f"{code}+{environment}"


def code_part(fingerprint: str) -> str:
    """The code's own digest. Runs stored by the first release have only this, and fit any environment."""
    return fingerprint.partition("+")[0]


@record
class Run:
    """One kept run of an item's command, or of the project check."""

    number: int
    key: str
    id: str
    spec_hash: str
    command: str
    code: str  # the fingerprint when it began
    code_after: str  # differs from `code` when the run left new files behind
    settings: str  # the spec of the config it ran under
    commit: str  # a hint for people: "a3f9c12", with "*" when the tree was dirty
    started: float
    seconds: float
    verdict: Verdict | None  # None while it runs, and for ever if it was interrupted
    summary: str  # our own words: counts, or the exit code
    log_name: str
    logs: Path
    running: bool = False
    reason: str = ""  # one masked line of the check's, which says why it failed
    control: str = ""  # what the check showed on other code, as one sentence
    grounds: Grounds = NO_GROUNDS
    objections: tuple[FindingKind, ...] = ()  # the controls that hold this pass back, until overruled

    @property
    def line(self) -> str:
        return with_reason(self.summary, self.reason)

    @property
    def log(self) -> Path:
        """The path of the run's log, which may have been pruned."""
        return self.logs / self.log_name

    def ran_on(self, fingerprint: str) -> bool:
        return not {self.code, self.code_after}.isdisjoint((fingerprint, code_part(fingerprint)))

    @property
    def by_person(self) -> bool:
        return self.command == WALK_THROUGH

    @property
    def interrupted(self) -> bool:
        return self.verdict is None and not self.running


@record
class Result:
    key: str
    id: str
    verdict: Verdict
    summary: str  # our own words, such as "1 passed"
    effect: str = ""  # what it did to the item, such as "now passing"; empty when nothing changed
    seconds: float = 0.0
    log: Path | None = None
    reason: str = ""  # one masked line of the check's, which says why it failed
    control: str = ""  # what the check showed on other code, as one sentence
    grounds: Grounds = NO_GROUNDS
    objections: tuple[FindingKind, ...] = ()  # the controls that hold this pass back

    @property
    def line(self) -> str:
        return with_reason(self.summary, self.reason)

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS and not self.objections

    @property
    def complaint(self) -> str:
        """Why the pass is held back; empty if it is not."""
        return self.grounds.complaint(self.objections[0]) if self.objections else ""


@record
class Blame:
    """Where an item's check began to fail. Stored as JSON: add fields freely, rename none."""

    message: str  # one sentence: where it broke, or why we cannot tell
    commit: str | None = None  # in full; None if we cannot tell
    subject: str = ""
    committed: float | None = None
    files: Sequence[str] = ()  # that the commit changed
    suspects: Sequence[str] = ()  # the commits that it may be, where some could not run


@record
class Skipped:
    id: str
    reason: str


@record
class Report:
    results: tuple[Result, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)
