"""How this project runs its tests: the ways that its own files suggest, and the one that was seen to work."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from featledger.source.paths import is_within, resolve
from featledger.source.trees import Sources
from featledger.store.cache import read_cache, write_cache
from featledger.testsuites.cases import File, in_folder
from featledger.testsuites.mentions import Mention, mentions
from featledger.testsuites.runner import all_runners

# Only these are taken over. Any other may hold a secret, name a real server, or turn on live tests.
_VARIABLE = re.compile(
    r"(?:PYTHONPATH|DJANGO_SETTINGS_MODULE|DJANGO_CONFIGURATION|TZ|CGO_ENABLED|TS_NODE_PROJECT|MPLBACKEND"
    r"|QT_QPA_PLATFORM|SDL_VIDEODRIVER|TESTING)=(?!/|.*:/)[\w./:-]+"
    r"|(?:\w+_)?ENV(?:IRONMENT)?=test(?:ing)?|NODE_OPTIONS=--experimental-vm-modules"
)


class Way(NamedTuple):
    folder: str
    launch: str


class Habits:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._cache = sources.cache("habits")
        self._worked: dict[str, list[str]] = (self._cache and read_cache(self._cache)) or {}
        self._found: dict[tuple[str, str, tuple[Mention, ...]], tuple[list[Way], bool]] = {}

    @cached_property
    def _mentions(self) -> list[Mention]:
        return mentions(self._sources, frozenset(all_runners()))

    def ways(self, file: File) -> list[Way]:
        """The ways to run a file as its runner located it, the likeliest first."""
        return self._worked_first(self._candidates(file)[0])

    def ways_to_try(self, file: File) -> list[Way]:
        """The same ways, in the order for a trial."""
        ways, is_stated = self._candidates(file)
        if not is_stated and file.launch == "pytest":
            # It may list every test, and then not find the code that one imports only as it runs.
            ways = [*ways[1:3], ways[0], *ways[3:]]
        return self._worked_first(ways)

    def remember(self, file: File, way: Way) -> None:
        self._worked[_key(self._candidates(file)[0])] = list(way)
        if self._cache and self._sources.may_cache:
            write_cache(self._cache, self._worked, parents=True)

    def _worked_first(self, ways: list[Way]) -> list[Way]:
        """The cache only chooses among the ways, so it can never bring a command of its own."""
        worked = self._worked.get(_key(ways))
        return sorted(ways, key=lambda way: list(way) != worked)

    def _candidates(self, file: File) -> tuple[list[Way], bool]:
        """The ways, and whether the project states any."""
        about, runner = tuple(self._about(file)), all_runners()[file.runner]
        if (key := (file.folder, file.launch, about)) not in self._found:
            stated = [
                Way(each.folder, _with_variables(each.variables, launch))
                for each in about
                if (launch := runner.relaunch(self._sources, file, each.folder, each.launcher))
            ]
            launches = [file.launch, *runner.other_launches(self._sources, file)]
            ways = dict.fromkeys([*stated, *(Way(file.folder, each) for each in launches)])
            self._found[key] = list(ways), bool(stated)
        return self._found[key]

    def scope(self, file: File) -> list[str]:
        """The arguments with which the project narrows its whole suite: folders, and what it leaves out."""
        calls = [
            each.arguments
            for each in self._mentions
            if (each.program, each.folder) == (file.runner, file.folder)
            and not any(word == "-k" or ".py" in word for word in each.arguments if word[:2] != "--")
        ]
        folders = [self._folders(file.folder, call) for call in calls]
        named = dict.fromkeys(name for each in folders for name in each) if all(folders) else {}
        first = calls[0] if calls else ()
        marks = [w for flag, w in pairwise(first) if flag == "-m" and re.fullmatch(r"not [\w ()]+", w)]
        ignored = [word for word in first if re.fullmatch(r"--ignore=\w[\w./-]*", word)]
        return [*map(shlex.quote, named), *(f"-m {shlex.quote(each)}" for each in marks), *ignored]

    def _folders(self, folder: str, arguments: Sequence[str]) -> list[str]:
        return [
            word.rstrip("/")
            for flag, word in pairwise(["", *arguments])
            if re.fullmatch(r"\w[\w./-]*", word)
            and flag not in ("--cov", "--ignore", "--rootdir")
            and (self._sources.root / folder / word).is_dir()
        ]

    def _about(self, file: File) -> Iterator[Mention]:
        runner = all_runners()[file.runner]
        for each in self._mentions:
            if each.program != file.runner or not is_within(file.name, each.folder):
                continue
            # A call from above a sub-project is about it only if it names its tests.
            named = (resolve(each.folder, word) for word in each.arguments)
            is_ours = is_within(each.folder, file.folder) or any(is_within(file.name, n) for n in named if n)
            if is_ours and runner.runs_tests(each.arguments):
                yield each


def _key(ways: Sequence[Way]) -> str:
    return "\n".join(sorted(in_folder(*way) for way in ways))


def _with_variables(variables: Sequence[str], launch: str) -> str:
    plain = (re.sub(r":?\$\{?PYTHONPATH\}?:?", "", each) for each in variables)
    by_name = {each.partition("=")[0]: each for each in plain if _VARIABLE.fullmatch(each)}
    build, then, call = launch.rpartition(" && ")
    return (
        build + then + " ".join([*(each for name, each in by_name.items() if f"{name}=" not in call), call])
    )
