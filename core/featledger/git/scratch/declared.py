"""Taking the packages that nothing declares out of libraries that were copied from an agent's tree.

A package is declared if a manifest or lock file names it, in whatever format, or a package that stays
needs it. In doubt it stays.
"""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_NODE_NEEDS = ("dependencies", "optionalDependencies", "peerDependencies")
_WORD = re.compile(r"[a-z0-9]+(?:[-_.]+[a-z0-9]+)*")
_EXTRA = re.compile(r"""extra *== *['"]([^'"]+)""")


def drop_undeclared(library: Path, persons: Path, manifests: Iterable[Path]) -> bool:
    """Keeps what the person's own library has too. Says whether any package went. Raises OSError."""
    named = _words(" ".join(path.read_text(errors="replace") for path in manifests if path.is_file()))
    theirs = {name for name, _ in _packages(persons)}
    packages = list(_packages(library))
    if all(name in theirs for name, _ in packages):
        return False
    needs = [(name, need) for name, path in packages for need in _needs(path)]

    def stays(name: str) -> bool:
        return name in theirs or _words(name) <= named

    while more := {
        word
        for name, (extra, words) in needs
        if stays(name) and extra <= named
        for word in words
        if word not in named
    }:
        named |= more
    undeclared = [path for name, path in packages if not stays(name)]
    for path in undeclared:
        _remove(path, library)
    return bool(undeclared)


def _words(text: str) -> set[str]:
    return {re.sub("[-_.]+", "-", word) for word in _WORD.findall(text.lower())}


def _packages(library: Path) -> Iterator[tuple[str, Path]]:
    if library.name == "node_modules":
        for path in (*library.glob("[!.@]*"), *library.glob("@*/*")):
            yield str(path.relative_to(library)), path
    else:
        for path in library.glob("lib/*/site-packages/*.dist-info"):
            yield path.name.partition("-")[0], path


def _needs(package: Path) -> Iterator[tuple[set[str], set[str]]]:
    """For each requirement, the extras that it belongs to and the words that name it."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        if package.suffix == ".dist-info":
            for line in (package / "METADATA").read_text(errors="replace").splitlines():
                if line.startswith("Requires-Dist:"):
                    yield _words("".join(_EXTRA.findall(line)[:1])), _words(line.partition(";")[0])
            return
        fields = json.loads((package / "package.json").read_bytes())
        yield set(), _words(" ".join(name for kind in _NODE_NEEDS for name in fields.get(kind, ())))
        if not package.is_symlink():
            for _, inner in _packages(package / "node_modules"):
                yield from _needs(inner)


def _remove(package: Path, library: Path) -> None:
    if package.suffix == ".dist-info" and (package / "RECORD").is_file():
        for line in (package / "RECORD").read_text(errors="replace").splitlines():
            file = package.parent / line.rsplit(",", 2)[0]
            if (folder := file.parent.resolve()).is_relative_to(library.resolve()) and not file.is_dir():
                file.unlink(missing_ok=True)
                shutil.rmtree(folder / "__pycache__", ignore_errors=True)
                with suppress(OSError):  # Python would import an empty folder
                    for each in (folder, *folder.parents):
                        each.rmdir()
    if package.is_symlink() or package.is_file():
        package.unlink()
    elif package.exists():
        shutil.rmtree(package)
