"""The "clean checkout" control: a pass must not rest on an ignored file that an earlier run or build left.

Libraries, settings and what `setup` makes belong to a clean checkout. Where the tree holds other ignored
files, a check that passes runs again without them, once for each version of the code.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.git.code_files import code_filter, ignore_filter
from featledger.git.repository import list_files
from featledger.git.scratch.ignored_files import MOST_BYTES_COPIED, MOST_FILES_COPIED
from featledger.git.scratch.lending import INCLUDE_NAME
from featledger.git.scratch.libraries import is_library
from featledger.model.config import Config
from featledger.model.errors import GitError
from featledger.model.grounds import Grounds
from featledger.model.runs import Verdict
from featledger.model.secret_files import has_secret_name
from featledger.project import Project
from featledger.testsuites.results import CheckResult

_BELONGS = re.compile(
    r"""(?x)
    # libraries
      vendor | deps | Pods | bower_components | __pypackages__ | \.bundle | \.yarn | \.pnp\..* | .*\.egg-info
    | .*[.-]lock(?:\.json|\.yaml)?
    # settings
    | \.env.* | .*\.local(?:\.\w+)? | local[._-]?settings\.\w+ | .*\.(?:pem|crt|key) | \.\w+rc
    | \.[\w-]+-versions? | \.featledger.* | next-env\.d\.ts
    # what editors and agents keep
    | \.idea | \.vscode | \.claude | \.codex | \.cursor | \.pi | \.direnv | \.mcp\.json
    # what tools keep for themselves, and renew when the code changes
    | \.cache | \.gradle | \.nuxt | \.parcel-cache | \.svelte-kit | \.testmondata | _build | obj | target
    | coverage | test-results
    """
)
_NO_PASS = (Verdict.FAIL, Verdict.ERROR, Verdict.EMPTY)


def with_leftovers(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Grounds]:
    found: dict[str, Grounds] = {}
    passes = [trial for trial in trials if trial.passed]
    if passes and scratch.is_of_users_tree and (names := leftovers(scratch.project, scratch.config)):
        due = [trial for trial in passes if force or not _was_tried(scratch, trial)]
        today = scratch.todays_code()
        without = today._replace(files=tuple((name, None) for name in names), label="without ignored files")
        clean = scratch.run_each([trial.check for trial in due], without)
        failed = {check: each for check, each in clean.items() if each and each.judgement.verdict in _NO_PASS}
        # A checkout also lacks the project's neighbours, so the files must be seen to make the difference.
        again = scratch.run_each(failed, today._replace(leftovers=names, label="with ignored files"))
        for trial in passes:
            result = again.get(trial.check)
            if result and result.judgement.verdict is Verdict.PASS:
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
    """The files that git or the config ignores, and that are no library, setting or well-known cache."""
    root, tops, included = project.root, [], []
    if project.repository is None:
        return ()
    with suppress(GitError):
        tops = [name.rstrip("/") for name in list_files(root, "ignored")]
        tops += filter(ignore_filter(config.ignore), list_files(root, "untracked")) if config.ignore else ()
    with suppress(OSError):
        included = (root / INCLUDE_NAME).read_text("utf-8-sig", "replace").splitlines()
    is_no_cache = code_filter(project.is_record, included)

    def may_be_left(name: str) -> bool:
        belongs = any(map(_BELONGS.fullmatch, name.split("/"))) or has_secret_name(name)
        return not belongs and is_no_cache(name)

    found: set[str] = set()
    for top in tops:
        with suppress(OSError):
            sizes = dict(islice(_files(root, top, may_be_left), MOST_FILES_COPIED + 1))
            if len(sizes) <= MOST_FILES_COPIED and sum(sizes.values()) <= MOST_BYTES_COPIED:
                found.update(sizes)
    return tuple(sorted(found))


def _files(root: Path, name: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, int]]:
    """Each wanted file at or below this name, with its size."""
    path = root / name
    if not wanted(name) or path.is_symlink() or not os.access(path, os.R_OK):
        return
    if path.is_file():
        yield name, path.stat().st_size
    elif path.is_dir() and not (is_library(path) or (path / ".git").exists()):
        for inner in os.listdir(path):
            yield from _files(root, f"{name}/{inner}", wanted)


def _likeliest(names: Sequence[str], command: str, failure: CheckResult) -> tuple[str, ...]:
    """A few of the files: those that the command or its failure names, if there are any."""
    text = f"{command}\n{failure.outcome.text}"
    return tuple([name for name in names if name.rpartition("/")[2] in text] or names)[:3]
