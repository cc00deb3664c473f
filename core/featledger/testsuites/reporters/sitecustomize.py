"""Adds our reporters to pytest and unittest, if this Python ever imports them.

PYTEST_PLUGINS would not do: pytest fails if a script sets PYTHONPATH and the plugin is then not found.
"""

import os
import sys
from importlib.machinery import PathFinder

_HERE = os.path.dirname(os.path.abspath(__file__))
_REPORTERS = {"_pytest.config": "featledger_pytest", "unittest.runner": "featledger_unittest"}


def _load(name: str, path: "list[str]", register: bool = False) -> "object":
    """Runs a module that is not on `sys.path`, or that this one hides."""
    spec = PathFinder.find_spec(name, path)
    if spec is None or spec.loader is None:
        return None
    from importlib.util import module_from_spec

    module = module_from_spec(spec)
    if register:
        sys.modules[name] = module
    spec.loader.exec_module(module)
    return module


def _attach(reporter: str, target: object) -> None:
    # The modules are kept out of `sys.modules`, where a check inside a check would find the outer one's.
    if not _report:
        _report.append(_load("featledger_report", [_HERE]))
    _load(reporter, [_HERE]).attach(target, _report[0])  # type: ignore[attr-defined]


class _Finder:
    def find_spec(self, name: str, path: "list[str] | None" = None, target: object = None) -> object:
        if name not in _REPORTERS:
            return None
        # The finders after this one may be the user's, or those of a check that runs this check.
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]  # type: ignore[arg-type]
        spec = next(
            filter(None, (each.find_spec(name, path) for each in later if hasattr(each, "find_spec"))), None
        )
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_attach(module: "type(sys)") -> None:  # type: ignore[valid-type]
                execute(module)
                if vars(module).get("__name__") == name:  # one loader serves a whole zip file
                    _attach(_REPORTERS[name], module)

            spec.loader.exec_module = execute_and_attach  # type: ignore[method-assign]
        return spec


def _script() -> str:
    """The file that this Python was asked to run, by its path or with -m."""
    arguments: list[str] = getattr(sys, "argv", [""])
    if arguments[0] == "-m" and hasattr(sys, "orig_argv"):
        return sys.orig_argv[-len(arguments)].replace(".", "/") + ".py"
    return arguments[0]


_report: "list[object]" = []

if __name__ == "sitecustomize":
    sys.path[:] = [path for path in sys.path if path != _HERE]
    if _HERE not in os.environ.get("FEATLEDGER_NO_REPORT", ""):
        sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]
        _name = os.path.basename(_script())
        if _name.endswith(("_test.py", "tests.py")) or (
            _name[:5] in ("test_", "test.") and _name[-3:] == ".py"
        ):
            _attach("featledger_script", os.path.abspath(_script()))
    # The user's own takes this module's place.
    _load("sitecustomize", sys.path, register=True)
