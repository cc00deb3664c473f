"""Questions about single commits and items."""

from collections.abc import Sequence

from featledger.ledger import match_items, parse_ledger
from featledger.model.errors import LedgerError
from featledger.model.items import Item, State
from featledger.repo.git import Repository, git_output, run_git, split_names


def changed_files(repository: Repository, commit: str) -> list[str]:
    """Against its first parent. A rename gives both names."""
    options = ("-r", "-z", "--root", "--name-only", "--no-commit-id", "--diff-merges=first-parent")
    return split_names(git_output(repository.root, "diff-tree", *options, "--end-of-options", commit, "--"))


def passing_commits(repository: Repository, ledger_name: str, items: Sequence[Item]) -> dict[int, str]:
    """By each item's position, the latest commit that made it passing."""
    log = run_git(repository.root, "--literal-pathspecs", "rev-list", "HEAD", "--", ledger_name)
    found: dict[int, str] = {}
    done: set[int] = set()
    for commit in log.stdout.decode().split():
        try:
            old = parse_ledger(repository.committed(commit, ledger_name) or b"", ledger_name).items
        except LedgerError:
            continue
        for item, index in zip(items, match_items(old, items).old_of, strict=True):
            if index is not None and old[index].state is State.PASSING and item.position not in done:
                found[item.position] = commit
            elif item.position in found:
                done.add(item.position)
    return found
