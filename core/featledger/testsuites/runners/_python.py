"""What the Python runners share: finding test functions and classes, and the project's interpreter."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from featledger.source.nodes import field_text, line_range, lines_above, opening_comments
from featledger.source.trees import Source, Sources
from featledger.testsuites.cases import Case, File, by_file
from featledger.testsuites.runner import Runner

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PROJECT_FILES = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py", "manage.py", "Pipfile")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_MANAGED = re.compile(
    r"(?:uv|poetry|pdm|pipenv) run (?:--(?:(?:extra|group)[ =][\w-]+|all-extras|all-groups|dev|frozen) )*"
    r"(?:python3? -m )?\w+"
)


class PythonRunner(Runner):
    family = "python"
    languages, definitions = ("python",), ("function_definition", "class_definition", "decorated_definition")
    files = r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$"
    skip_mark = (
        r"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)"
        r"|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\bSkipTest\b"
    )

    needs_test_case = True  # it runs only the methods of a TestCase

    def launch(self, sources: Sources, folder: str, manager: str | None, python: str | None) -> str:
        """The start of a command, given the project's package manager or else its own interpreter."""
        raise NotImplementedError

    def locate(self, sources: Sources, source: Source) -> File | None:
        if source.tree.find(kind="ERROR"):
            return None
        name, folder = source.name, project_folder(sources, source.name)
        managers = (way for lock, way in _MANAGERS.items() if sources.nearest(name, lock) is not None)
        launch = self.launch(sources, folder, next(managers, None), _own_python(sources, folder))
        return File(
            name, self.name, folder, launch, f"{opening_comments(source.tree)}\n{_docstring(source.tree)}"
        )

    def relaunch(self, sources: Sources, file: File, folder: str, launcher: Sequence[str]) -> str | None:
        words = " ".join(launcher)
        if managed := _MANAGED.fullmatch(words):
            return managed[0]
        module = re.search(r"\b(python3?)[\d.]* -m (?:coverage run -m )?\w+$|\bcoverage run\b", words)
        if manager := re.match(r"(\w+) run ", file.launch):
            launch = f"{manager[0]}python -m {self.name}" if module else file.launch
            return launch if folder == file.folder else None
        # The project's own commands take its virtualenv for activated.
        python = _own_python(sources, folder) or (module and (module[1] or "python3"))
        return self.launch(sources, folder, None, python)

    def other_launches(self, sources: Sources, file: File) -> Iterable[str]:
        manager, own = re.match(r"\w+ run ", file.launch), _own_python(sources, file.folder)
        pythons = [*([f"{manager[0]}python"] if manager else []), *([own] if own else ["python3", "python"])]
        launches = [self.launch(sources, file.folder, None, python) for python in pythons]
        has_source = (sources.root / file.folder / "src").is_dir()
        return [*launches, *(f"PYTHONPATH=src {launch}" for launch in launches if has_source)]

    def find(self, file: File, source: Source) -> Iterable[Case]:
        classes = {field_text(node, "name"): node for node in source.nodes("class_definition")}
        # A later definition replaces an earlier one of the same name.
        return {
            case.path: case for case in self._cases(source.tree, Case(file, (), "", "", ""), classes)
        }.values()

    def _cases(self, block: SgNode, outer: Case, classes: dict[str, SgNode]) -> Iterator[Case]:
        heading = ""
        for statement in block.children():
            node = statement.field("definition") or statement
            if node.kind() not in self.definitions or not (body := node.field("body")):
                continue
            name = field_text(node, "name")
            comments, apart = lines_above(statement)
            heading = apart or heading
            about, section = f"{comments}\n{_docstring(body)}", f"{outer.section}\n{heading}"
            path, spans = (*outer.path, name), (*outer.lines, line_range(statement))
            if node.kind() == "function_definition":
                is_fixture = "fixture" in statement.text().partition("def ")[0].replace("usefixtures", "")
                if name.startswith("test") and not is_fixture:
                    collected = outer.collected and (bool(outer.path) or not self.needs_test_case)
                    yield Case(outer.file, path, about, section.strip(), statement.text(), spans, collected)
                continue
            family = _family(node, classes)
            is_test_case = any("TestCase" in field_text(each, "superclasses") for each in family)
            collected = outer.collected and (
                is_test_case or (name.startswith("Test") and not self.needs_test_case)
            )
            group = Case(outer.file, path, "", f"{section}\n{about}", "", spans, collected)
            others = {other: each for other, each in classes.items() if other != name}
            for each in reversed(family):
                yield from self._cases(each.field("body") or each, group, others)


def _own_python(sources: Sources, folder: str) -> str | None:
    up = "../" * len(folder.split("/")) if folder else ""
    pythons = (f"{venv}/bin/python" for venv in (".venv", "venv", f"{up}.venv", f"{up}venv"))
    return next((each for each in pythons if (sources.root / folder / each).exists()), None)


def project_folder(sources: Sources, name: str) -> str:
    return sources.nearest(name, *PROJECT_FILES, "requirements.txt") or ""


def addresses(cases: Sequence[Case]) -> Iterator[tuple[File, tuple[str, ...]]]:
    """Each case, or the widest class or file around it that holds only chosen ones."""
    for file, chosen in by_file(cases).items():
        others = set(file.cases) - set(chosen)
        mixed = {case.path[:depth] for case in others for depth in range(len(case.path))}
        prefixes = ([case.path[:depth] for depth in range(len(case.path) + 1)] for case in chosen)
        for path in dict.fromkeys(next(path for path in each if path not in mixed) for each in prefixes):
            yield file, path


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
