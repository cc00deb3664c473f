"""cargo test."""

import re
import shlex
from collections.abc import Sequence
from posixpath import join

from featledger.source.nodes import field_text
from featledger.source.paths import is_within
from featledger.source.trees import Sources
from featledger.testsuites.discovery.arguments import always_quoted, split_options
from featledger.testsuites.discovery.cases import Case, File, Runner, are_whole_files
from featledger.testsuites.discovery.comments import lines_above, opening_comments

FILES = re.compile(r"(?:^|/)(?:src|tests)/.*\.rs$")

_ATTRIBUTE = re.compile(r"#\[(?:\w+::)*test[\](]")
_MODULE_ROOTS = ("lib", "main", "mod")


def find(sources: Sources, name: str) -> File | None:
    folder = sources.nearest(name, "Cargo.toml")
    if folder is None or not _ATTRIBUTE.search(sources.text(name)) or not (source := sources.parse(name)):
        return None
    file = File(name, "cargo", folder, "", opening_comments(source.tree))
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
    if modules and modules[-1] in _MODULE_ROOTS:
        modules.pop()
    for node in source.nodes("function_item"):
        about, heading = lines_above(node)
        if _ATTRIBUTE.search(about):
            inner = [field_text(up, "name") for up in reversed(node.ancestors()) if up.kind() == "mod_item"]
            path = (*modules, *inner, field_text(node, "name"))
            file.cases.append(Case(file, path, about, heading, node.text()))
    return file


def _selectors(cases: Sequence[Case], files: Sequence[File]) -> list[str]:
    if are_whole_files(cases) and len(cases) == sum(len(file.cases) for file in files):
        return []
    return ["--", "--exact", *(always_quoted("::".join(case.path)) for case in cases)]


def _select(arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
    filters, options = split_options(
        arguments[1:], valued=("--test", "--bin"), harmless=r"-q|--(?:lib|bins|exact|nocapture|release|quiet)"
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


RUNNERS = {"cargo": Runner(_selectors, _select)}
