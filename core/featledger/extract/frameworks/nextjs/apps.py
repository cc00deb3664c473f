"""A Next.js app's settings: where it is, its base path, and the paths that its middleware protects."""

import re
from collections.abc import Iterator
from posixpath import join
from typing import NamedTuple

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.file_routes import checks_in
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import field_text
from featledger.source.trees import Source

_CONFIG = re.compile(r"(?:(.*)/)?next\.config\.[cm]?[jt]s")
_PROTECTED = re.compile(r"(?<!un)protected|private|admin", re.IGNORECASE)
_AUTH_LIBRARY = re.compile(r"next-auth/middleware|\bauth as (?:middleware|proxy)\b")
_PREFIX = re.compile(r"((?:/[\w-]+)+)(?:/:\w+[*+]|/?\(\.\*\)|/)?")
_WAY_IN = re.compile(r"log-?in|sign-?(?:in|up)|register|auth")


class App(NamedTuple):
    home: str
    base_path: str
    endings: tuple[str, ...]
    protected: tuple[tuple[str, str], ...]  # a path's start, and its guard

    def guards(self, path: str) -> list[str]:
        return [guard for start, guard in self.protected if f"{path}/".startswith(f"{start}/")]


def next_apps(codebase: Codebase, values: Values) -> Iterator[App]:
    configs = {
        found[1] or "": name for name in codebase.files("js", "ts") if (found := _CONFIG.fullmatch(name))
    }
    manifests = codebase.files("package.json", mentioning=r'"next"\s*:\s*"')
    for home in sorted({*(name.rpartition("/")[0] for name in manifests), *configs}):
        config = codebase.parse(configs[home]) if home in configs else None
        base_path = next(_setting(values, config, "basePath"), "")
        endings = tuple(f".{each}" for each in _setting(values, config, "pageExtensions"))
        protected = tuple(_protected(codebase, values, home))
        yield App(home, base_path, endings or (".tsx", ".ts", ".jsx", ".js"), protected)


def _setting(values: Values, source: Source | None, key: str) -> Iterator[str]:
    if source:
        for node in source.nodes("object"):
            if value := js.properties(node).get(key):
                yield from values.strings(Code(source.name, value))


def _protected(codebase: Codebase, values: Values, home: str) -> Iterator[tuple[str, str]]:
    names = (
        f"{src}{stem}.{end}"
        for src in ("", "src/")
        for stem in ("middleware", "proxy")
        for end in ("ts", "js")
    )
    for source in filter(None, (codebase.parse(join(home, name)) for name in names)):
        listed = list(_listed(values, source))
        if not listed:
            checks = ("next-auth",) if _AUTH_LIBRARY.search(source.text) else checks_in(source.tree)[:1]
            matched = [path for path in _setting(values, source, "matcher") if not _WAY_IN.search(path)]
            listed = [(path, check) for path in matched for check in checks]
        yield from ((start[1], guard) for path, guard in listed if (start := _PREFIX.fullmatch(path)))


def _listed(values: Values, source: Source) -> Iterator[tuple[str, str]]:
    """The protected paths and their lists, as in `protectedRoutes = ["/a"]` or a `createRouteMatcher`."""
    for node in source.nodes("variable_declarator"):
        name, value = field_text(node, "name"), node.field("value")
        if value and _PROTECTED.search(name):
            for paths in js.arguments(value) if "Matcher" in field_text(value, "function") else [value]:
                yield from ((path, name) for path in values.strings(Code(source.name, paths)))
