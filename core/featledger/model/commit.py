"""A commit of git's."""

from typing import NamedTuple


class Commit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    time: float
    author: str
    subject: str
