"""What the ledger's commits did. It only reads git, and runs nothing from the project."""

from featledger.history.queries import changed_files, passing_commits

__all__ = ["changed_files", "passing_commits"]
