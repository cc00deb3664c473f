"""Files that are part test and part product, such as package.json, a Makefile or Rust with inline tests.

Each kind can cut out its test part, as text in the file's own format, and swap one part for another.
"""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from featledger.source.trees import parse_text
from featledger.testsuites import rust_tests

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_RUNNER_KEYS = ("jest", "mocha", "ava", "tap", "vitest")
_RULE = re.compile(
    r"(?m)^([^\s#:=][^#:=\n]*?) *::?(?!:?=)(?:.*\\\n)*.*(?:\n(?:#.*\n|\n)*\t(?:.*\\\n)*.*)*\n?"
)
_VARIABLE = re.compile(r"(?m)^(?:export +|override +)?([\w.]+) *[:?+!]*=(?:.*\\\n)*.*\n?")
_PYTEST_SECTION = re.compile(r"(?m)^\[(?:tool:)?pytest\].*\n?(?:(?!\[).*\n?)*")
_CARGO_SWITCHES = (("lib", "doctest"), ("lib", "test"), ("lib", "harness"), ("package", "autotests"))


class Kind(NamedTuple):
    cut: Callable[[str, str, Collection[str]], str]  # given the name, the text and the entries in use
    swap: Callable[[str, str, str, str], str]  # given the name, the text, its own part and the other


def is_shared(name: str) -> bool:
    return _kind(name) is not None


def part_of(name: str, data: bytes, entries: Collection[str] = ()) -> bytes:
    """The test part of a shared file; empty if it has none. `entries` are the scripts or targets in use."""
    return _part(name, data, frozenset(entries))


@lru_cache(maxsize=1024)
def _part(name: str, data: bytes, entries: frozenset[str]) -> bytes:
    kind = _kind(name)
    assert kind
    with suppress(ValueError, AttributeError, TypeError):  # a broken file runs no tests either
        return _encode(kind.cut(name, decode(data), entries))
    return b""


def with_part(name: str, data: bytes, own: bytes, other: bytes) -> bytes:
    """A shared file with the test part `other` in place of its `own`."""
    kind = _kind(name)
    assert kind
    with suppress(ValueError, AttributeError, TypeError):
        text = kind.swap(name, decode(data), decode(own), decode(other))
        return _encode(text.replace("\n", "\r\n") if b"\r\n" in data else text)
    return data


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def package_scripts(data: bytes) -> dict[str, str]:
    with suppress(ValueError, AttributeError):
        return {name: str(line) for name, line in json.loads(decode(data)).get("scripts", {}).items()}
    return {}


def _cut_package(name: str, text: str, entries: Collection[str]) -> str:
    package = json.loads(text)
    part = {key: package[key] for key in _RUNNER_KEYS if key in package}
    if scripts := {key: line for key, line in package.get("scripts", {}).items() if key in entries}:
        part["scripts"] = scripts
    return json.dumps(part, indent=2, sort_keys=True, ensure_ascii=False) + "\n" if part else ""


