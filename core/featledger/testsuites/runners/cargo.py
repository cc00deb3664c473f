"""cargo test. reporters/featledger_compiled.py reports its results."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from posixpath import join

from featledger.source.nodes import field_text, line_range, lines_above, opening_comments
from featledger.source.paths import is_within
from featledger.source.trees import Source, Sources
from featledger.testsuites.arguments import Target, always_quoted, split_options
from featledger.testsuites.cases import Case, File, are_whole_files
from featledger.testsuites.named import Name
from featledger.testsuites.results import TestResult
from featledger.testsuites.runner import Runner

_ATTRIBUTE = re.compile(r"#\[(?:\w+::)*test[\](]")
_MODULE_ROOTS = ("lib", "main", "mod")
_VALUED = re.compile(
    r"-[pFjZ]|--(?:package|exclude|test|bin|example|bench|features|jobs|profile|target|target-dir|config|color"
    r"|manifest-path|message-format|skip|test-threads|format|logfile|shuffle-seed)"
)


class Cargo(Runner):
    name, subcommand = "cargo", "test"
    languages, definitions = ("rust",), ("function_item",)
    files = r"(?:^|/)(?:src|tests)/.*\.rs$"
    skip_mark = r"#\[ignore"
    list_flags = ("--no-run", "--list")
    summary = r"^test result: .*+|^error: no test target (?:named|matches)"
    missing = (
        (r"error: no matching package named `([^`]++)`", "{} is not available"),
        (r"error: failed to (?:get|download) `([^`]++)`", "{} is not available"),
        (r"error: no such command: `([^`]++)`", "cargo {} is not installed"),
    )

    def claim(self, sources: Sources, name: str, text: str) -> tuple[int, ...]:
        return (1,) if _ATTRIBUTE.search(text) else ()

    def locate(self, sources: Sources, source: Source) -> File | None:
        if (folder := sources.nearest(source.name, "Cargo.toml")) is None:
            return None
        file = File(source.name, self.name, folder, header=opening_comments(source.tree))
        match file.local.removesuffix(".rs").split("/"):
            case ["tests", target, *modules]:
                file.launch = f"cargo test --test {shlex.quote(target)}"
            case ["src", "bin", target, *modules]:
                file.launch = f"cargo test --bin {shlex.quote(target)}"
            case ["src", top, *rest]:
                modules = [top, *rest]
                library = sources.text(join(folder, "src/lib.rs"))
                in_library = top == "lib" or re.search(rf"\bmod {re.escape(top)}\b", library)
                file.launch = "cargo test --lib" if in_library else "cargo test --bins"
            case _:
                return None
        file.modules = tuple(modules[:-1] if modules and modules[-1] in _MODULE_ROOTS else modules)
        return file

    def find(self, file: File, source: Source) -> Iterator[Case]:
        for node in source.nodes("function_item"):
            about, heading = lines_above(node)
            if _ATTRIBUTE.search(about):
                inner = [field_text(up, "name") for up in node.ancestors()[::-1] if up.kind() == "mod_item"]
                path, own = (*file.modules, *inner, field_text(node, "name")), line_range(node)
                with_attributes = range(own.start - len(about.splitlines()), own.stop)
                yield Case(file, path, about, heading, node.text(), (with_attributes,))

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        if are_whole_files(cases) and len(cases) == sum(len(file.cases) for file in files):
            return []
        return ["--", "--exact", *(always_quoted("::".join(case.path)) for case in cases)]

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        return f"{files[0].launch.partition(' --')[0]} --no-fail-fast"

    def sample(self, file: File, files: Sequence[File]) -> str:
        """Each target is a launch of its own, and building them all here would not be cheap."""
        return "cargo locate-project"

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        filters, options = split_options(
            arguments[1:],
            valued=("--test", "--bin"),
            harmless=r"-q|--(?:lib|bins|exact|nocapture|release|quiet)",
        )
        targets = [f"{flag} {shlex.quote(name)}" for flag, names in options.items() for name in names]
        targets += [flag for flag in ("--lib", "--bins") if flag in arguments]
        fits = str.__eq__ if "--exact" in arguments else str.__contains__
        return [
            case
            for file in files
            if is_within(file.name, folder) and (not targets or file.launch.endswith(tuple(targets)))
            for case in file.cases
            if not filters or any(fits("::".join(case.path), wanted) for wanted in filters)
        ]

    def targets(self, words: list[str], operands: list[str], whole: Target) -> Iterable[Target]:
        fits = str.__eq__ if "--exact" in words else str.__contains__

        def matches(pattern: str, file: str, test: Sequence[str]) -> bool:
            return fits(test[-1], pattern.rpartition("::")[2])

        files = [
            Target(whole.path).at(f"tests/{name}.rs") for flag, name in pairwise(words) if flag == "--test"
        ]
        return [Target(whole.path, (), name, matches) for name in operands] or files

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        own = arguments[next((at for at, word in enumerate(arguments) if word in ("test", "t")), 0) :]
        filters = (word for flag, word in pairwise(own) if word[:1] != "-" and not _VALUED.fullmatch(flag))
        for text in filters:
            yield _name(text, "--exact" in arguments)


def _name(text: str, is_exact: bool) -> Name:
    def picks(test: TestResult) -> bool:
        # A result without a name could be any test's.
        return not test.id or (test.id == text if is_exact else text in test.id)

    return Name(text, picks, lambda test: f"::{test.id}".endswith(f"::{text}"))


RUNNER = Cargo()
