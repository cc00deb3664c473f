"""Putting the runs of one verification to their controls, together, so that they share checkouts and runs."""

from collections.abc import Sequence
from dataclasses import replace

from featledger.controls.accepted_tests import with_accepted_tests
from featledger.controls.cheats import with_cheats
from featledger.controls.leftovers import with_leftovers
from featledger.controls.made_files import note_made_files
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.controls.without_feature import with_strength
from featledger.model.grounds import Grounds


def weigh(
    scratch: Scratch, trials: Sequence[Trial], force: bool = False, written: frozenset[str] = frozenset()
) -> list[Grounds]:
    """The grounds of each trial, in order. `force` repeats the controls whose answers are stored.

    `written` are the untracked files that were written while the trials ran.
    It writes nothing to the ledger, so a command can be weighed before it is bound.
    """
    note_made_files(scratch, trials, written)
    for control in (with_accepted_tests, with_strength, with_leftovers, with_cheats):
        found = control(scratch, trials, force)
        trials = [replace(trial, grounds=grounds) for trial, grounds in zip(trials, found, strict=True)]
    return [trial.grounds for trial in trials]
