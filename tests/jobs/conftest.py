import pytest

from featledger.jobs import context
from scripted import Night


@pytest.fixture(autouse=True)
def quick_to_notice(monkeypatch):
    """A job in this process sees a stop, a resume or a mended tree sooner than a person needs."""
    monkeypatch.setattr(context, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(context, "_TREE_SECONDS", 0.1)


@pytest.fixture
def night(repo):
    return Night(repo)
