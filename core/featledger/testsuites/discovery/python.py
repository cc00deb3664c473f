"""pytest and unittest."""

import ast
import re
import shlex
from collections.abc import Iterator, Sequence
from posixpath import join

from ast_grep_py import SgNode

from featledger.source.nodes import field_text
from featledger.source.paths import is_within, resolve
from featledger.source.trees import Sources
from featledger.testsuites.discovery.arguments import CannotTell, split_options
from featledger.testsuites.discovery.cases import Case, File, Runner, by_file, filled_folder
from featledger.testsuites.discovery.comments import lines_above, opening_comments

FILES = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$")

_PROJECT_FILES = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py", "manage.py", "Pipfile")
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}


def find(sources: Sources, name: str) -> File | None:
    source = sources.parse(name)
    if source is None or source.tree.find(kind="ERROR"):
        return None
    folder = sources.nearest(name, *_PROJECT_FILES, "requirements.txt") or ""
    runner = "pytest" if _uses_pytest(sources, name, folder, source.text) else "unittest"
    header = f"{opening_comments(source.tree)}\n{_docstring(source.tree)}"
    file = File(name, runner, folder, _launch(sources, name, folder, runner), header)
    classes = {field_text(node, "name"): node for node in source.nodes("class_definition")}
    # A later definition replaces an earlier one of the same name.
    file.cases += {case.path: case for case in _cases(file, source.tree, (), "", classes)}.values()
    return file


def _uses_pytest(sources: Sources, name: str, folder: str, text: str) -> bool:
    return (
        "TestCase" not in text
        or "pytest" in text
        or sources.nearest(name, "conftest.py", "pytest.ini") is not None
        or any("pytest" in sources.text(join(folder, each)) for each in _PROJECT_FILES + _REQUIREMENTS)
    )


def _launch(sources: Sources, name: str, folder: str, runner: str) -> str:
    module = "manage.py test" if join(folder, "manage.py") in sources else "-m unittest"
    for lock, manager in _MANAGERS.items():
        if sources.nearest(name, lock) is not None:
            return f"{manager} run pytest" if runner == "pytest" else f"{manager} run python {module}"
    up = "../" * len(folder.split("/")) if folder else ""
    for venv in dict.fromkeys((".venv", "venv", f"{up}.venv", f"{up}venv")):
        if (sources.root / folder / venv / "bin/python").exists():
            return f"{venv}/bin/python {'-m pytest' if runner == 'pytest' else module}"
    return "pytest" if runner == "pytest" else f"python3 {module}"


def _cases(
    file: File, block: SgNode, groups: tuple[str, ...], outer: str, classes: dict[str, SgNode]
) -> Iterator[Case]:
    heading = ""
    for statement in block.children():
        node = statement.field("definition") or statement
        if node.kind() not in ("function_definition", "class_definition") or not (body := node.field("body")):
            continue
        name = field_text(node, "name")
        comments, apart = lines_above(statement)
        heading = apart or heading
        about = f"{comments}\n{_docstring(body)}"
        if node.kind() == "function_definition":
            is_fixture = "fixture" in statement.text().partition("def ")[0].replace("usefixtures", "")
            if name.startswith("test") and not is_fixture and (groups or file.runner == "pytest"):
                yield Case(file, (*groups, name), about, f"{outer}\n{heading}".strip(), statement.text())
            continue
        family = _family(node, classes)
        is_test_case = any("TestCase" in field_text(each, "superclasses") for each in family)
        if is_test_case or (name.startswith("Test") and file.runner == "pytest"):
            others = {other: each for other, each in classes.items() if other != name}
            for each in reversed(family):
                section = f"{outer}\n{heading}\n{about}"
                yield from _cases(file, each.field("body") or each, (*groups, name), section, others)


def _family(node: SgNode, classes: dict[str, SgNode]) -> list[SgNode]:
    """A class, then its ancestors in the same file, whose tests it inherits."""
    family, left = [node], dict(classes)
    for member in family:
        bases = re.findall(r"[\w.]+", field_text(member, "superclasses"))
        family += [left.pop(base) for base in bases if base in left]
    return family


def _docstring(block: SgNode) -> str:
    first = next((node for node in block.children() if node.kind() != "comment"), None)
    return first.text() if first and re.match(r"""[ru]?["']""", first.text()) else ""


def _addresses(cases: Sequence[Case]) -> Iterator[tuple[File, tuple[str, ...]]]:
    """Each case, or the widest class or file around it that holds only chosen ones."""
    for file, chosen in by_file(cases).items():
        others = set(file.cases) - set(chosen)
        mixed = {case.path[:depth] for case in others for depth in range(len(case.path))}
        prefixes = ([case.path[:depth] for depth in range(len(case.path) + 1)] for case in chosen)
        for path in dict.fromkeys(next(path for path in each if path not in mixed) for each in prefixes):
            yield file, path


def _pytest_selectors(cases: Sequence[Case], files: Sequence[File]) -> list[str]:
    if folder := filled_folder(cases, files):
        return [shlex.quote(folder)]
    return [shlex.quote("::".join((file.local, *path))) for file, path in _addresses(cases)]


def _pytest_select(arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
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
    if not (keywords := options.get("-k", [""])[-1].strip()):
        return list(wanted)
    try:
        quoted = re.sub(r"[^\s()]+", lambda m: m[0] if m[0] in ("and", "or", "not") else repr(m[0]), keywords)
        expression = ast.parse(quoted, mode="eval").body
    except SyntaxError as error:
        raise CannotTell from error
    return [case for case in wanted if _holds(expression, " ".join((case.file.local, *case.path)).lower())]


def _holds(expression: ast.expr, names: str) -> bool:
    match expression:
        case ast.Constant(str(word)):
            return word.lower() in names
        case ast.UnaryOp(ast.Not(), operand):
            return not _holds(operand, names)
        case ast.BoolOp(operator, parts):
            return (all if isinstance(operator, ast.And) else any)(_holds(part, names) for part in parts)
    raise CannotTell


def _dotted(file: File, path: tuple[str, ...]) -> str:
    return ".".join((*file.local.removesuffix(".py").split("/"), *path))


def _unittest_selectors(cases: Sequence[Case], files: Sequence[File]) -> list[str]:
    return [shlex.quote(_dotted(file, path)) for file, path in _addresses(cases)]


def _unittest_select(arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
    operands, _ = split_options(arguments, valued=(), harmless=r"-[vqbf]+|--(?:verbose|buffer|failfast)")
    if not operands or "discover" in operands:
        raise CannotTell
    names = tuple(f"{operand.removesuffix('.py').replace('/', '.')}." for operand in operands)
    cases = (case for file in files if file.folder == folder for case in file.cases)
    return [case for case in cases if f"{_dotted(case.file, case.path)}.".startswith(names)]


RUNNERS = {
    "pytest": Runner(_pytest_selectors, _pytest_select),
    "unittest": Runner(_unittest_selectors, _unittest_select),
}
