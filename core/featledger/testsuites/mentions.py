"""The calls of test runners in a project's CI files, Makefiles, package.json, scripts and docs.

Nothing that is read here is run as it stands. Callers take single words from a call, and drop the rest.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from featledger.shell.launchers import unwrap
from featledger.shell.script import commands, parse
from featledger.source.paths import folders_above, resolve
from featledger.source.trees import Sources
from featledger.testsuites.runners._javascript import scripts

# The most trusted first: what a machine runs cannot be out of date.
_PLACES = (
    r"\.(?:github/workflows|circleci)/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.travis\.yml|azure-pipelines\.yml",
    r"(?:.*/)?(?:GNUmakefile|[Mm]akefile|[Jj]ustfile)",
    r"(?:.*/)?package\.json",
    r"(?:.*/)?(?:init|(?:run[_-])?tests?)\.sh",
    r"(?i:(?:[^/]+/)?(?:readme|contributing|agents|claude|develop\w*|testing)\.(?:md|rst|txt))",
)
_MOST_FILES = 40
_LONGEST_LINE = 400
_LEAD = re.compile(r"\s*+(?:- )?(?:(?:run|script|command): *+)?(?:[$%] |[@+-](?=[\w.]))?")
_HERE = re.compile(r"\$\{\{ *github\.workspace *\}\}|\$[({]?(?:PWD|CURDIR|pwd|GITHUB_WORKSPACE)\b[)}]?")
_DEFINITION = re.compile(r"(?m)^(\w++) *+[:?]?= *+([\w ./$(){}-]++)$")
_YAML_VARIABLE = re.compile(r"""(?m)^ *+([A-Z_]++): *+["']?([^"'\n#]*+)""")
_YAML_FOLDER = re.compile(r"""working[-_]directory: *+["']?([\w./-]++)""")


class Mention(NamedTuple):
    folder: str  # relative to the root
    variables: tuple[str, ...]  # NAME=value
    launcher: tuple[str, ...]  # the words up to the program, and the program
    program: str
    arguments: tuple[str, ...]


def mentions(sources: Sources, programs: frozenset[str]) -> list[Mention]:
    """The calls of these programs, the most trusted first."""
    folders = {folder for name in sources for folder in folders_above(name)}
    matters = re.compile(rf"\b(?:cd|export|{'|'.join(map(re.escape, programs))})\b")
    found: list[Mention] = []
    for place in map(re.compile, _PLACES):
        for name in sorted(filter(place.fullmatch, sources), key=lambda name: name.count("/"))[:_MOST_FILES]:
            for folder, variables, lines in _blocks(sources, name):
                wanted = (line for line in lines if len(line) <= _LONGEST_LINE and matters.search(line))
                found += _calls(wanted, folder if folder in folders else "", variables, folders)
    return list(dict.fromkeys(each for each in found if each.program in programs))


def _blocks(sources: Sources, name: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each run of lines that one shell would read, with the folder and the variables that it starts with."""
    text = _HERE.sub(".", sources.text(name)).replace("\\\n", " ")
    home = posixpath.dirname(name)
    if name.endswith((".yml", ".yaml")):
        for job in re.split(r"(?m)^(?= {0,2}[\w-]++: *$)", text):
            head, *steps = re.split(r"(?m)^(?= *+- )", job)
            for step in (head, *steps):
                folder = _YAML_FOLDER.search(step) or _YAML_FOLDER.search(head)
                pairs = _YAML_VARIABLE.findall(f"{text.partition('jobs:')[0]}\n{head}\n{step}")
                variables = [f"{key}={value.strip()}" for key, value in pairs]
                yield resolve("", folder[1]) if folder else "", variables, step.split("\n")
    elif name.endswith(".json"):
        yield from ((home, [], [script]) for script in scripts(sources, home).values())
    elif name.endswith(".sh"):
        yield _project_of(sources, name), [], text.split("\n")
    elif name.endswith("file"):
        for key, value in reversed(_DEFINITION.findall(text)):
            text = text.replace(f"$({key})", value.strip()).replace(f"${{{key}}}", value.strip())
        exported = [f"{key}={value}" for key, value in re.findall(r"(?m)^export (\w+) *[:?]?= *(\S+)", text)]
        yield from ((home, exported, [line]) for line in text.split("\n") if line.startswith(("\t", " ")))
    else:
        home = _project_of(sources, name)
        for at, part in enumerate(re.split(r"(?m)^ *+```.*", text)):
            if at % 2:
                yield home, [], part.split("\n")
            else:
                code = re.findall(r"(?m)`([^`\n]++)`|^(?: {3,}|\t)(\S.*)", part)
                yield from ((home, [], [inline or indented]) for inline, indented in code)


def _project_of(sources: Sources, name: str) -> str:
    return sources.nearest(name, "pyproject.toml", "requirements.txt", "package.json", "Gemfile") or ""


def _calls(lines: Iterator[str], folder: str, variables: list[str], folders: set[str]) -> Iterator[Mention]:
    variables = list(variables)
    for line in lines:
        text = _LEAD.sub("", line, count=1).strip()
        text = text[1:-1] if re.fullmatch(r"""(["']).*\1""", text) else text
        start = folder
        for command in commands(parse(text)):
            if command.words[:1] == ("export",):
                variables += command.words[1:]
            elif command.words[:1] == ("cd",):
                # The folder that a README has just cloned into is not one of ours.
                target = resolve(start, posixpath.join(command.folder, command.words[-1]))
                folder = target if target in folders and not text.startswith("(") else folder
            elif command.words:
                inner = unwrap(command)
                launcher = command.words[: len(command.words) - len(inner.words) + 1]
                given = (*variables, *command.assignments, *(w for w in launcher if re.match(r"\w+=", w)))
                here = resolve(start, inner.folder)
                here = here if here in folders else start
                yield Mention(here, given, launcher, inner.words[0], inner.words[1:])
