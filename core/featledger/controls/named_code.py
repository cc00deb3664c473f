"""The functions that an item names, where no commit tells which code is its own.

An item may name a function outright, by its route, or by its class or file, or its headline may spell out a
function's or a file's name. Several items may do so; the function then belongs to the one that it fits best.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from featledger.controls.own_work import product_filter
from featledger.git.fingerprint import signature
from featledger.model.items import Item, State
from featledger.model.words import words_of
from featledger.project import Project
from featledger.source.functions import KINDS, functions, name_of
from featledger.source.nodes import field_text, line_of
from featledger.source.trees import language_of, parse_text, read_source

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Written as code is: `total`, total(), cart_total or cartTotal. A plain word names nothing.
_NAME = re.compile(
    r"`(?:\w+(?:\.|::))*(\w+)`|\b([A-Za-z_]\w*)\((?!s\))|\b([A-Za-z]\w*(?:_|[a-z][A-Z])\w+)\b(?!\.\w|/)"
)
_FILE = re.compile(r"[\w./\[\]-]+\.[a-z]{2,3}\b")
_URL = re.compile(r"(?<![\w./<])(?:/[\w<>{}:$\[\]*-]+)+(?![\w/]|\.\w)")
_DECLARED_URL = re.compile(r"""["'`](?:[A-Z]+ )?(/[^"'`\s]*)["'`]""")
_HANDLER = re.compile(rf"{_DECLARED_URL.pattern}\s*,\s*(?:\w+[.(=])*(\w+)\s*[,)]")
_FILE_ROUTE = re.compile(r"(?:^|/)app(/.+)/(?:route|page)\.\w+$")
_PARAMETER = re.compile(r"[<{:$\[*]")
# They begin a function's name, whatever it is for.
_VERBS = words_of("get set check run make create handle apply build cmd on api")
_FOLDERS_OWN = ("__init__", "index", "mod", "routes", "route", "views", "page")  # named after the folder
_MOST_FILES = 3000


class How(IntEnum):
    SPELLED = 1  # the headline has the words of its name, or of its file's
    HOLDER = 2  # the item names its class or file
    OUTRIGHT = 3  # or its route


# How much of the headline must be found in the code and tests. A feature that was never built often names
# a neighbour's code, but the word that sets it apart is missing there.
_LEAST_COVER = {How.SPELLED: 0.7, How.HOLDER: 0.5, How.OUTRIGHT: 0.0}
_HEAD_START = {How.SPELLED: 0.0, How.HOLDER: 0.1, How.OUTRIGHT: 0.3}


@dataclass(frozen=True, eq=False, slots=True)
class Function:
    file: str
    line: int  # from 1
    name: str  # empty for a callback
    holder: str  # its class
    route: tuple[str, ...]  # with "*" for a parameter
    spellings: tuple[frozenset[str], ...]  # the words of its name, its class's and its file's
    words: frozenset[str]  # of its text and path

    def is_used_in(self, text: str) -> bool:
        """Whether the text has its name, its class's or its route."""
        names = (name for name in (self.name, self.holder) if name)
        return any(re.search(rf"\b{re.escape(name)}\b", text) for name in names) or self.serves(_urls(text))

    def serves(self, urls: Iterable[tuple[str, ...]]) -> bool:
        """Only the end of a path counts, since a router may add to its start."""
        size = len(self.route)
        return bool(set(self.route) - {"*"}) and any(
            len(url) >= size
            and all(own in ("*", part) for own, part in zip(self.route, url[-size:], strict=True))
            for url in urls
        )


class _Wording(NamedTuple):
    headline: set[str]
    names: set[str]
    files: set[str]
    urls: set[tuple[str, ...]]


class NamedCode:
    """The product's functions, shared out among the items, which it knows by their positions."""

    def __init__(self, root: Path, files: Iterable[tuple[str, str]], items: Sequence[Item]) -> None:
        read = {name: _read(root, name, version) for name, version in files}
        self._file_words = {name: words for name, (words, _) in read.items()}
        self._functions = [function for _, found in read.values() for function in found]
        self._namesakes = Counter(function.name for function in self._functions)
        self._wordings = {item.position: _wording(item) for item in items}
        self._headlines = Counter(word for each in self._wordings.values() for word in each.headline)
        self._owners: dict[Function, int | None] = {}

    def of(self, item: Item, tests: str, touched: Collection[str] = ()) -> dict[Function, How]:
        """The item's own functions. `tests` is the text of its tests, and `touched` its commits' files."""
        wording = self._wordings.get(item.position)
        if wording is None:
            return {}
        own = {
            function: how
            for function in self._functions
            if (how := self._how(wording, function))
            and (how is not How.SPELLED or not touched or function.file in touched)
            and self._owner(function) == item.position
        }
        words = words_of(tests).union(*(self._file_words[name] for name in {each.file for each in own}))
        cover = self._cover(wording, words)
        return {function: how for function, how in own.items() if cover >= _LEAST_COVER[how]}

    def _how(self, wording: _Wording, function: Function) -> How | None:
        is_held = function.holder in wording.names or any(
            f"/{function.file}".endswith(f"/{name}") for name in wording.files
        )
        is_named = function.name in wording.names and (is_held or self._namesakes[function.name] == 1)
        if is_named or function.serves(wording.urls):
            return How.OUTRIGHT
        if is_held:
            return How.HOLDER
        return How.SPELLED if any(each <= wording.headline for each in function.spellings) else None

    def _owner(self, function: Function) -> int | None:
        """The item that it fits best. None if two fit alike, or if it is the code of many."""
        if function not in self._owners:
            claims = {at: how for at, each in self._wordings.items() if (how := self._how(each, function))}
            if len(claims) > max(3, len(self._wordings) // 4):
                strongest = max(claims.values())
                claims = {at: how for at, how in claims.items() if how is strongest}
                claims = claims if len(claims) <= 3 else {}
            fits = {
                at: self._cover(self._wordings[at], function.words) + _HEAD_START[how]
                for at, how in claims.items()
            }
            best = [at for at, fit in fits.items() if math.isclose(fit, max(fits.values()))]
            self._owners[function] = best[0] if len(best) == 1 else None
        return self._owners[function]

    def _cover(self, wording: _Wording, words: Collection[str]) -> float:
        """The share of the headline that these words hold. A word of many headlines counts for less."""
        weights = {word: 1 / self._headlines[word] ** 0.5 for word in wording.headline - _STOCK}
        return sum(weights[word] for word in weights if word in words) / (sum(weights.values()) or 1)


_STOCK = words_of("user users implement add support feature new able allow lets see")  # of any headline


def named_code(project: Project) -> NamedCode:
    is_product = product_filter(project)
    files = tuple(
        (name, signature(status))
        for name, status in sorted(project.code_files(project.read_config()).items())
        if language_of(name) in KINDS and is_product(name) and not (project.root / name).is_symlink()
    )
    items = tuple(item for item in project.read_ledger().items if item.state is not State.DEPRECATED)
    return _named_code(project.root, files if len(files) <= _MOST_FILES else (), items)


_named_code = lru_cache(maxsize=2)(NamedCode)


def names_in(item: Item) -> set[str]:
    """What the item writes as a name of the code."""
    return {"".join(groups) for groups in _NAME.findall(_text(item))}


def _text(item: Item) -> str:
    return "\n".join((item.title, item.description, *item.steps))


def _wording(item: Item) -> _Wording:
    text = _text(item)
    files = {name.removeprefix("./") for name in _FILE.findall(text)}
    return _Wording(words_of(item.title), names_in(item), files, _urls(text))


def _urls(text: str) -> set[tuple[str, ...]]:
    return set(map(_segments, _URL.findall(re.sub(r"\{[^{}\s\"']*\}", "*", text))))


def _segments(url: str) -> tuple[str, ...]:
    return tuple("*" if _PARAMETER.search(part) else part.rstrip(":") for part in url.split("/") if part)


@lru_cache(maxsize=_MOST_FILES)
def _read(root: Path, name: str, version: str) -> tuple[set[str], list[Function]]:
    """A file's words and functions."""
    text, path = read_source(root / name), PurePosixPath(name)
    source = parse_text(name, text)
    stem = path.parent.name if path.stem in _FOLDERS_OWN else path.stem
    routes = {handler: url for url, handler in _HANDLER.findall(text)}
    by_place = found[1] if (found := _FILE_ROUTE.search(name)) else ""
    read = []
    for node in functions(source) if source else ():
        own_name, holder = name_of(node), next(_holders(node), "")
        url = _declared_url(node) or routes.get(own_name) or (own_name and by_place)
        if own_name or url:
            spellings = (frozenset(words_of(each) - _VERBS) for each in (own_name, holder, stem))
            words = frozenset(words_of(f"{name} {holder} {own_name} {url} {node.text()}"))
            route = _segments(url)
            read.append(
                Function(name, line_of(node), own_name, holder, route, tuple(filter(None, spellings)), words)
            )
    return words_of(f"{name} {text}"), read


def _holders(function: SgNode) -> Iterator[str]:
    yield from re.findall(r"(\w+)\)", field_text(function, "receiver"))
    for node in function.ancestors():
        if node.kind() in ("class_definition", "class_declaration", "impl_item"):
            yield field_text(node, "name") or field_text(node, "type")


def _declared_url(function: SgNode) -> str:
    """The path in its decorator, or in the call that it is handed to."""
    around = function.parent()
    if around is None or around.kind() not in ("decorated_definition", "arguments", "argument_list"):
        return ""
    found = _DECLARED_URL.search(around.text()[: function.range().start.index - around.range().start.index])
    return found[1] if found else ""
