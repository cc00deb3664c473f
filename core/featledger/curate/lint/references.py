"""Files and tests that an item names, but that are gone."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

from featledger.curate.lint.advice import Fault
from featledger.curate.lint.steps import command_in
from featledger.model.items import State
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.source.named_files import PATH, NamedFiles, is_about_removal
from featledger.source.paths import resolve
from featledger.testsuites.arguments import Target
from featledger.testsuites.suite import Suite
from featledger.testsuites.targets import targets_of

_SAFE = re.compile(r"[\w.@][\w./@-]*")  # stands in a command as it is, inside quotes or not
_CD = re.compile(r"\s*cd ([\w./-]+) *&&")
_REBIND = "Bind it to a test that exists: `featledger bind --suggest` lists those that fit"


class References:
    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        self._files = NamedFiles(project, snapshot.config)

    def faults(self, entry: Entry) -> Iterator[Fault]:
        wording = Wording.of(entry.item)
        built = entry.state is State.PASSING or entry.proof is Proof.REGRESSED
        targets = targets_of(wording.command)
        fates = dict(self._fates(wording, built))
        if built and entry.proof is not Proof.VERIFIED and not fates:
            fates = {t.path: None for t in targets if t.is_file and self._never_there(t.path)}
        if built:
            run = (target for step in wording.steps for target in targets_of(command_in(step)))
            lost = [t.path for t in run if t.is_file and PATH.fullmatch(t.path) and self._never_there(t.path)]
            fates = {path: self._files.renamed_to(path) for path in lost} | fates
        if fates:
            yield _file_fault(wording, fates)
        elif built and entry.proof is not Proof.VERIFIED:
            yield from self._test_faults(wording, targets)

    def _fates(self, wording: Wording, built: bool) -> Iterator[tuple[str, str | None]]:
        """Each missing file that git once knew, as written, with its new name if it has one."""
        prose = "\n".join((wording.title, wording.description, *wording.steps, *wording.scope))
        folder = resolve("", moved[1]) if (moved := _CD.match(wording.command)) else ""
        for text, base, needed in ((prose, "", built), (wording.command, folder, True)):
            for written in dict.fromkeys(PATH.findall(text)):
                name = resolve(base, written)
                if self._files.exists(name) or not self._files.is_gone(name) or is_about_removal(text):
                    continue
                if now := self._files.renamed_to(name):
                    yield written, "./" * written.startswith("./") + os.path.relpath(now, base or ".")
                elif needed and not self._files.is_elsewhere(name):
                    yield written, None

    def _never_there(self, name: str) -> bool:
        return bool(_SAFE.fullmatch(name)) and not (
            self._files.exists(name) or self._files.is_elsewhere(name)
        )

    @cached_property
    def _suite(self) -> Suite:
        return Suite(self._files.sources)

    def _test_faults(self, wording: Wording, targets: list[Target]) -> Iterator[Fault]:
        for target in targets:
            if target.names and (text := self._files.sources.text(target.path)):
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
        return PATH.sub(lambda found: renames.get(found[0], found[0]), text)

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
