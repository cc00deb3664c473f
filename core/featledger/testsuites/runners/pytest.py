"""pytest. reporters/featledger_pytest.py reports its results."""

import ast
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from posixpath import join

from featledger.source.paths import is_within, resolve
from featledger.source.trees import Sources
from featledger.testsuites.arguments import CannotTell, split_options
from featledger.testsuites.batch.merger import Merger
from featledger.testsuites.cases import Case, File, filled_folder
from featledger.testsuites.named import Name, in_file, named_files, option_values
from featledger.testsuites.results import TestResult
from featledger.testsuites.runners._python import PROJECT_FILES, PythonRunner, addresses, project_folder

_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")


class Pytest(PythonRunner):
    name, needs_test_case = "pytest", False
    name_flags = ("-k",)
    list_flags = ("--collect-only", "--co", "--setup-plan", "--setup-only", "--fixtures", "--markers", "-V")
    summary = (
        r"^(?:=++ )?(?:\d++ [a-z]++(?:, \d++ [a-z]++(?: passed)?)*+|no tests ran) in "
        r"[\d.]++s(?: \([\d:]++\))?(?: =++)?$"
        r"|^Results \([\d.]++s\):(?:\n ++\d++ [a-z]++)*+"  # pytest-sugar's
    )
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

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        return " ".join([files[0].launch, *scope, "--continue-on-collection-errors"])

    def listing(self, files: Sequence[File], scope: Sequence[str] | None) -> str:
        # A mark that the whole suite leaves out does not make a test dead.
        named = (shlex.quote(file.local) for file in files)
        words = named if scope is None else (word for word in scope if not word.startswith("-m "))
        return " ".join([files[0].launch, *words, "--collect-only -qq --maxfail=0"])

    def path_of(self, id: str) -> tuple[str, ...]:
        """A plugin's checks, such as `ruff`, are listed too."""
        path = tuple(id.partition("[")[0].split("::"))
        return path if "_" in path[-1] or path[-1].startswith("test") else ()

    def settings(self, sources: Sources, file: File) -> str:
        return "".join(sources.text(join(file.folder, name)) for name in PROJECT_FILES)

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

    def named(self, arguments: Sequence[str], cwd: str, command: str) -> Iterator[Name]:
        keywords = option_values(arguments, self.name_flags)
        yield from (_node(word) for word in arguments if "::" in word and word not in keywords)
        with suppress(CannotTell):
            for expression in map(_expression, keywords):
                match expression:
                    case ast.BoolOp(ast.Or(), parts):
                        yield from map(_keyword, parts)
                    case _:
                        yield _keyword(expression)
        yield from named_files(arguments, cwd, command, filtered=bool(keywords))


def _node(node_id: str) -> Name:
    path, _, name = node_id.partition("::")
    # With --pyargs, the path is a module's name.
    is_in_file = in_file(path if path.endswith(".py") else path.rpartition(".")[2])

    def picks(test: TestResult) -> bool:
        # xdist may add "@group" to an id.
        return is_in_file(test) and f"{test.id}::".startswith((f"{name}::", f"{name}[", f"{name}@"))

    return Name(node_id, picks)


def _keyword(expression: ast.expr) -> Name:
    text = ast.unparse(expression).replace("'", "")
    return Name(
        text,
        lambda test: _holds(expression, f"{test.id} {test.labels}".lower()),
        lambda test: test.id.partition("[")[0].rpartition("::")[2] in (text, f"test_{text}"),
    )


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
