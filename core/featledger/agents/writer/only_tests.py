"""The rule of a test turn: it may add tests, and nothing else."""

from typing import NamedTuple

from featledger.git.objects import SUBMODULE, SYMLINK, Blobs, read_tree
from featledger.git.tree_states import restore_files, save_state
from featledger.model.text import name_some, one_line
from featledger.project import Project
from featledger.testsuites.additions import keeps_to_itself, with_additions
from featledger.testsuites.check_files import Files, read_file
from featledger.testsuites.file_kinds import is_loaded, is_test_file
from featledger.testsuites.forcing import may_force

_MOST_ROUNDS = 3  # a .gitignore that is put back shows the files that it hid
_LITTER = {"__pycache__", ".pytest_cache", "node_modules", "test-results", "playwright-report"}


class Kept(NamedTuple):
    files: Files  # the tests that were added or grew
    undone: tuple[str, ...]  # the paths of every other change

    @property
    def remark(self) -> str:
        names = one_line(name_some(self.undone, 3))
        return f"The agent may only add tests, so its change of {names} was undone." if self.undone else ""


def keep_only_tests(project: Project, before: str) -> Kept:
    """Undoes every change since `before`, a commit or a `save_state`, that does more than add tests.

    The ledger and the notes are the caller's to put back. Files that git ignores are not seen.
    """
    root, then = project.root, read_tree(project.root, before)
    files: Files = {}
    undone: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        now = read_tree(root, save_state(root, before))
        changed = {name for name, _ in then.items() ^ now.items() if not project.is_record(name)}
        modes = {name: {tree[name][0] for tree in (then, now) if name in tree} for name in changed}
        due = sorted(name for name in changed - files.keys() if SUBMODULE not in modes[name])
        if not due:
            break
        with Blobs(root) as blobs:
            for name in due:
                is_test = is_test_file(name) and SYMLINK not in modes[name] and not _is_litter(name)
                new = read_file(root, name) if is_test and name in now else None
                old = blobs.read(then[name][1], name) if new is not None and name in then else None
                if new is not None and (allowed := _allowed(name, old, new)) not in (None, old):
                    files[name] = allowed or b""
                    (root / name).write_bytes(files[name])
                elif name in now:
                    (root / name).unlink(missing_ok=True)
                if (new is None or files.get(name) != new) and not _is_litter(name):
                    undone.add(name)
        restore_files(root, before, [name for name in due if name in then and name not in files])
    return Kept(files, tuple(sorted(undone)))


def _allowed(name: str, old: bytes | None, new: bytes) -> bytes | None:
    """As much of a test file's new version as leaves the other tests what they were."""
    if old is not None:
        return with_additions(name, old, new)
    if not is_loaded(name):
        return new
    # Other tests run under such a file without asking for it.
    return None if may_force({name: new}) or b"autouse" in new or not keeps_to_itself(name, new) else new


def _is_litter(name: str) -> bool:
    """Whether a run of the tests leaves such a file behind."""
    return not _LITTER.isdisjoint(name.split("/"))
