"""Running checks in one scratch checkout so that none passes by a file that another has made.

They run together, as that is quick. If the run wrote files, its results count for nothing: the files are
put back as they were, and the checks run again in smaller groups.
"""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from featledger.controls.left_files import files_below, left_filter
from featledger.controls.other_code import Check, OtherCode
from featledger.controls.scratch import NotSetUp, Scratch
from featledger.git.fingerprint import signature
from featledger.git.repository import list_files
from featledger.model.errors import GitError
from featledger.process.temporary import temporary_folder
from featledger.testsuites.results import CheckResult

_GROUPS = 4


def run_apart(
    scratch: Scratch, checks: Collection[Check], code: OtherCode
) -> dict[Check, CheckResult | None]:
    """As `Scratch.run_each`, but each result is what the check gives in a fresh checkout."""
    results: dict[Check, CheckResult | None] = dict.fromkeys(checks)
    if checks:
        with scratch.lock, temporary_folder() as copies, suppress(NotSetUp, GitError, OSError):
            scratch.hold(code.content)
            scratch.forget(checks, code)
            if len(checks) == 1:
                return scratch.run_each(checks, code)
            results.update(_in_groups(scratch, list(results), code, _Untracked(scratch, copies)))
    return results


class _Untracked:
    """The checkout's untracked files as they are before any check, such as those that `setup` made."""

    def __init__(self, scratch: Scratch, copies: Path) -> None:
        self._root, self._wanted = scratch.runner.root, left_filter(scratch.project)
        self._fresh = self._now()
        self._copies = {name: copies / str(number) for number, name in enumerate(self._fresh)}
        for name, copy in self._copies.items():
            shutil.copy2(self._root / name, copy)

    def _now(self) -> dict[str, str]:
        root, found = self._root, {}
        for top in (*list_files(root, "ignored"), *list_files(root, "untracked")):
            for name, _ in files_below(root, top.rstrip("/"), self._wanted):
                found[name] = signature((root / name).stat())
        return found

    def put_back(self) -> bool:
        """Undoes what was written since, and says whether anything was."""
        written = {name for name, _ in self._now().items() ^ self._fresh.items()}
        for name in written:
            path = self._root / name
            path.unlink(missing_ok=True)
            if name in self._copies:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._fresh[name] = signature(Path(shutil.copy2(self._copies[name], path)).stat())
        return bool(written)


def _in_groups(
    scratch: Scratch, checks: Sequence[Check], code: OtherCode, files: _Untracked
) -> Iterator[tuple[Check, CheckResult | None]]:
    results = scratch.run_each(checks, code)
    if wrote := files.put_back():
        scratch.forget(checks, code)
    if not wrote or len({(check.command, check.cwd) for check in checks}) == 1:
        yield from results.items()
        return
    size = -(-len(checks) // _GROUPS)
    for start in range(0, len(checks), size):
        yield from _in_groups(scratch, checks[start : start + size], code, files)
