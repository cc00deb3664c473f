"""Which files a router may come from, when the expression that is mounted cannot be followed to it."""

import posixpath
import re
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.code import Code
from featledger.extract.languages.javascript.values import Values
from featledger.source.nodes import parts
from featledger.source.paths import resolve

_LISTING = r"^[\w$.]*readdir(Sync)?$"
_LOADING = re.compile(r"\b(?:require|import)\(\s*(?![\"'][^\"']*[\"']\s*\))")  # a computed name


def named_files(values: Values, code: Code, depth: int = 0) -> Iterator[str]:
    """The other files that an expression names, as in `container.get(Loans).routes()`."""
    if code.node.kind() in js.FUNCTIONS or depth > 4:
        return
    if (value := values.of(code)) and isinstance(value, Code) and value.spot != code.spot:
        if value.file != code.file:
            yield value.file
        else:
            yield from named_files(values, value, depth + 1)
    for part in parts(code.node):
        yield from named_files(values, code.at(part), depth + (part.kind() == "arguments"))


def folder_mounts(codebase: Codebase, values: Values, use: Code, path: Code | None) -> dict[str, str]:
    """By file, its path, where a loop over a folder's listing loads each file and mounts it."""
    loop = next(
        (above for above in use.node.ancestors() if above.kind() in (*js.FUNCTIONS, "for_in_statement")), None
    )
    if loop is None or not _LOADING.search(loop.text()):
        return {}
    listings = loop.ancestors()[-1].find_all(
        kind="call_expression", has={"field": "function", "regex": _LISTING}
    )
    folders = {_folder(values, use.at(folder)) for each in listings for folder in js.arguments(each)[:1]}
    if len(folders) != 1:
        return {}
    template = _template(values, path) if path else ""
    if template is None:
        return {}
    return {
        name: template.replace("\0", posixpath.basename(name).partition(".")[0])
        for name in codebase.files(*js.SUFFIXES)
        if posixpath.dirname(name) in folders and name != use.file
    }


def _folder(values: Values, code: Code) -> str:
    written = (values.own(code) or code).node
    pieces = (each.text().strip("/") for each in written.find_all(kind="string_fragment"))
    return resolve(posixpath.dirname(code.file), "/".join(filter(None, pieces)))


def _template(values: Values, path: Code) -> str | None:
    """The path, with NUL for the file's name less its suffix."""
    if (known := values.string(path)) is not None:
        return known
    path = values.own(path) or path
    node = path.node
    if node.kind() == "string_fragment":
        return node.text()
    if node.kind() in ("binary_expression", "template_string", "template_substitution"):
        pieces = [_template(values, path.at(part)) for part in parts(node)]
        return None if None in pieces else "".join(filter(None, pieces))
    drops_suffix = r"\.split\(.\..\)\[0\]$|\.(?:replace|basename)\(.*\.\W*[jt]s.*\)$|\.slice\(0, *-3\)$"
    return "\0" if re.search(drops_suffix, node.text()) else None
