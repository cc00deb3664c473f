"""JSON as people save it: with a BOM, comments or trailing commas. Anything worse is named."""

import codecs
import json
import re
from typing import Any

from featledger.model.errors import LedgerError
from featledger.model.records import record
from featledger.model.regex import Regex

MAX_BYTES = 50 * 1024 * 1024
MAX_DEPTH = 100

JsonPath = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
COMMENT = r"//[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
# Each match is a stretch to keep, then one thing to blank.
_COMMENTS = Regex(rf'((?:[^"/]++|{_STRING}|/(?![/*]))*+)({COMMENT})?')
_TRAILING_COMMAS = Regex(rf'((?:[^",]++|{_STRING}|,(?!\s*+[\]}}]))*+)(,)?')
_NOT_LINE_END = Regex(r"[^\r\n]")
_CONFLICT = Regex(r"^(?:<{7}|={7}|>{7})", re.MULTILINE)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_ONE_BRACKET = bytes.maketrans(b"{}", b"[]")


@record
class Document:
    text: str
    strict: str  # the same length, with comments and trailing commas blanked
    value: Any


def parse_json(data: bytes, name: str) -> Document:
    check_size(len(data), name)
    text = _decode(data, name)
    try:
        document = _load(text)
    except json.JSONDecodeError as error:
        raise LedgerError(f"{name} {_cause(text, error)}") from error
    except RecursionError as error:
        raise _too_deep(name) from error
    except ValueError as error:
        raise LedgerError(f"{name} holds a number too long to read.") from error
    if _is_too_deep(data if document.strict is text else document.strict.encode()):
        raise _too_deep(name)
    return document


def encode_like(data: bytes, text: str) -> bytes:
    """The text as UTF-8, with a byte order mark if `data` has one."""
    return text.encode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8")


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise LedgerError(f"{name} is too large: the limit for a ledger is {MAX_BYTES // 2**20} MB.")


def value_at(value: Any, path: JsonPath) -> Any:
    for step in path:
        value = value[step]
    return value


def _decode(data: bytes, name: str) -> str:
    try:
        return data.removeprefix(codecs.BOM_UTF8).decode()
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        raise LedgerError(
            f"{name} is not UTF-8 text at {_place(before, len(before))}. Save it with the UTF-8 encoding."
        ) from error


def _load(text: str) -> Document:
    try:
        return Document(text, text, json.loads(text))
    except json.JSONDecodeError:
        strict = _TRAILING_COMMAS.sub(_blank, _COMMENTS.sub(_blank, text))
        return Document(text, strict, json.loads(strict))


def _blank(match: re.Match[str]) -> str:
    return match[1] + _NOT_LINE_END.sub(" ", match[2] or "")


def _cause(text: str, error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "is empty: there is no JSON at line 1, column 1."
    if conflict := _CONFLICT.search(text):
        return f"has merge conflict markers at {_place(text, conflict.start())}. Resolve the conflict."
    place = _place(text, error.pos)
    if text.startswith("```", error.pos):
        return f"has a Markdown code fence at {place}. Remove the ``` lines."
    if text.startswith("\xa0", error.pos):
        return f"has a no-break space at {place}. Type a plain space there."
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return f"is not valid JSON: it ends too early at {place}. It may be half written."
    return f"is not valid JSON at {place}: {error.msg.removesuffix(' at')}."


def _place(text: str, offset: int) -> str:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def _is_too_deep(valid_json: bytes) -> bool:
    """Whether the JSON nests too deeply. Peeling its brackets is far quicker than walking the value."""
    if b"\\" in valid_json:
        valid_json = valid_json.replace(b"\\\\", b"").replace(b'\\"', b"")
    skeleton = valid_json.translate(_ONE_BRACKET, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(skeleton.split(b'"')[::2])
    for _ in range(MAX_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def _too_deep(name: str) -> LedgerError:
    return LedgerError(f"{name} is nested too deeply: the limit is {MAX_DEPTH} levels.")
