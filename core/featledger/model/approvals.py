"""The approvals file, in which a person lets a change through `audit`. It has one line for each change."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from featledger.model.config import APPROVALS_NAME
from featledger.model.findings import FindingKind
from featledger.model.items import Item, digest
from featledger.model.regex import Regex
from featledger.model.text import one_line

_HEADING = (
    "# Changes that a person approved. `featledger audit` lets each through on the branch that adds it."
)
_LINE = Regex(r"(?!#)(.+): (\w+), approved by (.+) on (\d{4}-\d\d-\d\d) \[([0-9a-f]{20})\]")

COMMIT_IT = f"Add {APPROVALS_NAME} and its folder to the commit."


class Approval(NamedTuple):
    item: str  # its id and title, for people
    kind: str
    who: str
    date: str
    change_hash: str

    def __str__(self) -> str:
        return one_line(
            f"{self.item}: {self.kind}, approved by {self.who} on {self.date} [{self.change_hash}]"
        )


def change_hash(kind: FindingKind, item: Item, *details: str) -> str:
    """Names a change of this kind to this version of an item, on any branch and through any rebase."""
    return digest(kind, item.own_id or "", item.spec_hash, *details)


def removal_hash(id: str | None, description: str) -> str:
    """The change hash of a removal. An id that is only a position is no part of it."""
    return digest(FindingKind.REMOVED, "" if not id or id.startswith("@") else id, description)


def parse_approvals(data: bytes | None) -> list[Approval]:
    """The file's approvals. Any other line, such as a comment or a conflict marker, is passed over."""
    lines = (data or b"").decode("utf-8-sig", errors="replace").splitlines()
    return [Approval(*match.groups()) for line in lines if (match := _LINE.fullmatch(line.strip()))]


def added_approvals(old: bytes | None, new: bytes | None) -> list[Approval]:
    return list((Counter(parse_approvals(new)) - Counter(parse_approvals(old))).elements())


def with_approvals(approvals: Iterable[Approval], data: bytes) -> bytes:
    """The file with these lines added. They go in by hash, so that two branches seldom write at one place."""
    ending = b"\r\n" if b"\r\n" in data else b"\n"
    lines = data.splitlines() or [_HEADING.encode()]
    for approval in approvals:
        line = str(approval).encode(errors="replace")
        lines.insert(bisect(lines, _hash_in(line), lo=1, key=_hash_in), line)
    return ending.join([*lines, b""])


def _hash_in(line: bytes) -> bytes:
    return line.rpartition(b"[")[2]
