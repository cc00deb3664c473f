"""node --test. Its summary is the closing counts of the tap and spec reporters."""

import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from featledger.source.paths import resolve
from featledger.source.trees import Sources
from featledger.testsuites.arguments import always_quoted, any_of
from featledger.testsuites.cases import Case, File, are_whole_files, by_file
from featledger.testsuites.runners._javascript import IMPORT, JavaScriptRunner, escape
from featledger.testsuites.tally import NUMBER, Tally, lines

_FLAG = r"--(?:import|loader|require|env-file)[ =][\w@./-]+|--experimental-(?!test-cov)[\w-]+"
_SUMMARY = lines(
    "^" + r"\n".join(rf"[#ℹ] {name} ({NUMBER})" for name in ("pass", "fail", "cancelled", "skipped", "todo"))
)
# A file in which no test ran is itself reported as a test that passed.
_BARE_FILE = lines(r"^(?:✔ |ok \d++ - )\S+\.[cm]?[jt]s(?: \([\d.]++ms\))?$")
_NO_FILES = lines(r"^Could not find '.*'$")


class Node(JavaScriptRunner):
    name = program = "node"
    subcommand, aliases = "--test", ("tsx --test",)
    module, takes_patterns = "node:test", False
    name_flags = ("--test-name-pattern",)
    failure = r"^ *+(?:✖ |not ok \d)"

    def claim(self, sources: Sources, name: str, text: str) -> tuple[int, ...]:
        """It has no global `test`, so only a file that imports it counts."""
        return super().claim(sources, name, text) if re.search(IMPORT.format(self.module), text) else ()

    def launch(self, manager: str, script: str) -> list[str]:
        program = f"{manager} tsx" if re.search(r"(?<!--import)(?:^| )tsx --", script) else "node"
        return [program, *re.findall(_FLAG, script), "--test"]

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        words = [shlex.quote(file.local) for file in by_file(cases)]
        # Node 20 would skip the subtests of a test picked by title, and so pass it unseen.
        if are_whole_files(cases) or any(re.search(r"\b(?:t|ctx|context)\.test\(", c.body) for c in cases):
            return words
        # Before version 22, node knows a test by its own title only.
        return [*self.name_flags, always_quoted(f"^{any_of(escape(case.name) for case in cases)}$"), *words]

    def titles(self, case: Case) -> list[str]:
        return [*case.path, " ".join(case.path)]

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        return fnmatchcase(file.name, resolve(folder, operand).replace("**/", "*"))

    def read(self, text: str) -> Iterator[Tally]:
        start = 0
        for found in _SUMMARY.finditer(text):
            passed, failed, cancelled, skipped, todo = map(int, found.groups())
            bare = len(_BARE_FILE.findall(text, start, found.start()))
            yield Tally(found.start(), max(0, passed - bare), failed + cancelled, skipped=skipped + todo)
            start = found.end()
        if missing := _NO_FILES.fullmatch(text.strip()):
            yield Tally(missing.start())


RUNNER = Node()
