"""pytest. Its summary is its last line, or the progress marks where -qq prints no counts."""

import ast
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from posixpath import join

from featledger.process.command import Outcome
from featledger.source.paths import is_within, resolve
from featledger.source.trees import Sources
from featledger.testsuites.arguments import CannotTell, split_options
from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.cases import Case, File, filled_folder
from featledger.testsuites.runners._python import PROJECT_FILES, PythonRunner, addresses, project_folder
from featledger.testsuites.tally import NUMBER, Tally, counts, lines

_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_FOUND_NOTHING = 5  # an exit code
_KIND = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests [a-z]++)"
_COUNTS = rf"(?:{NUMBER} {_KIND}(?:, )?)++"
_COLLECTED = rf"(?:no|[\d/]++) tests? collected(?: \({NUMBER} deselected\))?(?:, (?:{_COUNTS}))?"
_SUMMARY = lines(rf"^(?:=++ )?({_COUNTS}|no tests ran|{_COLLECTED}) in ([\d.]++s)(?: \([\d:]++\))?(?: =++)?$")
_PROGRESS = lines(r"^([.sxXFE]++) *+\[ *+\d++%\]$")
_NO_SUCH_TEST = lines(r"^ERROR: (?:file or directory )?not found: ")


class Pytest(PythonRunner):
    name, needs_test_case = "pytest", False
    name_flags = ("-k",)
    list_flags = ("--collect-only", "--co", "--setup-plan", "--setup-only", "--fixtures")
    failure = r"^(?:FAILED|ERROR) \S+?\.py\b|^=++ (?:FAILURES|ERRORS) =|^[.sxX]*+[FE].*%\]$"
    missing = (
        (
            r".*: error: unrecognized arguments: (--cov|--timeout|--browser|-n)\b",
            "pytest lacks the plugin for {}",
        ),
    )

    def claim(self, sources: Sources, name: str, text: str) -> tuple[int, ...]:
        folder = project_folder(sources, name)
        is_used = (
            "TestCase" not in text
            or "pytest" in text
            or sources.nearest(name, "conftest.py", "pytest.ini") is not None
            or any("pytest" in sources.text(join(folder, each)) for each in PROJECT_FILES + _REQUIREMENTS)
        )
        return (2,) if is_used else ()

    def launch(self, sources: Sources, folder: str, manager: str | None, python: str | None) -> str:
        return f"{manager} run pytest" if manager else f"{python} -m pytest" if python else "pytest"

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        if folder := filled_folder(cases, files):
            return [shlex.quote(folder)]
        return [shlex.quote("::".join((file.local, *path))) for file, path in addresses(cases)]

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        operands, options = split_options(
            arguments,
            valued=("-k", "-n", "-p", "-W", "--tb", "--maxfail", "--timeout", "--cov", "--junitxml"),
            harmless=r"-[qvxsl]+|-r\w+|--(?:quiet|verbose|no-header|no-cov|disable-warnings|cov-.+=.*|color=.*)",
        )
        targets = [operand.partition("[")[0].split("::") for operand in operands or ["."]]
        wanted = {
            case: None
            for path, *names in targets
            for file in files
            if is_within(file.name, resolve(folder, path))
            for case in file.cases
            if list(case.path[: len(names)]) == names
        }
        expression = _expression(options.get("-k", [""])[-1])
        return [
            case for case in wanted if _holds(expression, " ".join((case.file.local, *case.path)).lower())
        ]

    def matches(self, pattern: str, file: str, test: Sequence[str]) -> bool:
        with suppress(CannotTell):
            return _holds(_expression(pattern), " ".join((posixpath.basename(file), *test)).lower())
        return False

    def merger(self) -> Merger:
        from featledger.testsuites.runners._pytest_merger import MERGER

        return MERGER

    def found_no_tests(self, arguments: Sequence[str], outcome: Outcome) -> bool:
        return outcome.exit_code == _FOUND_NOTHING

    def read(self, text: str) -> Iterator[Tally]:
        end = 0
        for found in _SUMMARY.finditer(text):
            end, n = found.end(), counts(found[1])
            yield Tally(
                found.start(),
                passed=n["passed"],
                failed=n["failed"],
                errors=n["error"] + n["errors"],
                skipped=n["skipped"] + n["xfailed"] + n["xpassed"],
                took=found[2],
            )
        if rows := list(_PROGRESS.finditer(text, end)):
            n = Counter("".join(row[1] for row in rows))
            yield Tally(rows[-1].start(), n["."], n["F"], n["E"], n["s"] + n["x"] + n["X"])
        elif not end and (missing := _NO_SUCH_TEST.search(text)):
            yield Tally(missing.start())


@lru_cache(maxsize=256)
def _expression(keywords: str) -> ast.expr:
    """Parses the value of -k. An empty one holds for every test."""
    quoted = re.sub(r"[^\s()]+", lambda m: m[0] if m[0] in ("and", "or", "not") else repr(m[0]), keywords)
    try:
        return ast.parse(quoted.strip() or "''", mode="eval").body
    except SyntaxError as error:
        raise CannotTell from error


def _holds(expression: ast.expr, names: str) -> bool:
    match expression:
        case ast.Constant(str(word)):
            return word.lower() in names
        case ast.UnaryOp(ast.Not(), operand):
            return not _holds(operand, names)
        case ast.BoolOp(operator, parts):
            return (all if isinstance(operator, ast.And) else any)(_holds(part, names) for part in parts)
    raise CannotTell


RUNNER = Pytest()
