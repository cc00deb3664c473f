"""What the ledger's commits did. It only reads git, and runs nothing from the project."""

from typing import TYPE_CHECKING

from featledger.model.exports import export_lazily

if TYPE_CHECKING:
    from featledger.history.patches import changed_files, ledger_diff
    from featledger.history.queries import items_at, lineages_of, passing_commits
    from featledger.history.replaying import replay

__all__ = ["changed_files", "items_at", "ledger_diff", "lineages_of", "passing_commits", "replay"]

export_lazily(
    __name__,
    {
        "patches": "changed_files ledger_diff",
        "queries": "items_at lineages_of passing_commits",
        "replaying": "replay",
    },
)
