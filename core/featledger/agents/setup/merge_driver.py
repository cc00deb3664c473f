"""Telling this clone's git to merge the ledger by id. Both files are in git's own folder."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from featledger.agents.setup.changes import Change
from featledger.agents.setup.documents import read_file
from featledger.git.repository import Repository
from featledger.git.text_merge import merge_attribute

_NAME = "featledger"
# No marked block: git takes the comments above a section away with the section before it.
_SECTION = re.compile(
    rb'^\[merge "featledger"\]\r?\n\tdriver = "if command -v .*; fi"\r?\n(?![ \t]+\w)', re.M
)
_ATTRIBUTE = re.compile(rb'^"?/.* merge=featledger\r?\n', re.M)


def install_driver(repository: Repository, ledger: str, program: str) -> Iterator[Change | str]:
    """Plans the driver: its changes, or why there are none."""
    config, attributes = _files(repository)
    if ledger.startswith(".."):
        return
    chosen = merge_attribute(repository.root, ledger)
    if chosen not in (None, _NAME):
        yield f"Your git attributes say how to merge {ledger}, so ours is not made its merge driver."
        return
    before = read_file(config) or b""
    rest = _SECTION.sub(b"", before)
    if b'[merge "featledger"]' not in rest and (section := _section(program)) not in before:
        # Its other lines are not shown, since a remote's address may hold a token.
        yield Change(config, read_file(config), _appended(rest, section), context=0)
    if chosen is None:
        line = f"{_pattern(ledger)} merge={_NAME}\n".encode(errors="surrogateescape")
        yield Change(attributes, read_file(attributes), _appended(read_file(attributes) or b"", line))


def uninstall_driver(repository: Repository) -> Iterator[Change]:
    for path, ours in zip(_files(repository), (_SECTION, _ATTRIBUTE), strict=True):
        if (before := read_file(path)) and ours.search(before):
            yield Change(path, before, ours.sub(b"", before) or None, context=0)


def _files(repository: Repository) -> tuple[Path, Path]:
    return (repository.common_dir / "config").resolve(), (repository.common_dir / "info/attributes").resolve()


def _section(program: str) -> bytes:
    """Where featledger is missing, git merges by lines as before."""
    name = shlex.quote(program).replace("%", "%%")
    command = f"if command -v {name} >/dev/null; then {name} merge %O %A %B; else git merge-file %A %O %B; fi"
    return f'[merge "{_NAME}"]\n\tdriver = {_quoted(command)}\n'.encode(errors="surrogateescape")


def _pattern(name: str) -> str:
    pattern = "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", name)
    return _quoted(pattern) if re.search(r'[\s"]', pattern) else pattern


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _appended(data: bytes, lines: bytes) -> bytes:
    return data + b"\n" * (not data.endswith(b"\n") and bool(data)) + lines
