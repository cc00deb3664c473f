"""Importing Textual without the parts that no screen of ours uses. They take 30 ms and 6 MB."""

import sys
from importlib import import_module
from types import ModuleType


class _NoPalette(ModuleType):
    """Stands in for Textual's command palette, which is off (see dialogs/palette.py)."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return type(name, (), {})


def import_textual() -> None:
    """Call it before anything imports asyncio. Later imports of what was left out get the real thing."""
    # With None, the import fails, and asyncio does without TLS and so without OpenSSL.
    stand_ins = {"ssl": None, "textual.command": _NoPalette("textual.command")}
    stand_ins = {name: each for name, each in stand_ins.items() if name not in sys.modules}
    sys.modules.update(stand_ins)  # type: ignore[arg-type]
    try:
        import_module("textual.app")
    finally:
        for name in stand_ins:
            del sys.modules[name]
