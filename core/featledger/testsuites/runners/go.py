"""go test. It prints a line for each package, and with -v or -json a line for each test."""

import json
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from featledger.source.nodes import field_text, line_range, lines_above, opening_comments
from featledger.source.paths import is_within, resolve
from featledger.source.trees import Source, Sources
from featledger.testsuites.arguments import (
    Target,
    always_quoted,
    any_of,
    matcher,
    split_options,
)
from featledger.testsuites.cases import Case, File, by_file
from featledger.testsuites.runner import Runner
from featledger.testsuites.tally import Tally, lines

_LINE = lines(
    r"^ *+--- (?P<result>PASS|FAIL|SKIP): (?P<test>\S++) \("
    r"|^(?P<unmatched>testing: warning: no tests to run)$"
    r"|^(?P<package>ok  |FAIL|\?   ) ++\S++ ++"
    r"(?P<rest>(?:[\d.]++s|\(cached\)|\[(?:no test files|build failed|setup failed)\])(?: .*+)?)$"
    r"|^ {8}\S++ ++coverage: 0\.0% of statements$"
)
_EVENT = lines(r'^\{"(?:Time|Action|ImportPath)":.*+$')


class Go(Runner):
    name, subcommand = "go", "test"
    languages, definitions = ("go",), ("function_declaration",)
    files = r"_test\.go$"
    skip_mark = r"\b(?:t|suite)\.Skip"
    name_flags = ("-run",)
    list_flags = ("-list", "-c", "-count=0")
    failure, many_summaries = r'^FAIL$|"Action":"fail"', True

    def locate(self, sources: Sources, source: Source) -> File | None:
        folder, header = sources.nearest(source.name, "go.mod"), opening_comments(source.tree)
        if folder is None or {"testdata", "vendor"} & set(source.name.split("/")):
            return None
        tag = re.search(r"(?m)^//go:build (\w+)$", header)
        return File(source.name, self.name, folder, f"go test -tags={tag[1]}" if tag else "go test", header)

    def find(self, file: File, source: Source) -> Iterator[Case]:
        for node in source.nodes("function_declaration"):
            if re.match(r"Test(?![a-z]|Main$)", test := field_text(node, "name")):
                yield Case(file, (test,), *lines_above(node), node.text(), (line_range(node),))

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        packages = dict.fromkeys(f"./{posixpath.dirname(file.local)}" for file in by_file(cases))
        return [
            *map(shlex.quote, packages),
            "-run",
            always_quoted(f"^{any_of(case.name for case in cases)}$"),
        ]

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        operands, options = split_options(
            arguments[1:],
            valued=("-run", "-tags", "-count", "-timeout"),
            harmless=r"-(?:v|race|cover|failfast)",
        )
        search = matcher(options.get("-run", [""])[-1].partition("/")[0])

        def is_named(file: File, package: str) -> bool:
            if package.endswith("..."):
                return is_within(file.name, resolve(folder, package.removesuffix("...")))
            return posixpath.dirname(file.name) == resolve(folder, package)

        named = (file for file in files if any(is_named(file, package) for package in operands or ["."]))
        return [case for file in named for case in file.cases if search(case.name)]

    def targets(self, words: list[str], operands: list[str], whole: Target) -> Iterable[Target]:
        parent = whole._replace(pattern=whole.pattern.partition("/")[0])
        return [parent.at(package.removesuffix("...")) for package in operands or ["."] if whole.pattern]

    def read(self, text: str) -> Iterator[Tally]:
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


RUNNER = Go()
