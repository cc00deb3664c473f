"""No module imports itself by way of others, not even late or for types only."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def sources():
    return {
        ".".join(path.relative_to(ROOT / top).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path.read_text()
        for top in ("core", "tui")
        for path in (ROOT / top).rglob("*.py")
    }


def imported(text, modules):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "write the import in full"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def import_order(modules):
    """Raises CycleError, which names the modules of a cycle."""
    graph = {name: set(imported(text, modules)) & modules.keys() for name, text in modules.items()}
    return list(TopologicalSorter(graph).static_order())


def test_there_is_no_import_cycle():
    order = import_order(sources())
    assert order.index("featledger.model.items") < order.index("featledger_tui.app")


@pytest.mark.parametrize(
    "back", ["import p.a", "def late():\n from p import a", "if TYPE_CHECKING:\n from p.a import Thing"]
)
def test_a_cycle_would_be_noticed(back):
    with pytest.raises(CycleError):
        import_order({"p": "", "p.a": "from p.b import other", "p.b": back})
