"""One run of an item's check on the user's code, as the controls receive it."""

from featledger.controls.other_code import Check
from featledger.git.fingerprint import Code
from featledger.model.grounds import NO_GROUNDS, Grounds
from featledger.model.records import record
from featledger.model.runs import Cause
from featledger.model.snapshot import Entry


@record
class Trial:
    entry: Entry  # as it was before the run
    check: Check
    code: Code
    passed: bool  # a failure runs no control, but shows its tests for the first time, and is a control itself
    cause: Cause = Cause.NONE
    grounds: Grounds = NO_GROUNDS  # what the controls before this one found
    seconds: float = 0.0  # that the run took; 0 if that is not known
