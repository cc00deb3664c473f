"""SHA-256 without OpenSSL, which costs 4 MB and 3 ms to load, until there is enough to hash."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import _Hash

_WORTH_OPENSSL = 1 << 19  # bytes; it hashes five times as fast as Python's own code

_own: "Callable[..., _Hash] | None"
try:
    _own = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:  # a Python that was built without it
    _own = None


def sha256_for(size: int) -> "Callable[..., _Hash]":
    """The `sha256` that is cheapest for so many bytes."""
    if _own and size < _WORTH_OPENSSL:
        return _own
    import hashlib

    return hashlib.sha256


def sha256(data: bytes) -> "_Hash":
    return sha256_for(len(data))(data)
