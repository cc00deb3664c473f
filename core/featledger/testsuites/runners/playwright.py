"""Playwright. reporters/playwright.cjs reports its results."""

import re
from collections.abc import Iterator, Sequence

from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.cases import Case, File
from featledger.testsuites.named import Name
from featledger.testsuites.runners._javascript import JavaScriptRunner


class Playwright(JavaScriptRunner):
    name, subcommand = "playwright", "test"
    module, program, drives_browser = "@playwright/test", "playwright test", True
    # It puts the file before the titles, and tags after them.
    title_ends = (r"\.[cm]?[jt]sx? ", "( @|$)")
    name_flags = ("-g", "--grep")
    list_flags = ("--list",)
    summary = r"^  \d++ (?:passed|failed|flaky|skipped)(?: \([\d.]++[a-z]++\))?$|^Error: No tests found"
    missing = (
        (
            r"(?:E ++playwright\S*?)?Error: [bB]rowserType\.\w++: (?:Executable doesn't exist|Host system)",
            "the browser is not installed. Run `playwright install`",
        ),
    )

    def merger(self) -> Merger:
        from featledger.testsuites.runners._playwright_merger import MERGER

        return MERGER

    def sample(self, file: File, files: Sequence[File]) -> str:
        """A run would start the app and a browser."""
        return f"{self.call(file.launch, file.cases, files)} --list"

    def titles(self, case: Case) -> list[str]:
        return [" ".join(("", case.file.name.rpartition("/")[2], *case.path))]

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        """It reads /text/flags as a literal regular expression."""
        return super().named([re.sub(r"^/(.*)/[gi]*$", r"\1", word) for word in arguments], cwd, command)


RUNNER = Playwright()
