"""The files that checks make and that git neither tracks nor ignores. No checkout gets them.

A file that was written during a run may be an agent's or a person's. It counts only once the checks have
made it again in a checkout.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

from featledger.controls.left_files import untracked_files
from featledger.controls.scratch import NotSetUp, Scratch
from featledger.controls.trial import Trial
from featledger.store.choices import read_choice, save_choice


def note_made_files(scratch: Scratch, trials: Sequence[Trial], written: frozenset[str]) -> None:
    """Tells the scratch checkout which they are. These runs may have made any of the `written` ones."""
    project, record = scratch.project, f"made by checks in {scratch.project.root}"
    with project.store.reading() as db:
        made = frozenset(json.loads(read_choice(db, record) or "[]"))
    if not (trials and (made or written) and scratch.is_of_users_tree):
        return
    scratch.made = made = made.intersection(untracked_files(project))
    if new := _made_again(scratch, trials, written - made):
        scratch.made = made | new
        with project.store.writing() as db:
            save_choice(db, record, json.dumps(sorted(made | new)))


def _made_again(scratch: Scratch, trials: Sequence[Trial], names: frozenset[str]) -> set[str]:
    if not names:
        return set()
    today, checks = scratch.todays_code(), [trial.check for trial in trials]
    others = tuple(name for name in today.uncommitted if name not in names)
    code = today._replace(uncommitted=others, label="to see which files it makes")
    with scratch.lock, suppress(NotSetUp):
        scratch.hold(code.content)
        scratch.forget(checks, code)
        scratch.run_each(checks, code)
        return {name for name in names if (scratch.runner.root / name).exists()}
    return set()
