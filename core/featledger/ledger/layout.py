"""A value written as JSON in the manner of a sample of the text around it."""

import json
import re
from typing import Any

from featledger.model.records import record

_STRINGS = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_FLAT_LIST = re.compile(r"\[[^\s\]{]")
_SPREAD_LIST = re.compile(r"\[[ \t]*+\r?\n\s*+[^\s\]{]")
_FLAT_OBJECT = re.compile(r"\{ ?\"")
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
        marks = _STRINGS.sub('""', sample)
        return cls(
            escapes,
            step,
            gap="" if '":' in marks and ": " not in marks else " ",
            padding=" " if '{ "' in marks else "",
            flat_lists=len(_FLAT_LIST.findall(marks)) > len(_SPREAD_LIST.findall(marks)),
            flat_objects=bool(_FLAT_OBJECT.search(marks)),
        )

    def render(self, value: Any, line_break: str = "\n", inner: bool = False) -> str:
        """`line_break` is the line end and the indent of the line that the value starts on."""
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
