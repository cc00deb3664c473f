"""mocha. reporters/preload.cjs reports its results, but its files are not searched."""

import re
from collections.abc import Iterator, Sequence

from featledger.testsuites.named import Name
from featledger.testsuites.runner import Runner


class Mocha(Runner):
    name = "mocha"
    list_flags = ("--dry-run",)
    name_flags = ("-g", "--grep")
    summary = r"^  \d++ passing \(\w++\)(?:\n  \d++ (?:pending|failing))*+|^Error: No test files found"

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        is_inverted = "-i" in arguments or "--invert" in arguments
        # It reads /text/flags as a literal regular expression.
        bare = [re.sub(r"^/(.*)/[gimy]*$", r"\1", word) for word in arguments]
        return iter(()) if is_inverted else super().named(bare, cwd, command)


RUNNER = Mocha()
