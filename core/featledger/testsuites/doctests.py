"""The doctests of a Python file, which is otherwise product: cutting them out, and swapping them.

The part is a module of its own, with one function for each docstring that holds an example.
"""

import ast
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache

from featledger.source.paths import folders_above, is_within, resolve
from featledger.testsuites.shared_files import decode

_HEAD = "# The doctests of this file\n"
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_Owner = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def run_by(
    words: Sequence[str], folder: str, names: Collection[str], read: Callable[[str], bytes | None]
) -> list[str]:
    """The modules and text files whose examples a command runs."""
    if "doctest" in words[:3]:
        globs = ["*"]
    elif "pytest" in words[:3]:
        settings = (resolve(up, base) for up in folders_above(f"{folder}/x") for base in _PYTEST_SETTINGS)
        options = " ".join([*words, *(decode(read(name) or b"") for name in settings if name in names)])
        globs = re.findall(r"""--doctest-glob[= ]+\\?['"]?([^\s'"\\]+)""", options)
        globs += ["*.py"] * ("--doctest-modules" in options)
    else:
        return []
    paths = [resolve(folder, word.partition("::")[0]) for word in words[1:] if word[:1] != "-"]
    found = [path for path in paths if path in names and path.endswith((".txt", ".rst"))]  # pytest runs these
    if globs:
        chosen = [n for n in names if any(is_within(n, path) or fnmatchcase(n, path) for path in paths)]
        chosen = chosen or [name for name in names if is_within(name, folder) and globs != ["*"]]
        found += [n for n in chosen if any(fnmatchcase(posixpath.basename(n), glob) for glob in globs)]
    return [name for name in found if b">>>" in (read(name) or b"")]


def is_part(data: bytes) -> bool:
    return data.startswith(_HEAD.encode())


@lru_cache(maxsize=1024)
def part_of(data: bytes) -> bytes:
    """Empty if the file has none."""
    functions = []
    with suppress(SyntaxError, ValueError):
        text = decode(data)
        for name, owner in _owners(ast.parse(text)):
            if ">>>" in (ast.get_docstring(owner) or ""):
                literal = ast.get_source_segment(text, owner.body[0])
                functions.append(f"\n\ndef test_{name.replace('.', '__')}(of={name!r}):\n    {literal}\n")
    return "".join([_HEAD, *functions]).encode() if functions else b""


def with_part(data: bytes, other: bytes) -> bytes:
    """The file with the doctests of `other` in place of its own. One whose owner is gone is put last."""
    with suppress(SyntaxError, ValueError):
        text, wanted = decode(data), _functions(decode(other))
        lines, edits = text.encode().split(b"\n"), []
        for name, owner in _owners(ast.parse(text)):
            function, own = wanted.pop(name, None), ast.get_docstring(owner)
            if own is None and function:
                wanted[name] = function
            elif function or ">>>" in (own or ""):
                edits.append((owner.body[0], function.partition("\n")[2].lstrip() if function else '""'))
        for node, literal in sorted(edits, key=lambda edit: -edit[0].lineno):
            first, last = node.lineno - 1, (node.end_lineno or 0) - 1
            start, end = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            lines[first : last + 1] = [start + literal.encode() + end]
        swapped = b"\n".join(lines) + "".join(f"\n\n{each}\n" for each in wanted.values()).encode()
        return swapped.replace(b"\n", b"\r\n") if b"\r\n" in data else swapped
    return data


def _functions(part: str) -> dict[str, str]:
    """The text of a part's functions, by the name of each docstring's owner."""
    texts = (ast.get_source_segment(part, node) or "" for node in ast.parse(part).body)
    return {found[1]: text for text in texts if (found := re.match(r"def \w+\(of='(.*)'\)", text))}


def _owners(node: ast.AST, name: str = "") -> Iterator[tuple[str, _Owner]]:
    """Each thing that can have a docstring, under a name that is its own. The module's is empty."""
    if isinstance(node, _Owner):
        yield name, node
    taken: list[str] = []
    for child in _definitions(node):
        repeats = taken.count(child.name)  # as with a property's setter
        taken.append(child.name)
        yield from _owners(child, f"{name}.{child.name}".lstrip(".") + f".{repeats}" * bool(repeats))


def _definitions(node: ast.AST) -> Iterator[ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield child
        elif not isinstance(child, ast.expr):
            yield from _definitions(child)
