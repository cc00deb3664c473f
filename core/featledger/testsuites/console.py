"""The last resort, for a runner that is unknown or out of our reach, as in a container: its closing words."""

import re
from collections import Counter
from collections.abc import Iterable

from featledger.testsuites.results import Status
from featledger.testsuites.runner import Runner
from featledger.testsuites.tally import Tally

_WORDS = {
    Status.PASSED: "passed passing pass ok",
    Status.FAILED: "failed failing fail failures",
    Status.ERROR: "error errors",
    Status.SKIPPED: "skipped skip pending todo ignored xfailed xpassed",
    Status.FLAKY: "flaky rerun",
}
_TESTS = r"(?:tests?|specs?|examples?|scenarios?)"
# How runners with no adapter say that they ran no test, and that they ran some.
_NONE_RAN = re.compile(
    rf"""(?imx) ^ (?:\[[\w=\ ]{{1,12}}\])? [\ \t]*+ (?:
      (?:there\ are\ )? no\ {_TESTS}\ (?:were\ |is\ )? (?:found|executed|ran|to\ run|matches|available)
    | (?:ran\ |executed\ )? 0\ {_TESTS}\b (?!\ fail|\ skip)
    | 0\ runs,\ 0\ assertions | tests\ run:\ 0 | tests\ are\ skipped | 1\.\.0 | Result:\ NOTESTS
    )\b"""
)
_SOME_RAN = re.compile(
    rf"(?im)\b[1-9]\d*+ (?:{_TESTS}|runs|passed|passing)\b"
    r"|\b(?:tests(?: run)?|passed)[:=] *+[1-9]|^ok [1-9]|out of [1-9]|^Result: PASS"
)
_STATUS = {word: status for status, words in _WORDS.items() for word in words.split()}


def tally_in(output: str, runners: Iterable[Runner]) -> Tally | None:
    """The sum of the runners' closing counts. None if the output has none."""
    summaries = [
        runner.counts(found[0])
        for runner in runners
        for found in re.finditer(runner.summary, output, re.MULTILINE)
    ]
    total: Counter[Status] = Counter()
    for word, number in (count for summary in summaries for count in summary):
        if word in _STATUS:
            total[_STATUS[word]] += number
    return Tally.of(total) if summaries else None


def says_none_ran(command: str, output: str) -> bool:
    """Whether the output says that no test ran, in words that the command does not look for."""
    said = _NONE_RAN.search(output)
    return bool(said and said[0].strip().lower() not in command.lower() and not _SOME_RAN.search(output))
