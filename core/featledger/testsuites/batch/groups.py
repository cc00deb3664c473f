"""Which checks may share a run."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from featledger.servers.running import Servers
from featledger.testsuites.batch.merger import Group, Invocation, Merger, PlainCommand
from featledger.testsuites.batch.plain import read_plain

# The command is one argument of bash, and Linux allows an argument 128 KiB.
ARGUMENT_BYTES = 60_000


@dataclass
class _OpenGroup:
    members: dict[Invocation, PlainCommand] = field(default_factory=dict)
    files: set[str] = field(default_factory=set)
    size: int = 0

    def take(
        self, check: Invocation, plain: PlainCommand, may_share: Callable[[PlainCommand, str], bool]
    ) -> bool:
        if plain.merger.isolates_only_files:
            files = set(map(os.path.normpath, plain.files))
            size = self.size + len(shlex.join([*files, plain.pattern or ""]).encode(errors="replace")) + 6
            if size > ARGUMENT_BYTES or not all(may_share(plain, file) for file in files & self.files):
                return False
            self.files |= files
            self.size = size
        self.members[check] = plain
        return True


def mergeable_groups(checks: Iterable[Invocation], cwd: Path, servers: Servers | None = None) -> list[Group]:
    """Groups of two or more. What is in none of them runs alone."""

    @cache
    def settings_folder(folder: Path, names: tuple[str, ...]) -> Path:
        found = any(os.path.exists(folder / name) for name in names)
        return folder if found or folder in (cwd, folder.parent) else settings_folder(folder.parent, names)

    @cache
    def isolates(merger: Merger, folder: str) -> bool:
        return merger.isolates(cwd / folder)

    @cache
    def is_shareable(merger: Merger, path: Path) -> bool:
        return merger.may_share(path)

    def may_share(plain: PlainCommand, file: str) -> bool:
        return plain.pattern is not None and is_shareable(plain.merger, cwd / plain.folder / file)

    groups: dict[Hashable, list[_OpenGroup]] = defaultdict(list)
    for check in checks:
        plain = read_plain(check.command, cwd)
        if not (plain and isolates(plain.merger, plain.folder)):
            continue
        served = bool(servers and servers.needed_by(check.command, cwd))
        if served and servers and servers.has_reset and not plain.merger.resets:
            continue
        paths = [cwd / plain.folder / file for file in plain.files]
        names = plain.merger.settings_files
        homes = {settings_folder(path.parent, names) if names else cwd for path in paths}
        if len(homes) == 1 and all(map(os.path.isfile, paths)):
            alike = groups[plain.folder, plain.launcher, plain.options, plain.pattern is None, served, *homes]
            if not any(group.take(check, plain, may_share) for group in alike):
                alike.append(_OpenGroup())
                alike[-1].take(check, plain, may_share)
    return [group.members for alike in groups.values() for group in alike if len(group.members) > 1]
