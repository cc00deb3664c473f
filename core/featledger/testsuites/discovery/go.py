"""go test."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from featledger.source.nodes import field_text
from featledger.source.paths import is_within, resolve
from featledger.source.trees import Sources
from featledger.testsuites.discovery.arguments import always_quoted, any_of, matcher, split_options
from featledger.testsuites.discovery.cases import Case, File, Runner, by_file
from featledger.testsuites.discovery.comments import lines_above, opening_comments

FILES = re.compile(r"_test\.go$")

_TEST = re.compile(r"Test(?![a-z]|Main$)")
_BUILD_TAG = re.compile(r"^//go:build (\w+)$", re.MULTILINE)


def find(sources: Sources, name: str) -> File | None:
    source, folder = sources.parse(name), sources.nearest(name, "go.mod")
    if source is None or folder is None or {"testdata", "vendor"} & set(name.split("/")):
        return None
    header = opening_comments(source.tree)
    tag = _BUILD_TAG.search(header)
    file = File(name, "go", folder, f"go test -tags={tag[1]}" if tag else "go test", header)
    for node in source.nodes("function_declaration"):
        if _TEST.match(test := field_text(node, "name")):
            file.cases.append(Case(file, (test,), *lines_above(node), node.text()))
    return file


def _selectors(cases: Sequence[Case], files: Sequence[File]) -> list[str]:
    packages = dict.fromkeys(f"./{posixpath.dirname(file.local)}" for file in by_file(cases))
    return [*map(shlex.quote, packages), "-run", always_quoted(f"^{any_of(case.name for case in cases)}$")]


def _select(arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
    operands, options = split_options(
        arguments[1:], valued=("-run", "-tags", "-count", "-timeout"), harmless=r"-(?:v|race|cover|failfast)"
    )
    search = matcher(options.get("-run", [""])[-1].partition("/")[0])

    def is_named(file: File, package: str) -> bool:
        if package.endswith("..."):
            return is_within(file.name, resolve(folder, package.removesuffix("...")))
        return posixpath.dirname(file.name) == resolve(folder, package)

    named = (file for file in files if any(is_named(file, package) for package in operands or ["."]))
    return [case for file in named for case in file.cases if search(case.name)]


RUNNERS = {"go": Runner(_selectors, _select)}
