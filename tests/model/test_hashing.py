"""Either SHA-256 gives the hashes that are already stored."""

import hashlib

import pytest

from featledger.model.config import Config
from featledger.model.hashing import sha256
from support import feature


@pytest.mark.parametrize("size", [0, 100, 1 << 20])
def test_little_and_much_are_hashed_alike(size):
    assert sha256(b"x" * size).digest() == hashlib.sha256(b"x" * size).digest()


def test_a_files_hash_does_not_depend_on_how_much_was_read_before_it(repo):
    texts = {"a.py": "small", "b.py": "large\n" * 200_000, "c.py": "small"}
    for name, text in texts.items():
        repo.write(name, text)
    repo.begin(feature("A"))
    hashes = repo.open().code(Config()).hashes
    assert all(hashes[name] == hashlib.sha256(text.encode()).hexdigest()[:20] for name, text in texts.items())
