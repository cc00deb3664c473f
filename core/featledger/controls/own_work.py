"""An item's own work: its commits, its uncommitted changes, and the lines of today's code that they wrote."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from featledger.git.blame import UNCOMMITTED, lines_by_commit
from featledger.git.code_files import code_filter
from featledger.git.diffs import diff
from featledger.git.fingerprint import signature
from featledger.git.repository import Repository
from featledger.history.events import MASS_PASS
from featledger.history.ownership import Ownership
from featledger.history.replay import replay
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import GitError, LedgerError
from featledger.model.items import Item, State
from featledger.model.records import field, record
from featledger.model.snapshot import Entry
from featledger.project import Project
from featledger.source.trees import MAX_BYTES, language_of
from featledger.testsuites.file_kinds import is_test_file

_PROSE = re.compile(r"\.(?:md|rst|txt|log)$", re.IGNORECASE)
_ABOUT_PROSE = re.compile(r"\b(?:docs?|documentation|documented|readme|changelog)\b", re.IGNORECASE)
_BOOKKEEPING = re.compile(rf"(?:^|/)(?:\.gitignore|{re.escape(CONFIG_NAME)})$|^\.(?:claude|codex|pi)/")
_MOST_FILES = 2048
_written: dict[object, list[range]] = {}


@record
class OwnWork:
    commits: tuple[str, ...] = ()  # those that change the product, oldest first
    uncommitted: bool = False
    before: str = ""  # the commit that the work started from; empty without work, or if it began the history
    changed: Mapping[str, tuple[range, ...]] = field(default_factory=dict)  # today's lines, from 1; no tests


def own_work(project: Project, entry: Entry) -> OwnWork:
    """The work that built an item. It is empty where git cannot tell, and then proves nothing either way."""
    if project.repository is not None:
        with suppress(GitError, LedgerError, OSError):
            return _own_work(project, project.repository, entry)
    return OwnWork()


def touched_files(project: Project, entry: Entry) -> set[str]:
    """The product's files that were changed by commits about this item, even if they built many others."""
    with suppress(GitError, LedgerError, OSError):
        if ownership := ownership_in(project):
            names = {name for commit in ownership.about(entry.item) for name in ownership.files(commit)}
            code = filter(language_of, filter(product_filter(project), names))
            return {name for name in code if (project.root / name).exists()}
    return set()


def ownership_in(project: Project) -> Ownership | None:
    """None outside git."""
    head, items = project.head().commit or "", project.read_ledger().items
    if project.repository is None:
        return None
    return _ownership(project.repository, project.name, project.store.cache_folder, head, items)


def product_filter(project: Project) -> Callable[[str], bool]:
    """Tells whether a path is the project's code, and no test, harness or record of the work."""
    is_code = code_filter(project.is_record, project.read_config().ignore)
    return lambda name: is_code(name) and not is_test_file(name) and not _BOOKKEEPING.search(name)


def _own_work(project: Project, repository: Repository, entry: Entry) -> OwnWork:
    head, item, in_product = project.head().commit or "", entry.item, product_filter(project)
    items = project.read_ledger().items
    ownership = _ownership(repository, project.name, project.store.cache_folder, head, items)

    def is_product(name: str) -> bool:
        return in_product(name) and (not _PROSE.search(name) or _is_about(item, name))

    is_now = _is_finished_now(entry, items, ownership.committed)
    dirty = list(filter(is_product, repository.uncommitted())) if is_now else []
    commits = ownership.of(item, is_product, is_now, bool(dirty))
    names = set(dirty)
    for commit in commits:
        for name in filter(is_product, ownership.files(commit.hash)):
            is_there = (project.root / name).exists()
            names.add(name if is_there else _moves(project.root, commit.hash, head).get(name, name))
    hashes = tuple(commit.hash for commit in commits)
    writers = {*hashes, UNCOMMITTED} if dirty else set(hashes)
    lines = {
        name: tuple(_lines(project.root, name, head, writers)) for name in sorted(filter(is_product, names))
    }
    before = next(iter(commits[0].parents), "") if commits else head if dirty else ""
    return OwnWork(hashes, bool(dirty), before, {name: found for name, found in lines.items() if found})


def _is_about(item: Item, name: str) -> bool:
    """Whether a document is what the item delivers, and not a note made on the way."""
    text = f"{item.title} {item.description} {item.command}"
    return name.rpartition("/")[2] in text or _ABOUT_PROSE.search(item.title) is not None


def _is_finished_now(entry: Entry, items: tuple[Item, ...], committed: Mapping[int, bool]) -> bool:
    """Whether its pass is the next thing to be committed, as opposed to an old claim or one of many."""
    if entry.item.state is not State.PASSING:
        return True
    if not committed:  # git has no ledger to compare with
        return entry.flipped
    claims = [
        each.position for each in items if each.state is State.PASSING and not committed.get(each.position)
    ]
    return entry.item.position in claims and len(claims) < MASS_PASS


def _lines(root: Path, name: str, head: str, writers: set[str]) -> Iterator[range]:
    path = root / name
    if path.is_file() and not path.is_symlink() and (status := path.stat()).st_size <= MAX_BYTES:
        # What some commits wrote in an untouched file does not change as HEAD moves on.
        key = root, name, signature(status), frozenset(writers), head * (UNCOMMITTED in writers)
        if (found := _written.get(key)) is None:
            written = _blame(root, name, head, signature(status))
            runs = (run for each in writers for run in written.get(each, ()))
            found = sorted(runs, key=lambda run: run.start)
            if len(_written) >= _MOST_FILES:
                _written.clear()
            if UNCOMMITTED not in written:
                _written[key] = found
        yield from found


@lru_cache(maxsize=4)
def _ownership(
    repository: Repository, ledger_name: str, cache: Path | None, head: str, items: tuple[Item, ...]
) -> Ownership:
    return Ownership(repository, replay(repository, ledger_name, cache, head=head or "HEAD"), items)


@lru_cache(maxsize=_MOST_FILES)
def _blame(root: Path, name: str, head: str, version: str) -> dict[str, list[range]]:
    return lines_by_commit(root, name)


@lru_cache(maxsize=256)
def _moves(root: Path, commit: str, head: str) -> dict[str, str]:
    return {each.old_path: each.path for each in diff(root, commit, head, renames=True) if each.status == "R"}
