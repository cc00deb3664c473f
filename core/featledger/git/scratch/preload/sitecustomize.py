"""Makes any Python that a check starts import the code of its checkout or worktree, not the user's.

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
        self._exempt = (
            *(prefix for prefix in prefixes if not self._root.startswith(prefix)),
            checkout + os.sep,
        )
        self._copies = self._installed_copies() if report else set()

    def moved(self, path: str) -> str | None:
        """Where the checkout has this part of the user's code. None for any other path."""
        real = os.path.realpath(path) + os.sep
        if not real.startswith(self._root) or real.startswith(self._exempt):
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


class NoUninstall:
    """A finder that ends `pip uninstall`, which has no dry run, as pip loads that command."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name == "pip._internal.commands.uninstall":
            sys.exit("featledger: this Python is the user's own, so pip removes nothing from it here.")


def _may_install(checkout: str, home: str | None) -> bool:
    """Whether pip may write to this environment. `home` is the user's tree, in a job's worktree."""
    prefix = os.path.realpath(sys.prefix)
    # Even a dry run must fill its own throw-away build environment.
    if prefix.startswith(checkout + os.sep) or any(
        "pip-build-env-" in word for word in getattr(sys, "argv", ())
    ):
        return True
    if home is None or sys.prefix == sys.base_prefix:
        return False
    return not prefix.startswith(home + os.sep) and prefix != os.environ.get("FEATLEDGER_SHARED_PYTHON")


def _install() -> None:
    report, home = os.environ.get("FEATLEDGER_SCRATCH_REPORT", ""), None
    if report:
        roots = os.environ["FEATLEDGER_SCRATCH_ROOTS"].split("\n")
        checkout = os.environ["FEATLEDGER_SCRATCH_CHECKOUT"]
    else:
        home = os.environ.get("FEATLEDGER_HOME_TREE")
        roots, checkout = [home] if home else [], os.environ.get("FEATLEDGER_WORKTREE", "")
    if _may_install(checkout, home):
        os.environ.pop("PIP_DRY_RUN", None)
    else:
        os.environ["PIP_DRY_RUN"] = "1"
        sys.meta_path.insert(0, NoUninstall())
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    for root in roots:
        redirect = Redirect(root, checkout, report)
        sys.path[:] = [redirect.moved(path) or path for path in sys.path]
        sys.meta_path.insert(0, redirect)
        if report:
            sys.addaudithook(redirect.audit)
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


if __name__ == "sitecustomize":
    _install()
