"""go test. reporters/featledger_compiled.py reports its results."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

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
from featledger.testsuites.named import Name, names_in_pattern, option_values
from featledger.testsuites.results import TestResult
from featledger.testsuites.runner import Runner


class Go(Runner):
    name, subcommand = "go", "test"
    languages, definitions = ("go",), ("function_declaration",)
    files = r"_test\.go$"
    skip_mark = r"\b(?:t|suite)\.Skip"
    name_flags = ("-run",)
    unreported = "Add -v, so that its output names each test"
    list_flags = ("-list", "-c", "-count=0")
    summary = (
        r"^(?:ok  |FAIL)\s++\S++\s++(?:[\d.]++s|\(cached\)).*+"
        r"|^--- (?:PASS|SKIP): |^Benchmark\S*+\s++\d|^fuzz: .* execs"
    )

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

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        return f"{files[0].launch} ./..."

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

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        """Each level of -run is a pattern of its own. The last -run counts."""
        for pattern in option_values(arguments, ("-run", "--run", "-test.run"))[-1:]:
            # A slash binds tighter than a bar: `A/x|B` is A's subtest x, and B.
            for branch in re.findall(r"(?:\([^()]*+\)|[^|])++", pattern) if "/" in pattern else [pattern]:
                for depth, level in enumerate(branch.replace(" ", "_").split("/")):
                    yield from names_in_pattern(level, partial(_level, depth))

    def counts(self, summary: str) -> list[tuple[str, int]]:
        """A package's `ok` counts for nothing, since all its tests may have been skipped."""
        word = re.findall(r"\w+", summary)[0]
        return [] if word == "ok" else [({"FAIL": "fail", "SKIP": "skip"}.get(word, "pass"), 1)]


def _level(depth: int, test: TestResult) -> list[str]:
    return test.id.split("/")[depth : depth + 1] or [""]


RUNNER = Go()
