"""Makes any Python that a check starts import the scratch checkout's code, not the user's.

It runs in the project's interpreter, which may be old, so it keeps to the standard library and plain syntax.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any
from urllib.parse import unquote

_LIBRARIES = {"site-packages", "dist-packages", "node_modules"}


class Redirect:
    """A finder that overrules the others only where they would load a file of the user's tree."""

    def __init__(self, root: str, checkout: str, report: str) -> None:
        self._root = root + os.sep
        self._checkout = checkout
        self._report = report
        self._finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
        prefixes = (os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))
        self._environments = tuple(prefix for prefix in prefixes if not self._root.startswith(prefix))
        self._copies = self._installed_copies()

    def moved(self, path: str) -> str | None:
        """Where the checkout has this part of the user's code. None for any other path."""
        real = os.path.realpath(path) + os.sep
        if not real.startswith(self._root) or real.startswith(self._environments):
            return None
        parts = real[len(self._root) :].split(os.sep)
        # A strict editable install is a folder of links, which `find_spec` follows one by one.
        if any(part in _LIBRARIES or part.startswith("__editable__") for part in parts):
            return None
        return os.path.normpath(os.path.join(self._checkout, *parts))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in self._finders)), None)
        moved = self.moved(spec.origin) if spec and spec.has_location and spec.origin else None
        if moved is None:
            return None
        if not os.path.exists(moved):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return importlib.util.spec_from_file_location(name, moved)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Reports the user's code that runs all the same."""
        name = getattr(arguments[0], "co_filename", "") if event == "exec" else ""
        if os.path.isabs(name) and (name in self._copies or self.moved(name)):
            with open(self._report, "ab") as report:
                report.write(os.fsencode(name) + b"\n")

    def _installed_copies(self) -> set[str]:
        """The files that a plain `pip install .` copied from the user's tree."""
        copies: set[str] = set()
        for folder in filter(os.path.isdir, sys.path):
            for name in os.listdir(folder) if os.path.basename(folder) in _LIBRARIES else ():
                try:
                    with open(os.path.join(folder, name, "direct_url.json"), "rb") as file:
                        source = json.load(file)
                    editable = source["dir_info"].get("editable")
                    if not editable and self.moved(unquote(source["url"][len("file://") :])):
                        with open(os.path.join(folder, name, "RECORD"), encoding="utf-8") as record:
                            copies.update(os.path.join(folder, line.split(",")[0]) for line in record)
                except (OSError, ValueError, KeyError):
                    continue
        return copies


def _install() -> None:
    redirect = Redirect(
        *(os.environ[f"FEATLEDGER_SCRATCH_{name}"] for name in ("ROOT", "CHECKOUT", "REPORT"))
    )
    # We make pip's installs dry runs, but even a dry run must fill its own throw-away build environment.
    if any("pip-build-env-" in word for word in getattr(sys, "argv", ())):
        os.environ.pop("PIP_DRY_RUN", None)
    # An environment that `setup` made in the checkout is ours to fill.
    if os.path.realpath(sys.prefix).startswith(os.environ["FEATLEDGER_SCRATCH_CHECKOUT"] + os.sep):
        os.environ.pop("PIP_DRY_RUN", None)
    here = os.path.dirname(__file__)
    sys.path[:] = [redirect.moved(path) or path for path in sys.path if path != here]
    sys.meta_path.insert(0, redirect)
    sys.addaudithook(redirect.audit)
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


if __name__ == "sitecustomize":
    _install()
