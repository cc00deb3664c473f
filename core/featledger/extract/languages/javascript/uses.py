"""Where a name is called or a global is set, going by spelling alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.languages.javascript import nodes as js
from featledger.extract.languages.javascript.scopes import WHOLE, exported
from featledger.source.nodes import field_text

GLOBAL = re.compile(r"global(?:This)?\.([\w$]+)")

_USE = re.compile(rf"(?<![\w$])(?:{GLOBAL.pattern} *=|(?:forEach|map)\(([\w$]+)\)|([\w$]+)\()")
_IMPORTED = re.compile(r"""(?:require\(|from )["']([^"'\n]+)""")
_CALLS = ("call_expression", "new_expression")
_MAX_FILES = 20  # a name as common as `init` would have the whole project parsed for each function


class Uses:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase

    def calls(self, file: str, function: SgNode) -> Iterator[tuple[str, SgNode]]:
        """The calls that may call a function, or hand it to a loop."""
        name = _name(function)
        for caller, node in self._nodes(name, *_CALLS):
            named = js.arguments(node)[0] if js.looped_over(node) else js.callee(node)
            if named and named.text().rpartition(".")[2] == name:
                yield caller, node
        exports, _ = exported(function.ancestors()[-1])
        whole = exports.get(WHOLE) or exports.get("default")
        # Each importer has its own name for a default export.
        if whole and (
            whole.node.range() == function.range() or name in (whole.node.text(), _name(whole.node) or None)
        ):
            for caller, node in self._nodes(_module_key(file), *_CALLS):
                if (named := js.callee(node)) and named.text() != name:
                    yield caller, node

    def global_value(self, name: str) -> tuple[str, SgNode] | None:
        """The file and the value of a global that is set in just one place, or None."""
        found = [
            (file, value)
            for file, node in self._nodes(name, "assignment_expression")
            if (target := GLOBAL.fullmatch(field_text(node, "left"))) and target[1] == name
            if (value := node.field("right"))
        ]
        return found[0] if len(found) == 1 else None

    def _nodes(self, name: str, *kinds: str) -> Iterator[tuple[str, SgNode]]:
        files = self._files.get(name, [])
        for source in filter(None, map(self._codebase.parse, files if len(files) <= _MAX_FILES else [])):
            yield from ((source.name, node) for node in source.nodes(*kinds))

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._codebase.files(*js.SUFFIXES):
            text = self._codebase.text(file)
            for name in {*map("".join, _USE.findall(text)), *map(_module_key, _IMPORTED.findall(text))}:
                files[name].append(file)
        return files


def _module_key(path: str) -> str:
    """A key that is the same for a file and for an import of it, and is never a name."""
    return "/" + re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$", "", path).rpartition("/")[2]


def _name(function: SgNode) -> str:
    """A function's name. A constructor goes by its class, and an anonymous function by its variable."""
    name, above = field_text(function, "name"), function.ancestors()
    if name == "constructor":
        return field_text(above[1], "name")
    return name or field_text(above[0], "name")
