"""Prisma: the `model` blocks of a schema."""

import re
from collections.abc import Iterator

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_OPENING = re.compile(r"\s*model\s+(\w+)\s*\{")
_MAP = re.compile(r'\s*@@map\s*\(\s*(?:name\s*:\s*)?"([^"]+)"')


def find(codebase: Codebase) -> Iterator[Model]:
    for file in codebase.files(".prisma"):
        code = _STRING_OR_COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), codebase.text(file))
        name, table, start = "", "", 0
        for number, line in enumerate(code.split("\n"), 1):
            if opening := _OPENING.match(line):
                name, table, start = opening[1], opening[1], number
            elif mapped := _MAP.match(line):
                table = mapped[1]
            elif name and line.lstrip().startswith("}"):
                yield Model(file=file, line=start, name=name, table=table)
                name = ""
