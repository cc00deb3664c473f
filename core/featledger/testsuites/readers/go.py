"""go test: a line per package, and with -v or -json a line per test."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from featledger.testsuites.readers.tally import Reader, Tally, lines

_LINE = lines(
    r"^ *+--- (?P<result>PASS|FAIL|SKIP): (?P<test>\S++) \("
    r"|^(?P<unmatched>testing: warning: no tests to run)$"
    r"|^(?P<package>ok  |FAIL|\?   ) ++\S++ ++"
    r"(?P<rest>(?:[\d.]++s|\(cached\)|\[(?:no test files|build failed|setup failed)\])(?: .*+)?)$"
    r"|^ {8}\S++ ++coverage: 0\.0% of statements$"
)
_EVENT = lines(r'^\{"(?:Time|Action|ImportPath)":.*+$')


def _read(text: str) -> Iterator[Tally]:
    tests: dict[str, str] = {}
    unmatched = False
    for found in _LINE.finditer(_EVENT.sub(lambda event: _printed(event[0]), text)):
        if found["test"]:
            tests[found["test"]] = found["result"]
            continue
        if found["unmatched"]:
            unmatched = True
            continue
        # A parent passes even when all its subtests are skipped, so only the leaves count.
        parents = {name.rpartition("/")[0] for name in tests}
        n = Counter(result for name, result in tests.items() if name not in parents)
        if found["package"] == "FAIL":
            yield Tally(found.start(), n["PASS"], n["FAIL"], int(not n["FAIL"]), n["SKIP"])
        elif found["package"] == "ok  " and not unmatched and "[no tests to run]" not in found["rest"]:
            named = n["PASS"] + n["SKIP"]
            yield Tally(found.start(), n["PASS"], skipped=n["SKIP"], packages=int(not named))
        else:
            yield Tally(found.start())
        tests, unmatched = {}, False


def _printed(event: str) -> str:
    """The line that a -json event stands for."""
    with suppress(ValueError, RecursionError):
        return str(json.loads(event).get("Output", "")).rstrip("\n").expandtabs()
    return ""


READER = Reader(_read, lines(r'^FAIL$|"Action":"fail"'), many=True)
