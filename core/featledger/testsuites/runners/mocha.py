"""mocha. reporters/preload.cjs reports its results."""

import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import join

from featledger.source.paths import resolve
from featledger.source.trees import Source, Sources
from featledger.testsuites.arguments import always_quoted, any_of
from featledger.testsuites.cases import Case, File, are_whole_files, by_file
from featledger.testsuites.named import Name
from featledger.testsuites.runners._javascript import JavaScriptRunner, escape

_FLAG = r" ((?:--(?:require|import|loader|file|ui|timeout|config)|-[rut])[ =][\w@.][\w@./-]*|--exit\b)"
_CONFIGS = tuple(f".mocharc.{end}" for end in ("js", "cjs", "json", "jsonc", "yml", "yaml"))


class Mocha(JavaScriptRunner):
    name = program = module = "mocha"
    precedence, takes_patterns, has_context = -1, False, True
    list_flags = ("--dry-run",)
    name_flags = ("-g", "--grep")
    valued = ("-r", "-u", "-t", "-R", "--ui", "--file", "--timeout")
    summary = r"^  \d++ passing \(\w++\)(?:\n  \d++ (?:pending|failing))*+|^Error: No test files found"

    def locate(self, sources: Sources, source: Source) -> File:
        file = super().locate(sources, source)
        settings = "".join(sources.text(join(file.folder, name)) for name in (*_CONFIGS, "package.json"))
        file.loads_all = re.search(r"""\bspec["']? *:""", settings) is not None
        return file

    def launch(self, manager: str, script: str) -> list[str]:
        return [manager, self.program, *re.findall(_FLAG, script.partition("mocha")[2])]

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        words = self._files(cases)
        if not cases[0].file.loads_all:
            return words if are_whole_files(cases) else [*words, "-g", always_quoted(self._pattern(cases))]
        # Mocha adds the files of its config's `spec` to those that we name, so only titles can select.
        others = {case.path[:1] for file in files for case in file.cases if case not in cases}
        titles = (
            f"{escape(case.path[0])} "
            if case.path[1:] and case.path[:1] not in others
            else f"{escape(' '.join(case.path))}$"
            for case in cases
        )
        return [*words, "-g", always_quoted(f"^{any_of(titles)}")]

    def _files(self, cases: Sequence[Case]) -> list[str]:
        return [shlex.quote(file.local) for file in by_file(cases)]

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        return fnmatchcase(file.run_name, resolve(folder, operand).replace("**/", "*"))

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        return " ".join([files[0].launch, *(shlex.quote(file.local) for file in files)])

    def listing(self, files: Sequence[File], scope: Sequence[str] | None) -> str:
        return f"{self.whole_suite(files, ())} --dry-run"

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        is_inverted = "-i" in arguments or "--invert" in arguments
        # It reads /text/flags as a literal regular expression.
        bare = [re.sub(r"^/(.*)/[gimy]*$", r"\1", word) for word in arguments]
        return iter(()) if is_inverted else super().named(bare, cwd, command)


RUNNER = Mocha()
