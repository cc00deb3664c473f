"""Finds the program behind a launcher such as `env`, `npx`, `uv run`, `python -m` or `bash -c`."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from featledger.shell.script import Command, Script, commands, parse

SHELLS = ("sh", "bash", "zsh", "dash")
# Each launcher, with those of its options that take a value.
_LAUNCHERS = {
    "env": "-u --unset -C --chdir",
    "sudo": "-u --user -g --group",
    "timeout": "-s --signal -k --kill-after",
    "nice": "-n",
    "xargs": "-I -n -P -L -d -a",
    "uv": "--with --from --project --directory --python -p --package --extra --group --env-file",
    "uvx": "--with --from --python -p",
    "pipx": "--spec --python",
    "conda": "-n --name -p --prefix",
    "micromamba": "-n --name -p --prefix",
    **dict.fromkeys(("poetry", "pdm", "pipenv", "hatch", "pixi", "rye"), ""),
    **dict.fromkeys(("time", "nohup", "setsid", "exec", "command", "stdbuf"), ""),
    "python": "-W -X",
    **dict.fromkeys(("npx", "bunx", "pnpm", "yarn", "coverage"), ""),
}
_NO_PROGRAM = re.compile(r"run|tool|[\d.]+[smhd]?|\w+=.*|-.*", re.DOTALL)
_RUNS_NO_PROGRAM = {("command", "-v"), ("command", "-V"), ("python", "-c")}


def unwrap(command: Command) -> Command:
    """The command without its launchers. Its first word is the program's name, without a folder."""
    words, folder = command.words, command.folder
    while words and (name := re.sub(r"(?<=^python)[\d.]+$", "", posixpath.basename(words[0]))) in _LAUNCHERS:
        words = words[1:]
        while words and _NO_PROGRAM.fullmatch(words[0]):
            if (name, words[0]) in _RUNS_NO_PROGRAM:
                return command._replace(words=(name, *words))
            takes_value = words[0] in _LAUNCHERS[name].split()
            if takes_value and words[0] in ("-C", "--chdir", "--directory"):
                folder = posixpath.join(folder, *words[1:2])
            words = words[1 + takes_value :]
    program, *arguments = words or ("",)
    return command._replace(words=(posixpath.basename(program), *arguments), folder=folder)


def inline_script(program: str, command: Command) -> str | None:
    """The text that `eval` or a shell is given to run."""
    if program not in SHELLS:
        return " ".join(command.words[1:]) if program == "eval" else None
    given = (text for flag, text in pairwise(command.words) if re.fullmatch(r"-[a-z]*c[a-z]*+", flag))
    return next(given, command.heredoc or None)


def programs(script: Script, depth: int = 5) -> Iterator[Command]:
    """Everything that the script may run, unwrapped, also in substitutions and inline scripts."""
    for command in map(unwrap, commands(script) if depth else ()):
        yield command
        text = inline_script(command.words[0], command)
        for inner in (*command.substitutions, *([parse(text)] if text else ())):
            yield from programs(inner, depth - 1)
