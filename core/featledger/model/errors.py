"""Expected failures. Each message says what happened and what to do; front ends only show it."""

import re
from enum import IntEnum

from featledger.model.wording import Wording


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    NOTHING_TO_RUN = 2
    REFUSED = 3
    BAD_INPUT = 4


class FeatledgerError(Exception):
    """An expected failure. `code` is the stable word that `--json` reports."""

    code = "error"
    exit_code = ExitCode.BAD_INPUT

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class UsageError(FeatledgerError):
    code = "usage"


class UnknownItem(UsageError):
    code = "unknown_item"


class AmbiguousItem(UsageError):
    code = "ambiguous_item"


class LedgerError(FeatledgerError):
    code = "unreadable_ledger"


class NotALedger(LedgerError):
    """The file is valid JSON, but not a ledger."""


class LedgerNotFound(LedgerError):
    code = "no_ledger"
    hint = "Name yours with `--ledger PATH`, or start one with `featledger init`."


class SeveralLedgers(LedgerNotFound):
    """There is no ledger here, but there are some in projects further down."""


class ConfigError(FeatledgerError):
    code = "bad_config"


class StoreError(FeatledgerError):
    code = "store"


class NewerStore(StoreError):
    """The store holds what this featledger does not know. A newer one can go on with it."""


class GitError(FeatledgerError):
    code = "git"


class WriteError(FeatledgerError):
    code = "write_failed"


class NothingToRun(FeatledgerError):
    code = "no_command"
    exit_code = ExitCode.NOTHING_TO_RUN


class Refused(FeatledgerError):
    code = "refused"
    exit_code = ExitCode.REFUSED


class Clash(Refused):
    """Someone else changed the same fields meanwhile. `current` is what the ledger says now."""

    code = "clash"

    def __init__(self, fields: tuple[str, ...], current: Wording) -> None:
        super().__init__(f"Someone else changed the {' and '.join(fields)} meanwhile, so nothing was saved.")
        self.fields = fields
        self.current = current


class ServerDown(FeatledgerError):
    """One of the project's servers did not start, or could not be reset."""

    code = "server_down"
    exit_code = ExitCode.FAILED

    def __init__(self, summary: str, log: str, exited: bool = False) -> None:
        from featledger.model.secrets import mask

        self.summary = summary  # only our own words
        self.log = log  # not masked
        self.exited = exited  # it ended by itself or kept refusing, as it does on code that cannot load
        lines = [line.strip() for line in mask(log).splitlines() if line.strip()]
        telling = [line for line in lines if re.search(r"(?i)error\b ?[:\[]|not found|no such file", line)]
        self.reason = "".join((telling or lines)[-1:])[:200]
        super().__init__(summary[0].upper() + summary[1:] + (f": {self.reason}" if self.reason else "."))


class NothingToDo(Refused):
    """A job would find no work, so none is started."""
