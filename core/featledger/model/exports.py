"""Packages that import a part only when it is asked for, so that a verb loads little but itself."""

import sys
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType


def export_lazily(package: str, parts: Mapping[str, str]) -> None:
    """`parts` gives, for each module of the package, its exported names with spaces between them."""
    homes = {name: f"{package}.{part}" for part, names in parts.items() for name in names.split()}

    class Package(ModuleType):
        def __getattr__(self, name: str) -> object:
            if name not in homes:
                raise AttributeError(f"module {package!r} has no attribute {name!r}")
            module = import_module(homes[name])
            return getattr(module, name, module)

        def __setattr__(self, name: str, value: object) -> None:
            # Importing `gate.verify` would put that module in the place of its function.
            if not (name in homes and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

    sys.modules[package].__class__ = Package
