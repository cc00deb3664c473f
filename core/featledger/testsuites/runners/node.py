"""node --test. reporters/preload.cjs reports its results."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from featledger.source.paths import resolve
from featledger.source.trees import Sources
from featledger.testsuites.arguments import always_quoted, any_of
from featledger.testsuites.cases import Case, File, are_whole_files, by_file
from featledger.testsuites.runners._javascript import IMPORT, JavaScriptRunner, escape

_FLAG = r"--(?:import|loader|require|env-file)[ =][\w@./-]+|--experimental-(?!test-cov)[\w-]+"


class Node(JavaScriptRunner):
    name = program = "node"
    subcommand, aliases = "--test", ("tsx --test",)
    module, takes_patterns = "node:test", False
    name_flags = ("--test-name-pattern",)
    summary = r"^[#ℹ] pass \d++(?:\n[#ℹ] [a-z]++ \d++$)++|^Could not find '.*'$"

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

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        return " ".join([files[0].launch, *(shlex.quote(file.local) for file in files)])

    def titles(self, case: Case) -> list[str]:
        return [*case.path, " ".join(case.path)]

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        return fnmatchcase(file.run_name, resolve(folder, operand).replace("**/", "*"))

    def counts(self, summary: str) -> list[tuple[str, int]]:
        return [(word, int(number)) for word, number in re.findall(r"([a-z]++) (\d{1,9})\b", summary)]


RUNNER = Node()
