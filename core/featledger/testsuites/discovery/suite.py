"""The project's tests, found by parsing: from tests to a command, and from a command to its tests."""

import re
import shlex
from collections.abc import Sequence

from featledger.shell.launchers import direct_calls
from featledger.source.paths import resolve
from featledger.source.trees import Sources
from featledger.testsuites.discovery import cargo, go, javascript, python
from featledger.testsuites.discovery.arguments import CannotTell
from featledger.testsuites.discovery.cases import Case, File
from featledger.testsuites.discovery.javascript import packages

_LANGUAGES = (python, javascript, go, cargo)
_RUNNERS = python.RUNNERS | javascript.RUNNERS | go.RUNNERS | cargo.RUNNERS
_CD = re.compile(r"\s*cd ('[^']*'|[^\s;&|]+) *&&")
_SCRIPT = re.compile(r"\s*(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)(?: --(?= ))?")
# Other names for a runner that takes the same arguments.
_ALIASES = {"manage.py test": "-m unittest", "tsx --test": "node --test"}


class Suite:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        found = (
            language.find(sources, name)
            for name in sources
            for language in _LANGUAGES
            if language.FILES.search(name) and name.isprintable() and "node_modules/" not in name
        )
        self.files = [file for file in found if file and file.cases]
        self.cases = [case for file in self.files for case in file.cases]
        self._peers: dict[tuple[str, str], list[File]] = {}
        for file in self.files:
            self._peers.setdefault((file.folder, file.launch), []).append(file)

    def command(self, cases: Sequence[Case]) -> str:
        """Runs these cases, which must share a way of running."""
        first = cases[0].file
        peers = self._peers[first.folder, first.launch]
        command = " ".join([first.launch, *_RUNNERS[first.runner].selectors(cases, peers)])
        folder = f"./{first.folder}" if first.folder.startswith("-") else first.folder
        return f"cd {shlex.quote(folder)} && {command}" if folder else command

    def select(self, command: str) -> list[Case] | None:
        """The cases that a command runs. None if we cannot tell."""
        try:
            return self._select(command)
        except (CannotTell, ValueError):  # ValueError: quotes that shlex cannot split
            return None

    def _select(self, command: str) -> list[Case]:
        folder = ""
        if moved := _CD.match(command):
            folder, command = resolve("", shlex.split(moved[1])[0]), command[moved.end() :]
        if (script := _SCRIPT.match(command)) and (
            text := packages.scripts(self._sources, folder).get(script[1])
        ):
            command = text + command[script.end() :]
        for alias, name in _ALIASES.items():
            command = command.replace(alias, name, 1)
        calls = direct_calls(command)
        if not calls or re.search(r"[;&|] *cd ", command):
            raise CannotTell
        selected: list[Case] = []
        for call in calls:
            family = python.RUNNERS if call.runner in python.RUNNERS else (call.runner,)
            files = [file for file in self.files if file.runner in family]
            if not files or any(map(_expands, call.arguments)):
                raise CannotTell
            selected += _RUNNERS[call.runner].select(shlex.split(" ".join(call.arguments)), folder, files)
        return list(dict.fromkeys(selected))


def run_together(one: File, other: File) -> bool:
    return (one.folder, one.launch) == (other.folder, other.launch)


def _expands(word: str) -> bool:
    """Whether the shell would put something else in the word's place."""
    unprotected = re.sub(r"""'[^']*'|("[^"]*")""", r"\1", word)
    return bool(re.search(r"`|\$[\w({]", unprotected))
