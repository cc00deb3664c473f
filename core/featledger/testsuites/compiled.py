"""TypeScript tests that the project compiles with tsc, so that its runner is given other files."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from featledger.source.paths import is_within, resolve
from featledger.source.trees import Sources

_TYPESCRIPT = re.compile(r"(?<!\.d)\.([cm]?)tsx?$")
_SCRIPT = re.compile(r"(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)")
_TSC = re.compile(r"(?:npx )?tsc(?: (?:-p|--project|-b|--build)(?: ([\w./-]+))?)?")
_DEEPEST = 3


class Compiled(NamedTuple):
    build: str  # the command that compiles the test
    name: str  # of its output, from the root


def compiled(
    sources: Sources, name: str, folder: str, scripts: Mapping[str, str], runner: str
) -> Compiled | None:
    """How a test is built, if one of its package's scripts compiles it and gives the runner the output."""
    if not _TYPESCRIPT.search(name):
        return None
    for key, text in scripts.items():
        before, is_called, arguments = text.partition(f"{runner} ")
        steps = [f"npm run pre{key}", *map(str.strip, before.split("&&")[:-1])] if is_called else []
        places = [resolve(folder, word.strip("'\"")) for word in arguments.split() if word[0] != "-"]
        for step in steps:
            for config in _configs(step, scripts, _DEEPEST):
                output = _output(sources, name, resolve(folder, config))
                if output and any(is_named(output, place) for place in places):
                    return Compiled(f"npx {step}" if step.startswith("tsc") else step, output)
    return None


def is_named(name: str, place: str) -> bool:
    """Whether a path, a folder or a wildcard covers a file."""
    return is_within(name, place) or fnmatchcase(name, place.replace("**/", "*"))


def sources_of(output: str, names: Iterable[str]) -> list[str]:
    """The TypeScript files that an output may come from: those whose paths end most like its own."""
    ours = output.split("/")[::-1]
    shared = {
        name: len(posixpath.commonprefix([ours, _as_javascript(name).split("/")[::-1]]))
        for name in names
        if _TYPESCRIPT.search(name)
    }
    most = max(shared.values(), default=0)
    return [name for name, count in shared.items() if count == most > 0]


def _configs(step: str, scripts: Mapping[str, str], depth: int) -> Iterator[str]:
    """The config of each call of tsc that a step leads to."""
    if call := _TSC.fullmatch(step):
        path = call[1] or "."
        yield path if path.endswith(".json") else f"{path}/tsconfig.json"
    elif depth and (called := _SCRIPT.fullmatch(step)):
        for inner in scripts.get(called[1], "").split("&&"):
            yield from _configs(inner.strip(), scripts, depth - 1)


def _output(sources: Sources, name: str, config: str) -> str | None:
    home, out = posixpath.dirname(config), _folder_option(sources, config, "outDir", _DEEPEST)
    if out is None:
        return _as_javascript(name)
    if (root := _folder_option(sources, config, "rootDir", _DEEPEST)) is None:
        # tsc then takes the deepest folder that holds all its input.
        listed = re.search(r'"include"\s*:\s*\[([^]]*)', sources.text(config))
        places = [resolve(home, each) for each in re.findall(r'"([^"]+)"', listed[1] if listed else '"."')]
        inputs = (n for n in sources if _TYPESCRIPT.search(n) and any(is_named(n, p) for p in places))
        root = posixpath.commonpath([posixpath.dirname(each) for each in (name, *inputs)])
    return resolve(out, _as_javascript(name).removeprefix(f"{root}/")) if is_within(name, root) else None


def _folder_option(sources: Sources, config: str, option: str, depth: int) -> str | None:
    """From the config, or from one that it extends."""
    home, text = posixpath.dirname(config), re.sub(r"(?m)^\s*(?://|/\*).*", "", sources.text(config))
    if found := re.search(rf'"{option}"\s*:\s*"([^"]*)"', text):
        return resolve(home, found[1])
    if depth and (parent := re.search(r'"extends"\s*:\s*"(\.[^"]*?)(?:\.json)?"', text)):
        return _folder_option(sources, resolve(home, f"{parent[1]}.json"), option, depth - 1)
    return None


def _as_javascript(name: str) -> str:
    return _TYPESCRIPT.sub(r".\1js", name)
