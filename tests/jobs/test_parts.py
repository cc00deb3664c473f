"""The parts of the job loop import one way, in the order that its `__init__` gives."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from featledger import jobs

FOLDER = Path(jobs.__file__).parent
IMPORT = re.compile(r"from featledger\.harness\.jobs([\w.]*) import (\([^)]*\)|.*)")


def imported():
    """For each module, those of the loop that it names, also late or for types only."""
    paths = {".".join(path.relative_to(FOLDER).with_suffix("").parts): path for path in FOLDER.rglob("*.py")}
    graph = {}
    for module, path in paths.items():
        found = IMPORT.findall(path.read_text())
        names = (f"{at}.{name}" for at, listed in found for name in ["__init__", *re.findall(r"\w+", listed)])
        graph[module] = {name[1:] for name in (*names, *(at for at, _ in found))} & paths.keys()
        graph[module] -= {"__init__"}
    return graph


def test_each_part_imports_only_from_those_below_it():
    order = ["__main__", *re.findall(r"^(\w+)/?  ", jobs.__doc__, re.MULTILINE)]
    graph = imported()
    upwards = [
        (module, other)
        for module, others in graph.items()
        for other in others
        if order.index(other.partition(".")[0]) < order.index(module.partition(".")[0])
    ]
    assert "state.shift" in graph["driver"] and upwards == []
    TopologicalSorter(graph).prepare()  # raises at a cycle
