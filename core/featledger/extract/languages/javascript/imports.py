"""Which of the project's files an import names."""

import json
import posixpath
import re
from functools import cache, cached_property
from typing import Any

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript.nodes import SUFFIXES

_CONFIGS = ("tsconfig.json", "jsconfig.json")
# A string is matched first, so that what looks like a comment inside one is kept.
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r",(?=\s*[}\]])")


class Imports:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.file = cache(self._file)
        self._aliases = cache(self._read_aliases)

    def _file(self, folder: str, specifier: str) -> str | None:
        """The project's file that an import names. None for a package from elsewhere."""
        stems = (
            [posixpath.join(folder, specifier)]
            if specifier.startswith(".")
            else self._aliased(folder, specifier)
        )
        for stem in stems:
            bare = re.sub(r"\.[cm]?jsx?$", "", stem)  # TypeScript imports a.ts as a.js
            for name in (stem, *(start + end for start in (bare, f"{stem}/index") for end in SUFFIXES)):
                if name.endswith(SUFFIXES) and (name := posixpath.normpath(name)) in self._codebase.sources:
                    return name
        return None

    def _aliased(self, folder: str, specifier: str) -> list[str]:
        aliases: list[tuple[str, str]] = []
        for config in _CONFIGS:
            if (home := self._codebase.sources.nearest(posixpath.join(folder, config), config)) is not None:
                aliases += self._aliases(posixpath.join(home, config))
        stems = []
        for pattern, target in (*aliases, *self._workspaces):
            start, star, _ = pattern.partition("*")
            if specifier.startswith(start) if star else specifier == pattern:
                stems.append(target.replace("*", specifier.removeprefix(start)))
        return stems

    def _read_aliases(self, config: str) -> list[tuple[str, str]]:
        """A config's `paths` and `baseUrl`, then those of the configs that it extends."""
        aliases: list[tuple[str, str]] = []
        seen = set()
        while config not in seen:
            seen.add(config)
            folder, settings = posixpath.dirname(config), self._json(config)
            options = _table(settings.get("compilerOptions"))
            base = posixpath.join(folder, str(options.get("baseUrl", "")))
            for pattern, targets in _table(options.get("paths")).items():
                if isinstance(targets, list):
                    aliases += [(pattern, posixpath.join(base, str(target))) for target in targets]
            if "baseUrl" in options:
                aliases.append(("*", f"{base}/*"))
            if isinstance(parent := settings.get("extends"), str):
                config = posixpath.normpath(posixpath.join(folder, parent.removesuffix(".json") + ".json"))
        return aliases

    @cached_property
    def _workspaces(self) -> list[tuple[str, str]]:
        return [
            (f"{package}{below}", posixpath.join(posixpath.dirname(name) or ".", inside) + below)
            for name in self._codebase.files("/package.json")
            if (package := self._json(name).get("name"))
            for below in ("", "/*")
            for inside in ("src", ".")
        ]

    def _json(self, name: str) -> dict[str, Any]:
        text = _COMMENT.sub(lambda found: found[1] or "", self._codebase.text(name))
        try:
            return _table(json.loads(_LAST_COMMA.sub("", text) or "{}"))
        except (ValueError, RecursionError):
            self._codebase.unparsed[name] = "not valid JSON"
            return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
