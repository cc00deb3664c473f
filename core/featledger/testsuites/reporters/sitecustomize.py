"""Adds our reporters to pytest and unittest, if this Python ever imports them.

PYTEST_PLUGINS would not do: pytest fails if a script sets PYTHONPATH and the plugin is then not found.
"""

import os
import sys
from importlib.machinery import PathFinder

_HERE = os.path.dirname(os.path.abspath(__file__))
_REPORTERS = {"_pytest.config": "featledger_pytest", "unittest.runner": "featledger_unittest"}


def _load(name: str, path: "list[str]") -> "object":
    """Runs a module that is not on `sys.path`, or that this one hides."""
    spec = PathFinder.find_spec(name, path)
    if spec is None or spec.loader is None:
        return None
    from importlib.util import module_from_spec

    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _attach(reporter: str, target: object) -> None:
    # The modules are kept out of `sys.modules`, where a check inside a check would find the outer one's.
    if not _report:
        _report.append(_load("featledger_report", [_HERE]))
    _load(reporter, [_HERE]).attach(target, _report[0])  # type: ignore[attr-defined]


class _Finder:
    def find_spec(self, name: str, path: "list[str] | None" = None, target: object = None) -> object:
        spec = PathFinder.find_spec(name, path) if name in _REPORTERS else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_attach(module: "type(sys)") -> None:  # type: ignore[valid-type]
                execute(module)
                _attach(_REPORTERS[name], module)

            spec.loader.exec_module = execute_and_attach  # type: ignore[method-assign]
        return spec


_report: "list[object]" = []

if __name__ == "sitecustomize":
    sys.path[:] = [path for path in sys.path if path != _HERE]
    _load("sitecustomize", sys.path)
    if _HERE not in os.environ.get("FEATLEDGER_NO_REPORT", ""):
        sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]
        _script = os.path.basename(getattr(sys, "argv", [""])[0])
        if _script.endswith(("_test.py", "tests.py")) or (_script[:5], _script[-3:]) == ("test_", ".py"):
            _attach("featledger_script", os.path.abspath(sys.argv[0]))
