"""Commands that exit 0 whatever the project does. In doubt, a command can fail."""

import re
from contextlib import suppress
from dataclasses import dataclass

from featledger.shell.launchers import SHELLS, inline_script
from featledger.shell.script import Command, Group, Script, commands, parse
from featledger.shell.steps import (
    Role,
    is_housekeeping,
    is_lenient_after,
    is_query,
    only_reports,
    roles,
    without_report,
)

_LONGEST = 20_000
_ALWAYS_OK = {"true", ":", "echo", "printf", "pwd"}
_FILTERS = {"cat", "tee", "head", "tail"}
_MAY_LEAVE = {"source", ".", "eval", "exec", "trap", "kill", "return"}
_CURL_FAILS = re.compile(r"--fail(?:-with-body)?$|-[sSLkvigI46N#]*+[fK]|--config$|\$\{?[@*]")
_ERREXIT = re.compile(r"-[a-z]*e[a-z]*+|errexit")

CURL = "curl without --fail accepts any HTTP status. Add --fail, or test what it returns"
_SWALLOWED = "the command cannot fail, since a part of it lets every failure through. Drop that part"
_NO_CHECK = "the command cannot fail. Bind one that exits non-zero when the feature is broken"


def cannot_fail(command: str) -> str | None:
    """Why the command proves nothing and how to mend it, or None. Runs nothing and reads no file."""
    # ${NAME:?} ends the shell from inside any word, and a here-document may be a script.
    if len(command) <= _LONGEST and not re.search(r"\w:?\?[^}\n]{0,200}\}|<<(?!<)", command):
        with suppress(ValueError, RecursionError):
            script = _as_run(parse(command))
            shell = _Shell(pipefail=True, errexit=False)
            if shell.statuses(script) == _OK:
                return _SWALLOWED if shell.checks else CURL if shell.curls else _NO_CHECK
            # `server & check || true; kill $!` can fail, but never because the check does.
            shell = _Shell(pipefail=True, errexit=False, trusts_chores=True)
            if shell.statuses(script) == _OK and (shell.checks or shell.curls):
                return _SWALLOWED if shell.checks else CURL
    return None


def _as_run(script: Script) -> Script:
    """A list as `strict` runs it. `check && echo PASS || echo FAIL` answers in words, so it stays."""
    if not (isinstance(script, Group) and script.kind == ";" and len(script.parts) > 1):
        return script
    if any(is_lenient_after(step, False) for step in script.parts):
        return script
    pairs = [(step, without_report(step)) for step in script.parts]
    return Group(
        ";", tuple(step if any(map(only_reports, commands(tried)[-1:])) else tried for step, tried in pairs)
    )


@dataclass(frozen=True, slots=True)
class _Ends:
    """The ways a piece of shell can end: True for status 0."""

    goes_on: frozenset[bool]
    exits: frozenset[bool] = frozenset()

    def then(self, other: "_Ends", when: frozenset[bool]) -> "_Ends":
        if self.goes_on.isdisjoint(when):
            return self
        return _Ends(self.goes_on - when | other.goes_on, self.exits | other.exits)


_OK, _BAD, _EITHER = frozenset({True}), frozenset({False}), frozenset({True, False})


class _Shell:
    """Follows lists, pipelines, groups and `if`. Raises ValueError at anything else.

    With `trusts_chores`, housekeeping always succeeds, and what runs in the background is no check.
    """

    def __init__(self, pipefail: bool, errexit: bool, trusts_chores: bool = False) -> None:
        self.checks = self.curls = self._lenient = False
        self._pipefail, self._errexit, self._trusts_chores = pipefail, errexit, trusts_chores

    def statuses(self, script: Script, piped: bool = False) -> frozenset[bool]:
        ends = self._program(script, piped) if isinstance(script, Command) else self._ends(script)
        return ends.goes_on | ends.exits

    def _ends(self, script: Script) -> _Ends:
        match script:
            case Command():
                return self._program(script, piped=False)
            case Group(";", parts):
                return self._list(parts)
            case Group("&&" | "||" as kind, (first, *rest)):
                ends = self._ends(first)
                for part in rest:
                    shows_log = self._trusts_chores and kind == "||" and _only_shows(part)
                    step = _Ends(_OK) if shows_log else self._ends(part)
                    ends = ends.then(step, _OK if kind == "&&" else _BAD)
                return ends
            case Group("|", parts):
                *earlier, last = (self.statuses(part, piped=at > 0) for at, part in enumerate(parts))
                return _Ends(last.union(*(each & _BAD for each in earlier if self._pipefail)))
            case Group("&") if self._trusts_chores:
                return _Ends(_OK)
            case Group("(" | "&" as kind, (part,)):
                statuses = self.statuses(part)
                return _Ends(statuses if kind == "(" else _OK)
            case Group("!", (part,)):
                ends = self._ends(part)
                return _Ends(frozenset(not ok for ok in ends.goes_on), ends.exits)
            case Group("if", parts):
                test, yes, no = map(self._ends, parts)
                return _Ends(yes.goes_on | no.goes_on, test.exits | yes.exits | no.exits)
        raise ValueError(script)

    def _list(self, steps: tuple[Script, ...]) -> _Ends:
        ends = _Ends(_OK)
        failed: frozenset[bool] = frozenset()
        for step, role in zip(steps, roles(steps, lenient=self._lenient, captured=False), strict=True):
            if not ends.goes_on:
                break
            self._lenient = is_lenient_after(step, self._lenient)
            own = self._ends(step)
            exits = own.exits | (failed if own.exits else frozenset())
            exits |= own.goes_on & _BAD if self._errexit else frozenset()
            counted = own.goes_on if role is Role.COUNTS or not own.goes_on else _OK
            failed |= counted & _BAD
            ends = _Ends(counted and counted | failed, ends.exits | exits)
        return ends

    def _program(self, command: Command, piped: bool) -> _Ends:
        program, *arguments = command.words or ("",)
        name = program.removeprefix("/usr").removeprefix("/bin/")
        if name in ("echo", "printf") and not all(map(is_query, command.substitutions)):
            return _Ends(_OK.union(*map(self.statuses, command.substitutions)))
        if name in _ALWAYS_OK or (piped and name in _FILTERS):
            return _Ends(_OK)
        if name == "exit":
            return _Ends(frozenset(), _OK if arguments == ["0"] else _EITHER)
        if name == "curl" and not any(map(_CURL_FAILS.match, arguments)):
            self.curls = True
            return _Ends(_OK)
        if name == "set":
            self._errexit |= any(map(_ERREXIT.fullmatch, arguments))
            self._pipefail |= "pipefail" in arguments
            return _Ends(_OK)
        if name in SHELLS and [inline_script(name, command)] == arguments[-1:]:
            errexit = any(map(_ERREXIT.fullmatch, arguments))
            inner = _Shell(name == "bash" or "pipefail" in arguments, errexit, self._trusts_chores)
            statuses = inner.statuses(parse(arguments[-1]))
            self.checks |= inner.checks
            self.curls |= inner.curls
            return _Ends(statuses)
        if self._trusts_chores and is_housekeeping(command):
            return _Ends(_OK)
        self.checks |= name != "wait" or not self._trusts_chores
        return _Ends(_EITHER, _EITHER if name in _MAY_LEAVE else frozenset())


def _only_shows(script: Script) -> bool:
    return all(each.words and each.words[0] in _FILTERS | _ALWAYS_OK for each in commands(script))
