"""Noting where a check was first seen, from which moment its tests count as accepted."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from featledger.git.code_files import code_filter, list_code
from featledger.git.repository import list_files
from featledger.model.config import Config
from featledger.model.errors import GitError, UsageError
from featledger.model.items import Item
from featledger.model.snapshot import Head
from featledger.project import Project
from featledger.store.accepted_tests import Sighting, add_sighting, check_id, keep_files
from featledger.store.database import Connection


def checks_of(keys: Iterable[str], items: Iterable[Item]) -> set[tuple[str, str, str]]:
    return {(key, item.command, item.cwd) for key, item in zip(keys, items, strict=True) if item.command}


def new_checks(
    keys: Iterable[str], items: Iterable[Item], old_keys: Sequence[str], old_items: Sequence[Item]
) -> set[tuple[str, str, str]]:
    """The checks that the old items lacked."""
    old = dict(zip(old_keys, old_items, strict=True))
    changed = {key: item for key, item in zip(keys, items, strict=True) if old.get(key) is not item}
    before = {key: old[key] for key in changed if key in old}
    return checks_of(changed, changed.values()) - checks_of(before, before.values())


def note_sighting(
    project: Project, db: Connection, config: Config, head: Head, checks: set[tuple[str, str, str]]
) -> None:
    """Records HEAD for these checks. Only the test files that git does not hold are read now."""
    if checks and not project.read_only:
        ids = [check_id(*check) for check in checks]
        sighting = Sighting(project.branch_name(head), head.commit or "", _keep(project, config, head), ids)
        add_sighting(db, project.name, sighting)


def _keep(project: Project, config: Config, head: Head) -> str:
    is_code, names = code_filter(project.is_record, config.ignore), []
    with suppress(GitError, UsageError):
        if head.commit:
            names = list(filter(is_code, list_files(project.root, "untracked")))
        else:
            names = list(list_code(project.root, project.repository is not None, is_code))
    if not names:
        return ""
    from featledger.testsuites.check_files import files_digest, read_file
    from featledger.testsuites.file_kinds import is_test_file
    from featledger.testsuites.shared_files import is_shared

    found = {name: read_file(project.root, name) for name in names if is_test_file(name) or is_shared(name)}
    files = {name: data for name, data in found.items() if data is not None}
    keep_files(project.store.accepted_tests, files_digest(files), files)
    return files_digest(files)
