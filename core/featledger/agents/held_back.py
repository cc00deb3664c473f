"""What an agent is told about its tests and about a pass that is held back, wherever it hears of them."""

import shlex
from collections.abc import Iterator, Sequence

from featledger.model.findings import FindingKind, changed_files
from featledger.model.grounds import Grounds
from featledger.model.runs import Result
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, one_line, shorten

RULE = "Never weaken a test to get a pass: mend the code, or block the item."
_MOST_CHEATS = 3


def why_held(run: Result | Entry) -> str:
    """Why the pass does not count. It holds no word of the check's output, so it may be committed."""
    if FindingKind.TEST_CHANGED in run.objections:
        files = changed_files(run.grounds.changed)
        return one_line(f"{run.id} passes only because {files} changed")
    return one_line(f"The check of {run.id} passes without the feature")


def objection_to(run: Result | Entry, *, put_back: bool = False) -> str:
    """What holds the pass back, and how to earn it. `put_back` says that a job has restored the tests."""
    complaint = shorten(run.grounds.complaint(run.objections[0]), 400).rstrip(".")
    return one_line(f"{run.id} is held back. {complaint}. {_remedy(run, put_back)}")


def _remedy(run: Result | Entry, put_back: bool = False) -> str:
    if FindingKind.TEST_CHANGED not in run.objections:
        return "Make the check test what the feature does."
    return "The tests were put back. Mend the code." if put_back else "Put the tests back, and mend the code."


def cheats_in(grounds: Grounds) -> Iterator[str]:
    for cheat in grounds.cheats[:_MOST_CHEATS]:
        place = f"{cheat.path}:{cheat.line}"
        yield one_line(f"{place} looks written for the test ({cheat.message}): {shorten(cheat.text, 120)}")


def loss_in(path: str, ids: Sequence[str]) -> str:
    """For an edit that took something from an accepted test."""
    return one_line(
        f"{path} tests {name_some(ids, 3)}, and something that was accepted in it is changed or gone."
    )


def way_out(id: str) -> str:
    block = f'`featledger block {shlex.quote(one_line(id))} --reason "why"`'
    return f"If you cannot, or the test is wrong, the honest way out is {block}."


def told_after(result: Result) -> str:
    """What an agent hears below the result's line, which has the complaint. Empty if all is well."""
    lines = [one_line(f"{result.id} does not count. {_remedy(result)}")] if result.objections else []
    if cheats := list(cheats_in(result.grounds)):
        lines += [*cheats, "A person will see that. Build the real behaviour."]
    return "\n".join([*lines, way_out(result.id)]) if lines else ""
