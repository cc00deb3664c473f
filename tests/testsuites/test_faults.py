"""What a failure's words say of the machine, where no control can."""

import pytest

from featledger.testsuites.faults import what_is_missing

REFUSED = "curl: (7) Failed to connect to localhost port 8000 after 0 ms: Couldn't connect to server"


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        (REFUSED, "connection refused on port 8000"),
        (
            'psql: error: connection to server at "localhost" (::1), port 5432 failed: Connection refused',
            "connection refused on port 5432",
        ),
        (
            'psql: error: connection to server on socket ".s.PGSQL.5432" failed: No such file or directory',
            "connection refused",
        ),
        (
            "a_test.go:9: dial tcp 127.0.0.1:8080: connect: connection refused",
            "connection refused on port 8080",
        ),
        (
            "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:3000/",
            "connection refused on port 3000",
        ),
        (
            "thread 'a' (7) panicked at src/lib.rs:3:5:\nOs { code: 111, kind: ConnectionRefused }",
            "connection refused",
        ),
        ("E       ModuleNotFoundError: No module named 'numpy'", "numpy is not installed"),
        ("Error: ENOSPC: no space left on device, write", "the disk is full"),
        (
            "app: error while loading shared libraries: libpq.so.5: cannot open shared object file",
            "libpq.so.5 is not installed",
        ),
        ("Error: spawnSync ffmpeg ENOENT", "ffmpeg was not found"),
        (f"NameError: name 'app' is not defined\n{REFUSED}", None),
        ("E   AssertionError: assert 'Connection refused' in ''", None),
    ],
)
def test_the_machines_faults_are_told_from_the_codes(tmp_path, text, missing):
    assert what_is_missing(text, 1, 1, tmp_path) == missing
