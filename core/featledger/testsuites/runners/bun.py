"""bun test. Its JUnit report is read by reporters/featledger_compiled.py."""

import re
import shlex
from collections.abc import Sequence

from featledger.source.paths import resolve
from featledger.source.trees import Sources
from featledger.testsuites.cases import File
from featledger.testsuites.runners._javascript import IMPORT, JavaScriptRunner


class Bun(JavaScriptRunner):
    name, subcommand = "bun", "test"
    module, program, takes_patterns = "bun:test", "bun test", False
    name_flags = ("-t", "--test-name-pattern")
    summary = (
        r"(?: \d++ (?:pass|skip|todo|fail)\n(?: \d++ filtered out\n)?){2,}|^error: regex .* matched 0 tests"
    )

    def claim(self, sources: Sources, name: str, text: str) -> tuple[int, ...]:
        """Many projects name bun only to install and build, so only a file that imports it counts."""
        return super().claim(sources, name, text) if re.search(IMPORT.format(self.module), text) else ()

    def launch(self, manager: str, script: str) -> list[str]:
        return [self.program, *(f"--preload={shlex.quote(path)}" for path in _preloads(script))]

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        return operand in file.name.removeprefix(folder) or file.name == resolve(folder, operand)


def _preloads(script: str) -> Sequence[str]:
    return re.findall(r" --preload[ =]([\w./-]+)", script)


RUNNER = Bun()
