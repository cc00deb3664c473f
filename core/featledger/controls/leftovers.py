"""The "clean checkout" control: a pass must not rest on a file that an earlier run or build left.

Libraries, settings and what `setup` makes belong to a clean checkout. Where the tree holds other ignored
files, or untracked ones that a check made, a check that passes runs again without them, once for each
version of the code.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path

from featledger.controls.apart import run_apart
from featledger.controls.left_files import files_below, left_filter
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.git.code_files import ignore_filter
from featledger.git.repository import list_files
from featledger.git.scratch.ignored_files import MOST_BYTES_COPIED, MOST_FILES_COPIED
from featledger.model.config import Config
from featledger.model.errors import GitError
from featledger.model.grounds import Grounds
from featledger.model.runs import Verdict
from featledger.project import Project
from featledger.source.paths import folders_above
from featledger.testsuites.results import CheckResult

_MOST_BYTES_TRIED = 1_000_000_000  # of one ignored file or folder
_NO_PASS = (Verdict.FAIL, Verdict.ERROR, Verdict.EMPTY)


def with_leftovers(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Grounds]:
    found: dict[str, Grounds] = {}
    passes = [trial for trial in trials if trial.passed]
    ignored = leftovers(scratch.project, scratch.config) if passes and scratch.is_of_users_tree else ()
    if passes and (names := tuple(sorted(scratch.made.union(ignored)))):
        due = [trial for trial in passes if force or not _was_tried(scratch, trial)]
        today = scratch.todays_code()
        without = today._replace(files=tuple((name, None) for name in names), label="without left-over files")
        clean = run_apart(scratch, [trial.check for trial in due], without)
        failed = {check: each for check, each in clean.items() if each and each.judgement.verdict in _NO_PASS}
        # A checkout also lacks the project's neighbours, so the files must be seen to make the difference.
        # Where some are too large to try, the doubt withholds the pass.
        huge = [name for name in names if failed and not _can_be_copied(scratch.project.root, name)]
        with_them = today._replace(leftovers=names, label="with left-over files")
        again = {} if huge else scratch.run_each(failed, with_them)
        for trial in passes:
            result = again.get(trial.check)
            if (huge and trial.check in failed) or (result and result.judgement.verdict is Verdict.PASS):
                named = _likeliest(names, trial.check.command, failed[trial.check])
                found[trial.entry.key] = replace(trial.grounds, leftovers=named)
            else:
                found[trial.entry.key] = replace(trial.grounds, tried_clean=True)
    return [found.get(trial.entry.key, trial.grounds) for trial in trials]


def _was_tried(scratch: Scratch, trial: Trial) -> bool:
    with scratch.project.store.reading() as db:
        runs = scratch.project.runs(db).of(trial.entry.key)
    return any(
        run.grounds.tried_clean
        and (run.verdict, run.spec_hash, run.command, run.settings)
        == (Verdict.PASS, trial.entry.item.spec_hash, trial.check.command, scratch.config.spec_hash)
        and run.ran_on(trial.code.fingerprint)
        for run in runs
    )


def leftovers(project: Project, config: Config) -> tuple[str, ...]:
    """The files that git or the config ignores, and that are no library, setting or well-known cache.

    A large folder stands for its files.
    """
    root, tops = project.root, []
    if project.repository is None:
        return ()
    with suppress(GitError):
        tops = [name.rstrip("/") for name in list_files(root, "ignored")]
        tops += filter(ignore_filter(config.ignore), list_files(root, "untracked")) if config.ignore else ()
    may_be_left = left_filter(project)
    found: set[str] = set()
    for top in sorted(tops):
        if not found.isdisjoint(folders_above(top)):
            continue
        with suppress(OSError):
            sizes = dict(islice(files_below(root, top, may_be_left), MOST_FILES_COPIED + 1))
            is_small = len(sizes) <= MOST_FILES_COPIED and sum(sizes.values()) <= MOST_BYTES_COPIED
            found.update(sizes if is_small else [top])
    return tuple(sorted(found))


def _can_be_copied(root: Path, name: str) -> bool:
    with suppress(OSError):
        totals = accumulate(size for _, size in files_below(root, name, lambda _: True))
        return all(total <= _MOST_BYTES_TRIED for total in totals)
    return False


def _likeliest(names: Sequence[str], command: str, failure: CheckResult) -> tuple[str, ...]:
    """A few of the files: those that the command or its failure names, else those whose folders it names."""
    text = f"{command}\n{failure.outcome.text}"
    named = [name for name in names if name.rpartition("/")[2] in text]
    # A package that was not built is missed by its name, as in "Cannot find '@shop/types'".
    words = set(re.findall(r"[\w-]+", failure.judgement.reason))
    return tuple(sorted(named or names, key=lambda name: -len(words.intersection(name.split("/"))))[:3])