def _swap_package(name: str, text: str, own: str, other: str) -> str:
    def swap(into: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
        for key in old.keys() - new.keys():
            into.pop(key, None)
        into.update(new)

    package, old, new = (json.loads(each or "{}") for each in (text, own, other))
    scripts = old.pop("scripts", {}), new.pop("scripts", {})
    if any(scripts):
        swap(package.setdefault("scripts", {}), *scripts)
    swap(package, old, new)
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(package, indent=indent and indent[1], ensure_ascii=False) + "\n" * text.endswith("\n")


def make_entries(text: str) -> list[tuple[list[str], str]]:
    """Each rule and each variable of a Makefile: its names, and its text."""
    found = sorted([*_RULE.finditer(text), *_VARIABLE.finditer(text)], key=lambda each: each.start())
    return [(each[1].split(), each[0]) for each in found]


def _cut_makefile(name: str, text: str, entries: Collection[str]) -> str:
    blocks = (block for names, block in make_entries(text) if any(each in entries for each in names))
    return "".join(block.removesuffix("\n") + "\n" for block in blocks)


def _swap_makefile(name: str, text: str, own: str, other: str) -> str:
    """Each entry keeps its place, since the first rule is the default."""
    wanted = make_entries(other)
    replaced = {each for names, _ in (*make_entries(own), *wanted) for each in names}
    text, done = text.removesuffix("\n") + "\n", 0
    for names, block in make_entries(text):
        if not replaced.isdisjoint(names):
            new = "".join(lines for same, lines in wanted if same == names)
            wanted = [entry for entry in wanted if entry[0] != names]
            start = text.index(block, done)
            text, done = text[:start] + new + text[start + len(block) :], start + len(new)
    return text + "".join(block for _, block in wanted)


def _cut_pyproject(name: str, text: str, entries: Collection[str]) -> str:
    if not (settings := tomllib.loads(text).get("tool", {}).get("pytest")):
        return ""
    import tomlkit

    return tomlkit.dumps({"tool": {"pytest": settings}}, sort_keys=True)


def _swap_pyproject(name: str, text: str, own: str, other: str) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    document.get("tool", {}).pop("pytest", None)
    return "\n\n".join(filter(None, (tomlkit.dumps(document).rstrip("\n"), other.rstrip("\n")))) + "\n"


def _cut_ini(name: str, text: str, entries: Collection[str]) -> str:
    return "".join(section.rstrip() + "\n" for section in _PYTEST_SECTION.findall(text))


def _swap_ini(name: str, text: str, own: str, other: str) -> str:
    return (_PYTEST_SECTION.sub("", text).rstrip("\n") + "\n\n" + other).strip("\n") + "\n"


def _cut_cargo(name: str, text: str, entries: Collection[str]) -> str:
    manifest = tomllib.loads(text)
    off = [f"{table}.{key}" for table, key in _CARGO_SWITCHES if manifest.get(table, {}).get(key) is False]
    return "".join(f"{switch} = false\n" for switch in off)


def _swap_cargo(name: str, text: str, own: str, other: str) -> str:
    import tomlkit

    manifest = tomlkit.parse(text)
    for table, key in _CARGO_SWITCHES:
        if f"{table}.{key} " in other:
            manifest.setdefault(table, {})[key] = False
        elif f"{table}.{key} " in own:
            manifest.get(table, {}).pop(key)
    return tomlkit.dumps(manifest)


def _cut_vite(name: str, text: str, entries: Collection[str]) -> str:
    source = parse_text(name, text)
    pair = source and source.tree.find(kind="pair", regex=r"""^['"]?test['"]?\s*:\s*\{""")
    return pair.text() if pair else ""


def _swap_vite(name: str, text: str, own: str, other: str) -> str:
    if own:
        return text.replace(own, other or "test: {}", 1)
    opening = r"(?:export default|module\.exports =)[^{]*\{(?=\s*(?:\w+\s*:|\}))"
    return re.sub(opening, lambda found: f"{found[0]}\n  {other},", text, count=1)


_KINDS = {
    "package.json": Kind(_cut_package, _swap_package),
    "Cargo.toml": Kind(_cut_cargo, _swap_cargo),
    "pyproject.toml": Kind(_cut_pyproject, _swap_pyproject),
    **dict.fromkeys(("setup.cfg", "tox.ini"), Kind(_cut_ini, _swap_ini)),
    **dict.fromkeys(MAKEFILES, Kind(_cut_makefile, _swap_makefile)),
    **{f"vite.config.{end}": Kind(_cut_vite, _swap_vite) for end in ("js", "mjs", "cjs", "ts", "mts", "cts")},
}
SHARED_NAMES = tuple(_KINDS)


def _kind(name: str) -> Kind | None:
    if name.endswith(".rs"):
        is_whole = re.search(r"(?:^|/)tests(?:/|\.rs$)|_tests?\.rs$", name)
        return None if is_whole else Kind(rust_tests.cut, rust_tests.swap)
    return _KINDS.get(posixpath.basename(name))
