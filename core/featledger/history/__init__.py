"""What the ledger's commits did. It only reads git, and runs nothing from the project."""

from featledger.history.queries import changed_files, items_at, ledger_diff, lineages_of, passing_commits
from featledger.history.replaying import replay

__all__ = ["changed_files", "items_at", "ledger_diff", "lineages_of", "passing_commits", "replay"]
