"""The "without the feature" control."""

from collections.abc import Sequence

from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.model.grounds import Grounds


def with_strength(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Grounds]:
    return [trial.grounds for trial in trials]
