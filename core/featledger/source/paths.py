"""Names of files, relative to the root, which is "" itself."""

import posixpath
from collections.abc import Iterator


def folders_above(name: str) -> Iterator[str]:
    while name:
        name = name.rpartition("/")[0]
        yield name


def resolve(folder: str, path: str) -> str:
    name = posixpath.normpath(posixpath.join(folder, path))
    return "" if name == "." else name


def is_within(name: str, path: str) -> bool:
    return name == path or path in folders_above(name)
