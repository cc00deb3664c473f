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
from featledger.model.id_keys import id_key, keys_in
from featledger.model.items import Item, State, is_about_tests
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
_URL = re.compile(r"(?<![\w./<])(?:/[\w<>{}:$\[\]*-]+)+/?(?![\w/]|\.\w)")
_DECLARED_URL = re.compile(r"""["'`](?:[A-Z]+ )?(/[^"'`\s]*)["'`]""")
_HANDLER = re.compile(rf"{_DECLARED_URL.pattern}\s*,\s*(?:\w+[.(=])*(\w+)\s*[,)]")
_FILE_ROUTE = re.compile(r"(?:^|/)app(/.+)/(?:route|page)\.\w+$")
_PARAMETER = re.compile(r"[<{:$\[*]")
# They begin a function's name, whatever it is for.
_VERBS = words_of("get set check run make create handle apply build cmd on api")
_FOLDERS_OWN = ("__init__", "index", "mod", "routes", "route", "views", "page")  # named after the folder
_MOST_FILES = 3000


class How(IntEnum):
    SPELLED = 1  # the headline has the words of its name, or of its file's; or the item has its route's end
    HOLDER = 2  # the item names its class or file
    OUTRIGHT = 3  # or its route


# How much of an item's wording must be found in its code and tests. A feature that was never built often
# names a neighbour's code, but the words that set it apart are missing there.
_LEAST_COVER = 0.65
_LEAST_COVER_IF_BRIEF, _BRIEF = 0.75, 10  # words; there, a single one may set it apart
_STOCK = words_of("user users implement add support feature new able allow lets see")  # of any item
_WORTH = {None: 0.7, How.SPELLED: 1.0, How.HOLDER: 1.2, How.OUTRIGHT: 2.0}  # of each way of naming
_HEADLINE = 2  # what a word of a headline or of a name counts for
_FEW = 2  # headlines, or files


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

    def ends_in(self, urls: Iterable[tuple[str, ...]]) -> bool:
        """Whether one of them is short for its route, as /images is for /jobs/{id}/images."""
        return any(set(url) - {"*"} and self.route[-len(url) :] == url for url in urls)


