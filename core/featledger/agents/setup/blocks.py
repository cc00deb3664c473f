"""A marked block of ours in someone else's text. Its first line holds a digest, which shows an edit."""

import re
from typing import NamedTuple

from featledger.model.errors import ConfigError
from featledger.model.items import digest

_BEGIN = re.compile(rb"^(?:\xef\xbb\xbf)?((?:<!--|#) featledger:begin ?(\w*).*\n)", re.MULTILINE)
_END = re.compile(rb"^(?:<!--|#) featledger:end\b.*\n?", re.MULTILINE)


class Block(NamedTuple):
    start: int
    end: int
    edited: bool


def markdown_block(body: str) -> bytes:
    return f"<!-- featledger:begin {_seal(body)} -->\n\n{body.strip()}\n\n<!-- featledger:end -->\n".encode()


def comment_block(body: str) -> bytes:
    """Our block, delimited by the comments of a shell script or TOML."""
    return f"# featledger:begin {_seal(body)}\n{body.strip()}\n# featledger:end\n".encode()


def find_block(data: bytes, name: str) -> Block | None:
    begin = _BEGIN.search(data)
    if begin is None:
        return None
    end = _END.search(data, begin.end())
    if end is None:
        raise ConfigError(
            f"{name} has a featledger:begin line and no featledger:end. Add it, or delete both."
        )
    body = data[begin.end() : end.start()].decode(errors="replace")
    return Block(begin.start(1), end.end(), _seal(body) != begin[2].decode())


def with_block(data: bytes, block: bytes, name: str, *, renew: bool, at: int | None = None) -> bytes:
    """The file with our block, at `at` or at the end. A block that someone edited always stays."""
    line_end = _line_end(data)
    block = block.replace(b"\r\n", b"\n").replace(b"\n", line_end)
    if found := find_block(data, name):
        return data[: found.start] + block + data[found.end :] if renew and not found.edited else data
    if at is None:
        gap = line_end * (0 if not data else 1 if data.endswith(b"\n") else 2)
        return data + gap + block
    return data[:at] + block + data[at:]


def without_block(data: bytes, name: str, *, appended: bool = True) -> bytes:
    found = find_block(data, name)
    if found is None or found.edited:
        return data
    head, tail, line_end = data[: found.start], data[found.end :], _line_end(data)
    if appended and head.endswith(line_end * 2) and (not tail or tail.startswith(line_end)):
        head = head.removesuffix(line_end)
    return head + tail


def _line_end(data: bytes) -> bytes:
    return b"\r\n" if data.partition(b"\n")[0].endswith(b"\r") else b"\n"


def _seal(body: str) -> str:
    """A checksum of the block's words, so that line ends and rewrapping are no edit."""
    return digest(*body.split())[:8]
