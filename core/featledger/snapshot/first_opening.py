"""What a new store accepts: the ledger in HEAD, except for commands that were replaced once they had passed.

Finding those takes the replay. On a long history it is put off until the first change, review or
`status`, which is soon enough, since nothing is green before a run.
"""

from contextlib import suppress

from featledger.git.commits import has_more_commits
from featledger.ledger.reader import Ledger
from featledger.model.config import Config
from featledger.model.errors import LedgerError
from featledger.model.items import Item
from featledger.model.reviews import CONFIG_KEY
from featledger.project import Project
from featledger.store.accepted import add_accepted, replace_first_accepted
from featledger.store.choices import forget_choice, read_choice, save_choice
from featledger.store.database import Connection

SHORT_HISTORY = 100  # commits


def accept_at_first_sight(
    project: Project, db: Connection, commit: str | None, ledger: Ledger, keys: list[str], config: Config
) -> None:
    """`commit` is the one that holds `ledger`, if any does."""
    add_accepted(db, project.name, [*zip(keys, ledger.items, strict=True), (CONFIG_KEY, config)])
    if not (commit and any(item.command for item in ledger.items)):
        return
    if has_more_commits(project.root, commit, SHORT_HISTORY):
        save_choice(db, _unexamined(project), commit)
    elif has_more_commits(project.root, commit, 1):
        replace_first_accepted(db, project.name, _replaced(project, commit))


def finish_first_opening(project: Project) -> bool:
    """Does what the first opening put off, outside the store's lock. True if that adds a review."""
    with project.store.reading() as db:
        commit = read_choice(db, _unexamined(project))
    if commit is None or project.read_only:
        return False
    replaced = _replaced(project, commit)
    with project.store.writing() as db:
        replace_first_accepted(db, project.name, replaced)
        forget_choice(db, _unexamined(project))
    return bool(replaced)


def _unexamined(project: Project) -> str:
    return f"unexamined {project.name}"


def _replaced(project: Project, commit: str) -> list[tuple[Item, Item]]:
    # Late, since it loads the replay, which `status` seldom needs.
    from featledger.history.replaced_commands import replaced_commands

    with suppress(LedgerError):
        return replaced_commands(project, commit)
    return []
