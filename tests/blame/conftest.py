import tempfile

import pytest

from featledger.blame import bisection
from featledger.blame.search import blame
from support import feature


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the checkouts go."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def blamed(repo, monkeypatch):
    """Blames an item with this command. Its ledger is never committed, so it gives no hint."""
    monkeypatch.setattr(bisection, "MOST_REPEATS", 1)

    def run(command="grep -q good state", **options):
        repo.write_ledger(feature("A", "passing", command))
        return blame(repo.open(), "A", **options)

    return run


@pytest.fixture
def story(repo):
    """Commits each text in turn as one file's content."""

    def tell(*texts, name="state"):
        commits = []
        for text in texts:
            repo.write(name, text)
            commits.append(repo.commit(f"Make it {text}"))
        return commits

    return tell
