"""Files and tests that an item names, but that are gone."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

from featledger.curate.lint.advice import Fault
from featledger.git.diffs import INDEX, diff, recent_changes
from featledger.git.repository import list_files
from featledger.model.errors import GitError
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.source.paths import resolve
from featledger.source.trees import Sources
from featledger.testsuites.arguments import Target
from featledger.testsuites.suite import Suite
from featledger.testsuites.targets import targets_of

_MOST_COMMITS = 2000
_PATH = re.compile(r"(?<![\w./@*$~:-])[\w.@-][\w./@-]{0,200}\.[A-Za-z]\w{0,6}(?![\w/*-])")
_SAFE = re.compile(r"[\w.@][\w./@-]*")  # stands in a command as it is, inside quotes or not
_CD = re.compile(r"\s*cd ([\w./-]+) *&&")
# The item may be the very work that took the file away.
_ABOUT_REMOVAL = re.compile(
    r"\b(?:(?:re)?mov|delet|renam|replac|migrat|extract|split|drop|retir)"
    r"|no longer|not exist|!\s*(?:test|\[|-[ef])",
    re.IGNORECASE,
)
_REBIND = "Bind it to a test that exists: `featledger bind --suggest` lists those that fit"


class References:
    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        self._project = project
        self._snapshot = snapshot

    def faults(self, entry: Entry) -> Iterator[Fault]:
        wording = Wording.of(entry.item)
        built = entry.state is State.PASSING or entry.proof is Proof.REGRESSED
        targets = targets_of(wording.command)
        fates = dict(self._fates(wording, built))
        if built and entry.proof is not Proof.VERIFIED and not fates:
            fates = {t.path: None for t in targets if t.is_file and self._never_there(t.path)}
        if fates:
            yield _file_fault(wording, fates)
        elif built and entry.proof is not Proof.VERIFIED:
            yield from self._test_faults(wording, targets)

    def _fates(self, wording: Wording, built: bool) -> Iterator[tuple[str, str | None]]:
        """Each missing file that git once knew, as written, with its new name if it has one."""
        prose = "\n".join((wording.title, wording.description, *wording.steps, *wording.scope))
        folder = resolve("", moved[1]) if (moved := _CD.match(wording.command)) else ""
        for text, base, needed in ((prose, "", built), (wording.command, folder, True)):
            for written in dict.fromkeys(_PATH.findall(text)):
                name = resolve(base, written)
                if (
                    self._exists(name)
                    or name not in self._moves
                    or _ABOUT_REMOVAL.search(_PATH.sub("", text))
                ):
                    continue
                if now := self._follow(name):
                    yield written, "./" * written.startswith("./") + os.path.relpath(now, base or ".")
                elif needed and not self._is_elsewhere(name):
                    yield written, None

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self._project.root / name)

    def _is_elsewhere(self, name: str) -> bool:
        """Whether the path exists under another folder, since people and runners shorten paths."""
        return any(
            f"/{other}".endswith(f"/{name}") for other in self._by_base.get(os.path.basename(name), ())
        )

    def _never_there(self, name: str) -> bool:
        return bool(_SAFE.fullmatch(name)) and not self._exists(name) and not self._is_elsewhere(name)

    def _follow(self, name: str) -> str | None:
        seen = set()
        while name not in seen and (now := self._moves.get(name)):
            if self._exists(now):
                return now
            seen.add(name)
            name = now
        return None

    @cached_property
    def _moves(self) -> dict[str, str | None]:
        """What last became of each name that git saw go: its new name, or None."""
        if self._project.repository is None:
            return {}
        root = self._project.root
        moves: dict[str, str | None] = {}
        with suppress(GitError):  # as before the first commit
            moves |= dict.fromkeys(list_files(root, "deleted"))
            for each in diff(root, "HEAD", INDEX, renames=True) + recent_changes(
                root, _MOST_COMMITS, moves=True
            ):
                if each.status in "RD":
                    moves.setdefault(each.old_path, each.path if each.status == "R" else None)
        return moves

    @cached_property
    def _sources(self) -> Sources:
        return Sources(self._project, self._snapshot.config)

    @cached_property
    def _by_base(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self._sources:
            names.setdefault(os.path.basename(name), []).append(name)
        return names

    @cached_property
    def _suite(self) -> Suite:
        return Suite(self._sources)

    def _test_faults(self, wording: Wording, targets: list[Target]) -> Iterator[Fault]:
        for target in targets:
            if target.names and (text := self._sources.text(target.path)):
                # A test may be inherited or imported, and then its name is not in the file.
                if re.search(r"import \*|class \w+\((?!(?:\w+\.)*\w*TestCase\)|\))", text):
                    continue
                if lost := next(
                    (n for n in target.names if not re.search(rf"\b{re.escape(n)}\b", text)), None
                ):
                    yield self._test_fault(wording, target, lost)
                    return
        if (pattern := next((t.pattern for t in targets if t.pattern), "")) and (
            self._suite.select(wording.command) == []
        ):
            yield Fault("stale_reference", f"No test matches “{shorten(pattern, 60)}”.", _REBIND)

    def _test_fault(self, wording: Wording, target: Target, lost: str) -> Fault:
        message = f"{target.path} has no {lost}."
        known = {name for case in self._suite.cases if case.file.name == target.path for name in case.path}
        for near in get_close_matches(lost, sorted(filter(_SAFE.fullmatch, known)), 1, 0.8):
            command = re.sub(rf"(?<=[:.]){re.escape(lost)}\b", near, wording.command)
            fix = replace(wording, command=command)
            return Fault("stale_reference", f"{message} The closest name there is {near}.", command, fix)
        return Fault("stale_reference", message, _REBIND)


def _file_fault(wording: Wording, fates: dict[str, str | None]) -> Fault:
    told = [f"{old} was renamed to {new}." if new else f"{old} does not exist." for old, new in fates.items()]
    message = " ".join(told[:3]) + (f" And {len(told) - 3} more." if len(told) > 3 else "")
    renames = {old: new for old, new in fates.items() if new and _SAFE.fullmatch(new)}
    if not renames:
        in_command = any(os.path.basename(old) in wording.command for old in fates)
        return Fault(
            "stale_reference", message, _REBIND if in_command else "Name a file that exists, or none"
        )

    def mend(text: str) -> str:
        return _PATH.sub(lambda found: renames.get(found[0], found[0]), text)

    fix = replace(
        wording,
        title=mend(wording.title),
        description=mend(wording.description),
        steps=tuple(map(mend, wording.steps)),
        scope=tuple(map(mend, wording.scope)),
        command=mend(wording.command),
    )
    example = fix.command if fix.command != wording.command else ", ".join(renames.values())
    return Fault("stale_reference", message, example, fix)
