import pytest

from featledger.git.repository import find_repository
from featledger.history.replay import replay
from support import LEDGER, Repo


class Story(Repo):
    def plan(self, *items):
        self.write_ledger(*items)
        return self.commit()

    def set(self, id, /, **fields):
        self.write_ledger(*(item | fields if item["id"] == id else item for item in self.items()))
        return self.commit(f"Work on {id}")

    def merge(self, branch, *items):
        """With items, the merge is resolved to them."""
        self.git("merge", "-q", "--no-ff", "--no-commit", *(["-s", "ours"] if items else []), branch)
        return self.plan(*items) if items else self.commit()

    @property
    def repository(self):
        return find_repository(self.root)

    def replay(self, name=LEDGER, **options):
        return replay(self.repository, name, self.root / ".git/featledger", **options)

    def told(self, name=LEDGER, **options):
        """The events after the first commit's, as (commit, kind, id)."""
        events = self.replay(name, **options).events()
        return [(revision.commit, event.kind, event.id) for revision, event in events if revision.parents]


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path / "shop")
