"""Before a shell command: a person's verb is refused, but only where it would really run."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise

from featledger.agents.hooks.advice import ASK
from featledger.agents.hooks.after_tool import note_what_is_there
from featledger.agents.hooks.event import Event
from featledger.agents.hooks.prefilter import PERSONAL
from featledger.project import Project
from featledger.shell.syntax import split_commands

_US = re.compile(r"featledger(?:_cli(?:\.main|\.__main__)?|@\S+|==\S+)?")
_PYTHON = re.compile(r"python[\d.]*")
_SHELLS = ("sh", "bash", "zsh", "dash")
# Programs that run the command behind them, with those of their options that take a value.
_WRAPPERS = {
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
}
_NO_PROGRAM = re.compile(r"run|tool|[\d.]+[smhd]?|\w+=.*|-.*", re.DOTALL)
_VALUED = ("--ledger", "--path", "--reason", "--command", "--description")
# Single quotes and a backslash keep the shell from running a substitution; double quotes do not.
_SUBSTITUTION = re.compile(r"""\\.|"|'|\$\(([^()]*)\)|`([^`]*)`""", re.DOTALL)
_HEREDOC = re.compile(
    r"""^(?P<before>[^\n]*?)(?<!<)<<-?[ ]*\\?(?P<quote>['"]?)(?P<end>\w[\w.-]*)(?P=quote)(?P<rest>[^\n]*)\n
    (?P<body>.*?)^[ \t]*(?P=end)$""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_DEEPEST = 5

_INSTEAD = {
    "attest": 'Run `featledger verify ID`, or `featledger claim ID --note "what you saw"` '
    "if the item has no command.",
    "deprecate": 'Run `featledger block ID --reason "why it should go"`.',
    "accept": "Leave the edit for a person to review, and go on: `featledger verify ID` still runs.",
}


def deny_command(project: Project, event: Event) -> str | None:
    note_what_is_there(project)
    if not (verb := personal_verb(event.command or "")):
        return None
    instead = _INSTEAD.get(verb, ASK)
    return f"`featledger {verb}` is for a person to run, so this command was not run. {instead}"


def personal_verb(command: str) -> str | None:
    return next(filter(None, map(_personal, _our_calls(command, _DEEPEST))), None)


def _personal(arguments: Sequence[str]) -> str | None:
    if "--help" in arguments or "-h" in arguments:
        return None
    verb, action, *_ = *_operands(arguments), "", ""
    if verb not in PERSONAL:
        return None
    for word in PERSONAL[verb]:
        if word == action or (word.startswith("-") and word in arguments):
            return f"{verb} {word}"
    return None if PERSONAL[verb] else verb


def _operands(arguments: Sequence[str]) -> Iterator[str]:
    for previous, word in pairwise(["", *arguments]):
        if not word.startswith("-") and previous not in _VALUED:
            yield word


def _our_calls(script: str, depth: int) -> Iterator[Sequence[str]]:
    """The arguments of each call of featledger."""
    if not depth or "featledger" not in script:
        return
    heredocs = list(_HEREDOC.finditer(script)) if "<<" in script else []
    script = _HEREDOC.sub(r"\g<before>\g<rest>", script) if heredocs else script
    scripts = [each["body"] for each in heredocs if each["before"].split()[-1:] in ([sh] for sh in _SHELLS)]
    scripts += _substitutions(script)
    for quoted in split_commands(script):
        program, *arguments = _unwrapped([_unquoted(word) for word in quoted]) or [""]
        program = os.path.basename(program)
        if _US.fullmatch(program):
            yield arguments
        elif _PYTHON.fullmatch(program):
            yield from _as_module(arguments)
        elif program == "eval":
            scripts.append(" ".join(arguments))
        elif program in _SHELLS:
            pairs = pairwise(arguments)
            scripts += [text for flag, text in pairs if re.fullmatch(r"-[a-z]*c[a-z]*", flag)][:1]
    for inner in scripts:
        yield from _our_calls(inner, depth - 1)


def _substitutions(script: str) -> Iterator[str]:
    quote = ""
    for found in _SUBSTITUTION.finditer(re.sub(r"(?m)(?:^|\s)#.*$", "", script)):
        if found[0] in ("'", '"'):
            quote = "" if quote == found[0] else quote or found[0]
        elif quote != "'" and (inner := found[1] or found[2]):
            yield inner


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def _unwrapped(words: list[str]) -> list[str]:
    while words and (wrapper := os.path.basename(words[0])) in _WRAPPERS:
        valued, words = _WRAPPERS[wrapper].split(), words[1:]
        if wrapper == "command" and words[:1] in (["-v"], ["-V"]):
            return []
        while words and _NO_PROGRAM.fullmatch(words[0]):
            words = words[2:] if words[0] in valued else words[1:]
    return words


def _as_module(arguments: list[str]) -> Iterator[Sequence[str]]:
    at = next((at for at, word in enumerate(arguments) if not word.startswith("-")), None)
    if at is not None and "-c" not in arguments[:at] and _US.fullmatch(os.path.basename(arguments[at])):
        yield arguments[at + 1 :]