class _Wording(NamedTuple):
    headline: set[str]
    words: set[str]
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
        in_names = {(word, each.file) for each in self._functions for word in words_of(each.name)}
        self._naming = Counter(word for word, _ in in_names)  # the files whose functions' names have it
        self._wordings = {item.position: _wording(item) for item in items}
        self._headlines = Counter(word for each in self._wordings.values() for word in each.headline)
        self._spread = Counter(word for each in self._wordings.values() for word in each.words)
        self._rivals = {item.position for item in items if not is_about_tests(item)}
        self._ids = set(filter(None, map(id_key, items)))
        self._fits: dict[Function, dict[int, float]] = {}

    def of(
        self,
        item: Item,
        tests: str,
        touched: Collection[str] = (),
        shared: bool = False,
        test_files: Collection[str] = (),
    ) -> dict[Function, How]:
        """The item's own functions. `tests` is the text of its tests, and `touched` its commits' files.

        `shared` adds those that it names but that fit another item better. `test_files` hold those tests.
        """
        wording = self._wordings.get(item.position)
        if wording is None:
            return {}
        own = {
            function: how
            for function in self._functions
            if (how := self._how(wording, function))
            and (how is not How.SPELLED or not touched or function.file in touched)
            and (shared or self._is_owner(item.position, function))
        }
        # "Export notes" means export_notes, and not the rest of notes.py.
        exact = [each for each in own if len(name := words_of(each.name)) > 1 and name <= wording.headline]
        if exact and len(wording.words) <= _BRIEF:
            own = {each: how for each, how in own.items() if each in exact or how is How.OUTRIGHT}
        words = words_of(tests).union(*(self._file_words[name] for name in {each.file for each in own}))
        cover = self._cover(wording, words)
        least = {
            How.OUTRIGHT: 0.0,
            How.HOLDER: _LEAST_COVER,
            How.SPELLED: _LEAST_COVER if len(wording.words) > _BRIEF else _LEAST_COVER_IF_BRIEF,
        }
        # An item in another language than its code covers little, but test_f3_fetcher says whose that is.
        subject = self._subject(item, test_files) & wording.headline
        return {
            function: how
            for function, how in own.items()
            if cover >= least[how]
            or (any(each & subject for each in function.spellings) and function.is_used_in(tests))
        }

    def _subject(self, item: Item, test_files: Collection[str]) -> set[str]:
        """The words of the files' names, if each bears the item's id and no other's."""
        names = [PurePosixPath(name).name for name in test_files]
        is_its_own = all(keys_in(name, self._ids) == {id_key(item)} for name in names)
        return words_of(" ".join(names)) if is_its_own else set()

    def is_echoed(self, item: Item, text: str) -> bool:
        """Whether the text has most of the item's words."""
        wording = self._wordings.get(item.position)
        return wording is not None and self._cover(wording, words_of(text)) >= _LEAST_COVER

    def is_titled_alike(self, item: Item, title: str) -> bool:
        """Whether a test's title has a word of the item's headline that most other headlines lack."""
        shared = (words_of(item.title) - _STOCK) & words_of(title)
        return any(self._headlines[word] <= max(_FEW, len(self._wordings) / 4) for word in shared)

    def visits_its_page(self, item: Item, test: str) -> bool:
        """Whether a test asks for a path that the item's headline spells out, as "Settings page" does."""
        headline, paths = words_of(item.title), (" ".join(url) for url in _urls(test))
        return any(self.is_titled_alike(item, path) and words_of(path) <= headline for path in paths)

    def _how(self, wording: _Wording, function: Function) -> How | None:
        is_held = function.holder in wording.names or any(
            f"/{function.file}".endswith(f"/{name}") for name in wording.files
        )
        is_named = function.name in wording.names and (is_held or self._namesakes[function.name] == 1)
        if is_named or function.serves(wording.urls):
            return How.OUTRIGHT
        if is_held:
            return How.HOLDER
        is_spelled = any(self._spells(wording, each) for each in function.spellings)
        return How.SPELLED if is_spelled or function.ends_in(wording.urls) else None

    def _spells(self, wording: _Wording, name: frozenset[str]) -> bool:
        """Whether the headline has the whole name, or half of it in words of which one is its own."""
        found = name & wording.headline
        is_rare = any(max(self._headlines[word], self._naming[word]) <= _FEW for word in found)
        return found == name or (is_rare and 2 * len(name & wording.words) >= len(name))

    def _is_owner(self, position: int, function: Function) -> bool:
        """Whether it fits this item better than any other, even one that does not name it."""
        if function not in self._fits:
            self._fits[function] = {at: self._fit(each, function) for at, each in self._wordings.items()}
        fits = self._fits[function]
        others = (fit for at, fit in fits.items() if at != position and at in self._rivals)
        return position in self._rivals and fits[position] > max(others, default=0)

    def _fit(self, wording: _Wording, function: Function) -> float:
        """The cosine of their words, but for the function's length, which is the same for every item."""
        title = frozenset().union(*function.spellings)
        shared = sum(
            self._weight(wording, word) * (_HEADLINE if word in title else 1)
            for word in wording.words & function.words
        )
        length = math.hypot(*(self._weight(wording, word) for word in wording.words)) or 1
        return (shared / length + 0.01) * _WORTH[self._how(wording, function)]

    def _weight(self, wording: _Wording, word: str) -> float:
        rarity = math.log(1 + len(self._wordings) / self._spread[word])
        return rarity * (_HEADLINE if word in wording.headline else 1)

    def _cover(self, wording: _Wording, words: Collection[str]) -> float:
        """The share of the item's words that are among these. A word of many items counts for less."""
        weights = {word: self._weight(wording, word) for word in wording.words - _STOCK}
        return sum(weights[word] for word in weights if word in words) / (sum(weights.values()) or 1)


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
    return _Wording(words_of(item.title), words_of(text), names_in(item), files, _urls(text))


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
