"""Keeps a reader's fault to the file that causes it."""

from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Find
from featledger.extract.frameworks import RuleSet

_MOST_FAULTS = 10


def finds_of(name: str, find: RuleSet, codebase: Codebase) -> list[Find]:
    """What a rule set finds. Each file that makes it raise is left out, and named in `codebase.unparsed`."""
    reading, left_out = codebase, set[str]()
    while True:
        try:
            finds = list(find(reading))
        except Exception as error:
            why = f"{type(error).__name__}: {error}"
            guilty = _guilty_file(find, codebase, left_out) if len(left_out) < _MOST_FAULTS else None
            if guilty is None:
                codebase.unparsed[f"rule set {name}"] = f"it failed: {why}"
                return []
            left_out.add(guilty)
            codebase.unparsed[guilty] = f"the {name} rules failed on it: {why}"
            reading = Codebase(codebase.sources, left_out)
        else:
            codebase.unparsed = reading.unparsed | codebase.unparsed
            return finds


def _guilty_file(find: RuleSet, codebase: Codebase, left_out: set[str]) -> str | None:
    """The first file, in the order of parsing, with which the rule set raises. None if it needs none."""

    def raises(reading: Codebase) -> bool:
        with suppress(Exception):
            list(find(reading))
            return False
        return True

    def without(names: Iterable[str]) -> Codebase:
        return Codebase(codebase.sources, {*left_out, *names})

    raises(whole := without(()))
    parsed = list(whole.parsed_so_far)
    count = bisect_left(range(len(parsed)), True, key=lambda n: raises(without(parsed[n:])))
    return parsed[count - 1] if count else None
