import re
import shlex
from dataclasses import dataclass

from featledger.curate.source import Sources, field_text
from featledger.model.view import Entry, Snapshot
from featledger.snapshot import Project


@dataclass(frozen=True, slots=True)
class Suggestion:
    command: str
    file: str  # relative to the root
    test: str | None  # None for a whole file
    score: float
    tests: int
    why: str


class Binder:
    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        sources = Sources(project, snapshot.config)
        parsed = (sources.parse(name) for name in sources if re.search(r"(^|/)test_\w+\.py$", name))
        self._tests = [
            (source.name, name)
            for source in parsed
            if source
            for node in source.tree.children()
            if (name := field_text(node, "name")).startswith("test")
        ]
        self.test_count = len(self._tests)

    def suggest(self, entry: Entry) -> list[Suggestion]:
        words = set(re.findall(r"\w{4,}", entry.item.description.lower()))
        return [
            Suggestion(shlex.join(["pytest", f"{file}::{name}"]), file, name, 0.5, 1, "similar wording")
            for file, name in self._tests
            if words & set(name.split("_"))
        ][:5]

    def count_tests(self, command: str) -> int | None:
        if not command.startswith("pytest "):
            return None
        return sum(not {file, f"{file}::{name}"}.isdisjoint(command.split()) for file, name in self._tests)
