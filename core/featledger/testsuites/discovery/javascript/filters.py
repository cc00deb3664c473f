"""How each JavaScript runner picks files and titles."""

import re
import shlex
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import partial

from featledger.source.paths import is_within, resolve
from featledger.testsuites.discovery.arguments import always_quoted, any_of, matcher, split_options
from featledger.testsuites.discovery.cases import (
    HOLE,
    Case,
    File,
    Runner,
    are_whole_files,
    by_file,
    filled_folder,
)

_TITLE_FLAGS = {
    "jest": ("-t", "--testNamePattern"),
    "vitest": ("-t", "--testNamePattern"),
    "playwright": ("-g", "--grep"),
    "node": ("--test-name-pattern",),
}
_VALUED = ("--config", "-c", "--reporter", "--workers", "--import", "--loader", "--require", "--env-file")
_HARMLESS = (
    r"-i|--(?:run|test|ci|verbose|silent|coverage|runInBand|runTestsByPath|passWithNoTests|headed"
    r"|experimental-[\w-]+|test-reporter=.*)"
)
_SUBTEST = re.compile(r"\b(?:t|ctx|context)\.test\(")


def _escape(text: str) -> str:
    # Python's own escapes, such as "\ ", are noise here.
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text).replace(HOLE, ".*")


def _title_test(runner: str, pattern: str) -> Callable[[Case], object]:
    search = matcher(pattern, re.IGNORECASE if runner in ("jest", "playwright") else 0)
    if runner == "node":
        return lambda case: any(map(search, (*case.path, " ".join(case.path))))
    if runner == "playwright":
        return lambda case: search(" ".join(("", case.file.name.rpartition("/")[2], *case.path)))
    return lambda case: search(" ".join(case.path))


def _pattern(runner: str, cases: Sequence[Case]) -> str:
    """The shortest form that selects just these cases, else the strictest."""
    if runner == "node":
        # Before version 22, node knows a test by its own title only.
        return f"^{any_of(_escape(case.name) for case in cases)}$"
    others = {case for file in by_file(cases) for case in file.cases} - set(cases)
    # Playwright puts the file before the titles, and tags after them.
    start, end = (r"\.[cm]?[jt]sx? ", "( @|$)") if runner == "playwright" else ("^", "$")

    def shortest(case: Case) -> str:
        titles = [_escape(title) for title in case.path]
        plain = [title for title in titles if ".*" not in title]
        forms = [*plain, titles[-1] + end, ".*".join(titles) + end]
        exact = (form for form in forms if not any(map(_title_test(runner, form), others)))
        return next(exact, start + " ".join(titles) + end)

    pattern = "|".join(dict.fromkeys(map(shortest, cases)))
    # A leading dash would be an option, and Playwright reads /x/ as a literal.
    return f"({pattern})" if pattern.startswith(("-", "/")) or not pattern else pattern


def _selectors(runner: str, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
    names = [file.local for file in by_file(cases)]
    if runner != "node" and (folder := filled_folder(cases, files)):
        names = [folder]
    if runner in ("jest", "playwright"):
        names = [_escape(name).replace(r"\.", ".") for name in names]
    words = [shlex.quote(name) for name in names]
    # Node 20 would skip the subtests of a test picked by title, and so pass it unseen.
    if are_whole_files(cases) or (runner == "node" and any(_SUBTEST.search(case.body) for case in cases)):
        return words
    titles = [_TITLE_FLAGS[runner][0], always_quoted(_pattern(runner, cases))]
    return [*titles, *words] if runner == "node" else [*words, *titles]


def _is_named(runner: str, operand: str, folder: str, file: File) -> bool:
    path = resolve(folder, operand)
    if runner == "node":
        return is_within(file.name, path) or fnmatchcase(file.name, path.replace("**/", "*"))
    local = file.name.removeprefix(folder)
    if runner == "vitest":
        return is_within(file.name, path) or operand.lower() in local.lower()
    return is_within(file.name, path) or bool(matcher(operand, re.IGNORECASE)(local))


def _select(runner: str, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
    flags = _TITLE_FLAGS[runner]
    operands, options = split_options(arguments, valued=(*flags, *_VALUED), harmless=_HARMLESS)
    if (runner, *operands[:1]) in (("vitest", "run"), ("playwright", "test")):
        del operands[0]
    tests = [_title_test(runner, pattern) for flag in flags for pattern in options.get(flag, ())]
    return [
        case
        for file in files
        if is_within(file.name, folder)
        and (not operands or any(_is_named(runner, operand, folder, file) for operand in operands))
        for case in file.cases
        if not tests or any(test(case) for test in tests)
    ]


RUNNERS = {name: Runner(partial(_selectors, name), partial(_select, name)) for name in _TITLE_FLAGS}
