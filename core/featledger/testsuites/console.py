"""The last resort, for a runner that our environment did not reach, as in a container: its closing counts."""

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
