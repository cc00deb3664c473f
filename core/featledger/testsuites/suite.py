"""The project's tests, found by parsing: from tests to a command, and from a command to its tests."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import join

from featledger.project import Project
from featledger.shell.script import Command
from featledger.source.paths import resolve
from featledger.source.trees import Sources
from featledger.testsuites.arguments import CannotTell
from featledger.testsuites.cases import Case, File, in_folder
from featledger.testsuites.habits import Habits, Way
from featledger.testsuites.listings import Listings
from featledger.testsuites.runner import all_runners, call_of, direct_commands
from featledger.testsuites.runners import junit
from featledger.testsuites.runners._javascript import scripts

_SCRIPT = re.compile(r"(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)(?: --(?= ))?")


class Suite:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        names = (name for name in sources if name.isprintable() and "node_modules/" not in name)
        self.habits, self.listings = Habits(sources), Listings(sources)
        self._located: dict[tuple[Way, ...], list[File]] = {}
        found = [file for file in map(self._find, names) if file and file.cases]
        for file in found:
            ways = self.habits.ways(file)
            self._located.setdefault(tuple(ways), []).append(replace(file))
            file.folder, file.launch = ways[0]
            self.listings.correct(file)
        self.files = [file for file in found if file.cases]
        self.cases = [case for file in self.files for case in file.cases]
        self._peers: dict[tuple[str, str], list[File]] = {}
        for file in self.files:
            self._peers.setdefault((file.folder, file.launch), []).append(file)

    def _find(self, name: str) -> File | None:
        runners = [runner for runner in all_runners().values() if re.search(runner.files, name)]
        text = self._sources.text(name) if runners else ""
        claims = {runner: claim for runner in runners if (claim := runner.claim(self._sources, name, text))}
        if not claims or not (source := self._sources.parse(name)):
            return junit.RUNNER.whole_file(self._sources, name)
        runner = max(claims, key=claims.__getitem__)
        if file := runner.locate(self._sources, source):
            file.cases += (case for case in runner.find(file, source) if case.collected)
        return file

    def command(self, cases: Sequence[Case]) -> str:
        """The command that runs these cases, which must share a way of running."""
        first = cases[0].file
        peers = self._peers[first.folder, first.launch]
        return in_folder(first.folder, all_runners()[first.runner].call(first.launch, cases, peers))

    def located(self) -> list[list[File]]:
        """The files as their runners located them, grouped by their ways of running. The largest is first."""
        return sorted(self._located.values(), key=len, reverse=True)

    def whole(self) -> str | None:
        """The command that runs every test. Browser tests need the app, so they count only if alone."""
        groups = [files for files in self._peers.values() if files[0].runner != "playwright"]
        calls = dict.fromkeys(
            in_folder(first.folder, all_runners()[first.runner].whole_suite(files, self.habits.scope(first)))
            for files in groups or self._peers.values()
            for first in files[:1]
        )
        # With `&&`, an old failure in one would hide a new one in the next.
        return "; ".join(f"({call})" if len(calls) > 1 and "&&" in call else call for call in calls) or None

    def select(self, command: str) -> list[Case] | None:
        """The cases that a command runs. None if we cannot tell."""
        if whole := [c for c in self.cases if c.file.runner == "junit" and self.command([c]) == command]:
            return whole
        for build in {file.build for file in self.files if file.build}:
            command = command.replace(f"{build} && ", "")
        try:
            commands = [each for outer in direct_commands(command) for each in self._behind_script(outer)]
            selected = dict.fromkeys(case for each in commands for case in self._select(each))
        except CannotTell:
            return None
        return list(selected) if commands else None

    def _behind_script(self, command: Command) -> Iterator[Command]:
        """The commands of the package.json script that it calls, or else itself."""
        text = shlex.join(command.words)
        called = None if command.expanded else _SCRIPT.match(text)
        if not (called and (script := scripts(self._sources, resolve("", command.folder)).get(called[1]))):
            yield command
        elif inner := direct_commands(script + text[called.end() :]):
            yield from (each._replace(folder=join(command.folder, each.folder)) for each in inner)
        else:
            raise CannotTell

    def _select(self, command: Command) -> list[Case]:
        call = call_of(command, aliases=True)
        if not call or not command.expanded.isdisjoint(call.arguments) or "$" in call.command.folder:
            raise CannotTell
        family = [each.name for each in all_runners().values() if each.family == call.runner.family != ""]
        if not (files := [file for file in self.files if file.runner in (call.runner.name, *family)]):
            raise CannotTell
        return call.runner.select(call.arguments, resolve("", call.command.folder), files)


def run_together(one: File, other: File) -> bool:
    return (one.folder, one.launch) == (other.folder, other.launch)


def suite_command(project: Project) -> str | None:
    """The command that runs the whole suite from the root, or None. Nothing is run to find it."""
    return Suite(Sources(project, project.read_config())).whole()
