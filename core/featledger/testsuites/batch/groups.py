"""Which plain commands may share a run."""

import os
import shlex
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from featledger.testsuites.batch.merger import Plain

# The command is one argument of bash, and Linux allows an argument 128 KiB.
ARGUMENT_BYTES = 60_000


@dataclass
class _Group:
    members: list[Plain] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    size: int = 0
    targets: set[str] = field(default_factory=set)
    holders: set[str] = field(default_factory=set)  # the files, classes and functions around its targets

    def take(self, plain: Plain) -> bool:
        words = {*plain.files, plain.pattern or ""} - self.words
        size = self.size + sum(len(shlex.quote(word).encode(errors="replace")) + 5 for word in words)
        # A test runs once in a run, so it could not have its own place in the order of two commands.
        targets = set(plain.targets) if plain.merger.orders_tests else set()
        holders = {holder for target in targets for holder in _holders(target)}
        overlaps = (targets | holders) & self.targets or targets & self.holders
        if size > ARGUMENT_BYTES or overlaps:
            return False
        self.members.append(plain)
        self.words |= words
        self.size = size
        self.targets |= targets
        self.holders |= holders
        return True


def mergeable_groups(plains: Iterable[Plain], root: Path) -> list[list[Plain]]:
    """Groups of two or more. What is in none of them runs alone."""

    @cache
    def settings_folder(folder: Path, names: tuple[str, ...]) -> Path:
        found = any(os.path.exists(folder / name) for name in names)
        return folder if found or folder in (root, folder.parent) else settings_folder(folder.parent, names)

    groups: dict[Hashable, list[_Group]] = defaultdict(list)
    for plain in dict.fromkeys(plains):
        paths = [root / plain.folder / file for file in plain.files]
        names = plain.merger.settings_files
        homes = {settings_folder(path.parent, names) if names else root for path in paths}
        if len(homes) == 1 and all(map(os.path.isfile, paths)):
            alike = groups[plain.folder, plain.launcher, plain.options, plain.pattern is None, *homes]
            if not any(group.take(plain) for group in alike):
                alike.append(_Group())
                alike[-1].take(plain)
    return [group.members for alike in groups.values() for group in alike if len(group.members) > 1]


def _holders(target: str) -> list[str]:
    parts = target.partition("[")[0].split("::")
    return [name for end in range(len(parts)) if (name := "::".join(parts[: end + 1])) != target]
