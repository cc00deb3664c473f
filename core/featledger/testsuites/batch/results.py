"""What a merged run's report shows of the commands in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from featledger.testsuites.batch.plain import Plain


@dataclass(frozen=True, slots=True)
class Passed:
    tests: Sequence[str]  # that passed
    skipped: int
    seconds: float  # its tests, and its share of the run's start
    seconds_alone: float  # a high guess at what its own command would take


@dataclass(frozen=True, slots=True)
class Showing:
    passed: Mapping[Plain, Passed] = field(default_factory=dict)
    again: Sequence[Plain] = ()  # others spoiled the run, so these may be merged once more without them
    apart: Sequence[Sequence[Plain]] = ()  # groups that each need another import path, and so another run
