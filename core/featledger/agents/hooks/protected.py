"""The files that only a person may change, and the scan that tells when one of them has."""

import hashlib
import json
import os
import re
import tempfile
from contextlib import suppress
from functools import cached_property
from typing import Any

from pathspec import GitIgnoreSpec

from featledger.agents.hooks.prefilter import is_inside, read_last_scan, spellings, stat_of, watch_path
from featledger.agents.lessons_file import lessons_files
from featledger.agents.setup.agents import AGENTS
from featledger.agents.setup.git_hook import hook_file
from featledger.config.loader import parse_config, read_config
from featledger.git.code_files import code_filter, list_code
from featledger.model.config import APPROVALS_NAME, CONFIG_NAME, Config
from featledger.model.errors import ConfigError, StoreError
from featledger.model.reviews import CONFIG_KEY
from featledger.project import Project
from featledger.store.accepted import accepted_versions
from featledger.store.codec import to_config
from featledger.store.folders import make_folder

# It can switch all hooks off. It is not watched: Claude Code writes it when a person allows a tool.
_LOCAL_SETTINGS = ".claude/settings.local.json"
_GLOB = re.compile(r"[*?\[\\]|^[!#]")


class Protection:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.root = str(project.root)
        self.accepted = _accepted_config(project)
        lists = {self.accepted.protect}
        with suppress(ConfigError):
            lists.add(read_config(project.root).protect)
        # Each list stands alone, so that a new "!pattern" cannot lift an accepted one.
        self._specs = [GitIgnoreSpec.from_lines(lines) for lines in lists if lines]
        self._literals = [line.strip("/") for lines in lists for line in lines if not _GLOB.search(line)]
        names = (CONFIG_NAME, APPROVALS_NAME, *(agent.settings for agent in AGENTS.values()))
        self._own = [os.path.join(self.root, name) for name in names]
        self._own += map(str, lessons_files(project))
        if project.repository:
            self._own.append(str(hook_file(project.root)))

    def name_of(self, path: str) -> str | None:
        """The path as people know it, if it is protected."""
        for each in sorted(spellings(path)):
            name = os.path.relpath(each, self.root)
            if each in self.sealed or is_inside(each, str(self.project.store.folder)) or self._matches(name):
                return name
        return None

    def _matches(self, name: str) -> bool:
        return not name.startswith("../") and any(spec.match_file(name) for spec in self._specs)

    @cached_property
    def patterns(self) -> list[str]:
        """Regular expressions that match every protected name, and perhaps more."""
        patterns: list[Any] = [each for spec in self._specs for each in spec.patterns if each.include]
        return [each.regex.pattern for each in patterns]

    @cached_property
    def files(self) -> list[str]:
        """The protected files to watch. Some may not exist."""
        is_code = code_filter(lambda name: not self._matches(name), ())
        listed = list_code(self.project.root, bool(self.project.repository), is_code) if self._specs else {}
        # Git does not list what it ignores, such as a protected `.env`.
        paths = (os.path.join(self.root, name) for name in (*listed, *filter(self._matches, self._literals)))
        ledger = os.path.realpath(self.project.ledger)
        wanted = (path for path in paths if not os.path.isdir(path) and os.path.realpath(path) != ledger)
        return list(dict.fromkeys([*self._own, *wanted]))

    @cached_property
    def sealed(self) -> set[str]:
        """Where the text of our own files, and of protected links, really is."""
        links = filter(os.path.islink, self.files)
        paths = (*self._own, os.path.join(self.root, _LOCAL_SETTINGS), *links)
        return {each for path in paths for each in spellings(path)}

    def folders(self) -> set[str]:
        """The folders in which a new file is likely to be protected."""
        near = {os.path.dirname(path) for path in self.files if path not in self._own}
        named = {os.path.join(self.root, name) for name in self._literals}
        return (near | named) - {self.root, *self.files}


class ProtectedScan:
    """One scan of the protected files, beside what the last scan wrote down."""

    def __init__(self, protection: Protection) -> None:
        self._protection = protection
        project = self._project = protection.project
        self.last = read_last_scan(str(project.store.folder), protection.root)
        # A file that is gone is no longer listed.
        gone = (path for path in self.last.get("hashes", ()) if not os.path.lexists(path))
        files = {*protection.files, *gone}
        # Taken before anything is read, so that a write in between shows as a change next time.
        self.stats = {path: stat_of(path) for path in (str(project.ledger), *files, *protection.folders())}
        self.hashes = {path: hash for path in files if (hash := self._hash(path))}
        self.head = project.head()

    def has_moved(self, path: str) -> bool:
        return bool(self.stats[path] != self.last.get("stats", {}).get(path))

    def _hash(self, path: str) -> str | None:
        if not self.has_moved(path) and path in self.last.get("hashes", ()):
            return str(self.last["hashes"][path])
        with suppress(OSError):
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()[:20]
        return None

    def changed(self) -> list[str]:
        """The files changed since the last scan, leaving out those that a new pattern has just added."""
        if not self.last:
            return []
        before, same_rules = self.last["hashes"], self.last["patterns"] == sorted(self._protection.patterns)
        return sorted(
            path
            for path in self.stats
            if self.hashes.get(path) != before.get(path) and (same_rules or path in self.last["stats"])
        )

    def save(self, **more: object) -> None:
        if self._project.read_only:
            return
        protection, folder = self._protection, self._project.store.folder
        scan = self.last | {
            "stats": self.stats,
            "hashes": self.hashes,
            "patterns": sorted(protection.patterns),
            "sealed": sorted(protection.sealed),
            "accepted": protection.accepted.spec_hash,
            "commit": self.head.commit,
        }
        # Without a store that can be written the guards still deny; each call then merely looks afresh.
        with suppress(OSError):
            make_folder(folder)
            with tempfile.NamedTemporaryFile("w", dir=folder, prefix="watch-", delete=False) as file:
                json.dump(scan | more, file)
            os.replace(file.name, watch_path(str(folder), protection.root))


def _accepted_config(project: Project) -> Config:
    """The config that a person accepted, or the committed one until the store has been seeded."""
    with suppress(StoreError), project.store.reading() as db:
        for body in accepted_versions(db, project.name, CONFIG_KEY).values():
            return to_config(body)
    with suppress(ConfigError):
        if data := project.committed(project.head(), CONFIG_NAME):
            return parse_config(data)
    return Config()
