"""Edits to JSON text that keep every other character and copy the neighbours' style."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

from featledger.ledger.jsontext import COMMENT, Document, JsonPath, value_at
from featledger.model.records import record
from featledger.model.regex import Regex

_SPACE = re.compile(r"\s*+")
_INDENT = re.compile(r"[ \t]*+")
_BETWEEN = re.compile(r"[\s,:]*+")
_COMMA = re.compile(rf"(?:\s++|{COMMENT})*+,")
_REMARKS = re.compile(rf"(?:[ \t]*+(?:{COMMENT}))*+")
_LINE_END = Regex(r"[ \t]*+\r?\n")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")
_FIRST_INDENT = Regex(r"\n([ \t]++)\S")
_read_value = json.JSONDecoder().raw_decode
_STRINGS = Regex(r'"(?:[^"\\]++|\\.)*+"')
_FLAT_LIST = Regex(r"\[[^\s\]{]")
_SPREAD_LIST = Regex(r"\[[ \t]*+\r?\n\s*+[^\s\]{]")
_FLAT_OBJECT = Regex(r"\{ ?\"")
_SURROGATE = re.compile("[\ud800-\udfff]")


@record
class Layout:
    escapes: bool  # letters outside ASCII are written as \\u escapes
    step: str | None = None  # one level of indent; None keeps all on one line
    gap: str = " "  # after a comma or a colon
    padding: str = ""  # inside the braces of an object on one line
    flat_lists: bool = False  # an inner list of plain values stays on one line
    flat_objects: bool = False

    @classmethod
    def like(cls, sample: str, escapes: bool, step: str | None) -> "Layout":
        skeleton = _STRINGS.sub('""', sample)
        return cls(
            escapes,
            step,
            gap="" if '":' in skeleton and ": " not in skeleton else " ",
            padding=" " if '{ "' in skeleton else "",
            flat_lists=len(_FLAT_LIST.findall(skeleton)) > len(_SPREAD_LIST.findall(skeleton)),
            flat_objects=bool(_FLAT_OBJECT.search(skeleton)),
        )

    def render(self, value: Any, line_break: str = "\n", inner: bool = False) -> str:
        """A value as JSON in this layout. `line_break` is the line end and indent of its first line."""
        if not value or not isinstance(value, dict | list | tuple):
            source = json.dumps(value, ensure_ascii=self.escapes)
            return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", source)
        deeper = line_break + (self.step or "")
        members = list(value.values() if isinstance(value, dict) else value)
        parts = [self.render(member, deeper, inner=True) for member in members]
        opening, closing, padding, flat = "[", "]", "", self.flat_lists
        if isinstance(value, dict):
            parts = [f"{self.render(key)}:{self.gap}{part}" for key, part in zip(value, parts, strict=True)]
            opening, closing, padding, flat = "{", "}", self.padding, self.flat_objects
        is_plain = not any(isinstance(member, dict | list) for member in members)
        if self.step is None or (inner and flat and is_plain):
            return opening + padding + f",{self.gap}".join(parts) + padding + closing
        return opening + deeper + f",{deeper}".join(parts) + line_break + closing


class _Entry(NamedTuple):
    """A member of an object, or an element of an array (which starts with its value)."""

    key: str | int
    start: int
    key_end: int
    value_start: int
    end: int


class Editor:
    """Edits JSON in place, keeping its layout. `text` is the result, and must parse to `value`."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.value = document.value
        self._strict = document.strict
        self._starts: dict[JsonPath, int] = {}

    def source(self, path: JsonPath) -> str:
        """A value as it is written."""
        start = self._start(path)
        return self.text[start : _read_value(self._strict, start)[1]]

    def set(self, path: JsonPath, value: Any) -> None:
        """Replaces a value, or adds it as the last member of its object."""
        parent, key = value_at(self.value, path[:-1]), path[-1]
        if isinstance(parent, dict) and key not in parent:
            entries = self._entries(path[:-1])
            self._append(path[:-1], entries, self._label(str(key), entries) + self._render(value))
            self._own(path[:-1])[str(key)] = value
        elif json.dumps(parent[key]) != json.dumps(value):  # as text, since 1 == True
            self.set_source(path, self._render(value, like=self._start(path)))

    def set_source(self, path: JsonPath, source: str) -> None:
        """Replaces a value with JSON text, for a number whose digits matter."""
        start = self._start(path)
        self._splice(start, start + len(self.source(path)), source)
        self._own(path[:-1])[path[-1]] = json.loads(source)

    def insert(self, path: JsonPath, index: int, value: Any, key: str | None = None) -> None:
        """Inserts a value at `index` in the array at `path`, or under a new `key` in the object."""
        entries = self._entries(path)
        label = "" if key is None else self._label(key, entries)
        members = value_at(self.value, path)
        if not entries and isinstance(value, dict) and (indent := _FIRST_INDENT.search(self._strict)):
            self._fill(path, label, value, indent[1])
        else:
            like = entries[min(index, len(entries) - 1)].value_start if entries else None
            if key is not None and like is not None and self.text[like] not in "[{":
                # Among plain fields, only their object shows how a list is laid out.
                source = label + self._layout(self._start(path)).render(
                    value, self._line_break(like), inner=True
                )
            else:
                source = label + self._render(value, like)
            if index < len(members):
                following = index if key is None else list(members)[index]
                at = next(entry.start for entry in entries if entry.key == following)
                self._splice(at, at, f"{source},{self._separator(entries)}")
            else:
                self._append(path, entries, source)
        self._starts.clear()
        members = self._own(path)
        if key is None:
            members.insert(index, value)
        else:
            members |= {key: value} | {later: members.pop(later) for later in list(members)[index:]}

    def remove(self, path: JsonPath) -> None:
        """Removes a member or an element, with its comma and its line. Comments stay."""
        # A key written twice would otherwise come back with its earlier value.
        for _ in [entry for entry in self._entries(path[:-1]) if entry.key == path[-1]]:
            entries = self._entries(path[:-1])
            self._cut(entries, [entry.key for entry in entries].index(path[-1]))
        self._starts.clear()
        del self._own(path[:-1])[path[-1]]

    def rearrange(self, path: JsonPath, order: Sequence[int]) -> None:
        """Puts the members of an array or an object in a new order, each as it is written."""
        members = self._own(path)
        by_key = {entry.key: entry for entry in self._entries(path)}
        entries = [by_key[key] for key in (members if isinstance(members, dict) else range(len(members)))]
        text, strict = self.text, self._strict
        moves = zip(
            sorted(entries, key=lambda entry: entry.start), (entries[at] for at in order), strict=True
        )
        for slot, entry in reversed([move for move in moves if move[0] != move[1]]):
            self._splice(slot.start, slot.end, text[entry.start : entry.end], strict[entry.start : entry.end])
        self._starts.clear()
        if isinstance(members, dict):
            members |= {entries[at].key: members.pop(entries[at].key) for at in order}
        else:
            members[:] = [members[at] for at in order]

    def part(self, path: JsonPath, start: int | None = None) -> "Editor":
        """An editor of one value, whose edits cost no more for a long document. `graft` puts it back.

        Giving its `start` saves the search for it.
        """
        if start is not None:
            self._starts[path] = start
        start = self._start(path)
        lead, end = self._line_break(start), _read_value(self._strict, start)[1]
        part = Editor(
            Document(lead + self.text[start:end], lead + self._strict[start:end], value_at(self.value, path))
        )
        part._escapes_letters = self._escapes_letters
        return part

    def graft(self, parts: Mapping[JsonPath, "Editor"]) -> None:
        """Puts back parts that do not overlap, in one pass."""
        text, strict, done = [], [], 0
        owned: dict[JsonPath, Any] = {(): copy(self.value)}
        for path in sorted(parts, key=self._start):
            part, start = parts[path], self._start(path)
            text += [self.text[done:start], part.text[part._start(()) :]]
            strict += [self._strict[done:start], part._strict[part._start(()) :]]
            done = _read_value(self._strict, start)[1]
            for depth, step in enumerate(path[:-1]):
                if path[: depth + 1] not in owned:
                    holder = owned[path[:depth]]
                    holder[step] = owned[path[: depth + 1]] = copy(holder[step])
            owned[path[:-1]][path[-1]] = part.value
        self.text, self._strict = "".join([*text, self.text[done:]]), "".join([*strict, self._strict[done:]])
        self.value, self._starts = owned[()], {}

    def _label(self, key: str, entries: list[_Entry]) -> str:
        colon = self._strict[entries[-1].key_end : entries[-1].value_start] if entries else ": "
        return self._render(key) + (colon if len(colon) <= len(" : ") and "\n" not in colon else ": ")

    def _fill(self, path: JsonPath, label: str, value: Any, step: str) -> None:
        """Writes the first value of an empty collection. With no neighbour, it follows the file's indent."""
        at = self._start(path) + 1
        outer = self._line_break(at - 1)
        source = Layout(self._escapes_letters, step).render(value, outer + step)
        self._splice(at, at, outer + step + label + source + (outer if self.text[at] in "]}" else ""))

    def _append(self, path: JsonPath, entries: list[_Entry], source: str) -> None:
        if not entries:
            at = self._start(path) + 1
            self._splice(at, at, source)
            return
        end, separator = entries[-1].end, self._separator(entries)
        trailing_comma = _COMMA.match(self.text, end)
        at = trailing_comma.end() if trailing_comma else end
        if "\n" in separator:
            at = _skip(_REMARKS, self.text, at)  # a comment stays on the line that it is about
        if trailing_comma:
            self._splice(at, at, f"{separator}{source},", strict=f"{separator}{source} ")
            self._splice(trailing_comma.end() - 1, trailing_comma.end(), ",")
        else:
            self._splice(at, at, separator + source)
            self._splice(end, end, ",")

    def _cut(self, entries: list[_Entry], index: int) -> None:
        entry, is_last = entries[index], index == len(entries) - 1
        comma = _COMMA.match(self.text, entry.end)
        if comma:
            self._splice(comma.end() - 1, comma.end(), "")
        start, end = entry.start, entry.end
        before = self._space_before(start)
        if "\n" in before and _LINE_END.match(self.text, end):
            start -= len(self._line_break(start))
        elif is_last and "\n" not in before:
            start -= len(before)
        else:
            end = _skip(_INDENT, self.text, end)
        self._splice(start, end, "")
        if is_last and index > 0:
            at = self._strict.index(",", entries[index - 1].end)
            self._splice(at, at + 1, "," if comma else "", strict=" " if comma else "")

    def _separator(self, entries: list[_Entry]) -> str:
        last = entries[-1]
        before = self._space_before(last.start)
        if "\n" in before:
            return self._line_break(last.start)
        if len(entries) > 1:
            return before
        if last.start == last.value_start:
            return self._layout(last.start).gap
        return "" if last.value_start - last.key_end == len(":") else " "

    def _space_before(self, offset: int) -> str:
        start = offset
        while self.text[start - 1] in " \t\r\n":
            start -= 1
        return self.text[start:offset]

    def _line_break(self, offset: int) -> str:
        """The line end and the indent that lead to the line holding `offset`."""
        line = self.text.rfind("\n", 0, offset) + 1
        end_at = line or self.text.find("\n") + 1  # the first line has only the one after it
        line_end = "\r\n" if self.text.endswith("\r\n", 0, end_at) else "\n"
        return line_end + self.text[line : _skip(_INDENT, self.text, line)]

    @cached_property
    def _escapes_letters(self) -> bool:
        return self.text.isascii() and _ESCAPED_LETTER.search(self.text) is not None

    def _render(self, value: Any, like: int | None = None) -> str:
        """JSON for `value`, spread over lines if the value at the offset `like` is."""
        if like is None or self.text[like] not in "[{":
            return Layout(self._escapes_letters).render(value)
        return self._layout(like).render(value, self._line_break(like))

    def _layout(self, like: int) -> Layout:
        outer, step = self._line_break(like), None
        if _LINE_END.match(self._strict, like + 1):
            step = self._line_break(_skip(_SPACE, self._strict, like + 1))[len(outer) :]
        sample = self._strict[like : _read_value(self._strict, like)[1]]
        return Layout.like(sample, self._escapes_letters, step)

    def _start(self, path: JsonPath) -> int:
        if not path:
            return _skip(_SPACE, self._strict, 0)
        if path not in self._starts:
            # As in the parser, the last of two equal keys counts.
            holder = path[:-1]
            self._starts |= {(*holder, key): value_start for key, _, _, value_start, _ in self._scan(holder)}
        return self._starts[path]

    def _entries(self, path: JsonPath) -> list[_Entry]:
        return list(map(_Entry._make, self._scan(path)))

    def _scan(self, path: JsonPath) -> Iterator[tuple[str | int, int, int, int, int]]:
        """The fields of each `_Entry`, one at a time."""
        strict, opening = self._strict, self._start(path)
        start, index, in_object = _skip(_SPACE, strict, opening + 1), 0, strict[opening] == "{"
        while strict[start] not in "]}":
            key, key_end = _read_value(strict, start) if in_object else (index, start)
            value_start = _skip(_BETWEEN, strict, key_end) if in_object else start
            end = _read_value(strict, value_start)[1]
            yield key, start, key_end, value_start, end
            start, index = _skip(_BETWEEN, strict, end), index + 1

    def _splice(self, start: int, end: int, new: str, strict: str | None = None) -> None:
        self.text = self.text[:start] + new + self.text[end:]
        self._strict = self._strict[:start] + (new if strict is None else strict) + self._strict[end:]
        self._starts = {path: offset for path, offset in self._starts.items() if offset <= start}

    def _own(self, path: JsonPath) -> Any:
        """The container at `path`, copied along with its parents so that it can be changed."""
        self.value = container = copy(self.value)
        for step in path:
            container[step] = copy(container[step])
            container = container[step]
        return container


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset
