"""Today's code with an item's own functions emptied: those that it names, or that its own work changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from featledger.controls.named_code import Function, How, named_code, names_in
from featledger.controls.own_work import OwnWork, product_filter, touched_files
from featledger.git.blame import files_with
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.source.emptying import empty_functions
from featledger.source.trees import MAX_BYTES, language_of
from featledger.testsuites.check_files import Files
from featledger.testsuites.file_kinds import holds_cases

Emptied = tuple[tuple[str, bytes], ...]  # the files that differ from today's


def emptied(project: Project, entry: Entry, work: OwnWork) -> Emptied:
    """Without the functions that its work changed, and those that it names, whoever else does."""
    names = names_in(entry.item)
    naming = filter(product_filter(project), files_with(project.root, names)) if names else ()
    return _emptied(project, {*work.changed, *naming}, work.changed, names)


def named_functions(project: Project, entry: Entry, tests: Files) -> dict[Function, How]:
    """The functions that the item names, and that are neither another item's nor only the tests' footing.

    Those that its tests call come first, since a message names only the first few.
    """
    cases, harness = (
        "\n".join(data.decode(errors="replace") for name, data in tests.items() if holds_cases(name) is holds)
        for holds in (True, False)
    )
    files = list(filter(holds_cases, tests))
    found = named_code(project).of(entry.item, cases, touched_files(project, entry), test_files=files)
    called = {each: how for each, how in found.items() if each.is_used_in(cases)}
    # Every test fails without what its fixtures call.
    return called | {each: how for each, how in found.items() if not each.is_used_in(harness)}


def without(project: Project, functions: Iterable[Function]) -> Emptied:
    lines: dict[str, list[range]] = {}
    for function in functions:
        lines.setdefault(function.file, []).append(range(function.line, function.line + 1))
    return _emptied(project, lines, lines, ())


def _emptied(
    project: Project, paths: Iterable[str], lines: Mapping[str, Sequence[range]], names: Collection[str]
) -> Emptied:
    files = {}
    for name in filter(language_of, sorted(paths)):
        with suppress(OSError):
            path = project.root / name
            if not path.is_symlink() and path.stat().st_size <= MAX_BYTES:
                files[name] = path.read_bytes()
    return tuple(empty_functions(files, lines, names).items())
