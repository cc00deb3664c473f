"""Commands that exit 0 whatever the project does. In doubt, a command can fail."""

import re
import shlex
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from featledger.shell.syntax import TOKEN

_LONGEST = 20_000
_ALWAYS_OK = {"true", ":", "echo", "printf", "pwd"}
_FILTERS = {"cat", "tee", "head", "tail"}
_SHELLS = {"bash", "sh", "zsh", "dash"}
_MAY_LEAVE = {"source", ".", "eval", "exec", "trap", "kill", "return"}
_NOT_FOLLOWED = {"for", "while", "until", "case", "select", "function", "[["}
_CLOSERS = {")", "}", "then", "elif", "else", "fi", ""}
_SEPARATORS = {";", "\n", "&"}
_OPERATORS = {*_SEPARATORS, "&&", "||", "|", "(", ")", ""}
_ASSIGNMENT = re.compile(r"\w++=")
_CURL_FAILS = re.compile(r"--fail(?:-with-body)?$|-[sSLkvigI46N#]*+[fK]|--config$|[\"']?\$\{?[@*]")
_ERREXIT = re.compile(r"-[a-z]*e[a-z]*+|errexit")

CURL = "curl without --fail accepts any HTTP status. Add --fail, or test what it returns"
_SWALLOWED = "the command cannot fail, since its last part always succeeds. Drop that part"
_NO_CHECK = "the command cannot fail. Bind one that exits non-zero when the feature is broken"


def cannot_fail(command: str) -> str | None:
    """Why the command proves nothing and how to mend it, or None. Runs nothing and reads no file."""
    # ${NAME:?} ends the shell from inside any word, and a here-document's lines are not commands.
    if len(command) <= _LONGEST and not re.search(r"\w:?\?[^}\n]{0,200}\}|<<(?!<)", command):
        with suppress(ValueError, RecursionError):
            script = _Script(command, pipefail=True, errexit=False)
            if script.run() == _OK:
                return _SWALLOWED if script.checks else CURL if script.curls else _NO_CHECK
    return None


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


class _Script:
    """Follows lists, pipelines, groups and `if`. Raises ValueError at anything else."""

    def __init__(self, text: str, pipefail: bool, errexit: bool) -> None:
        self.checks = self.curls = False
        self._pipefail, self._errexit = pipefail, errexit
        self._tokens: deque[str] = deque()
        redirected = False
        for token in TOKEN.finditer(text):
            if token.lastgroup == "stray":
                raise ValueError(token[0])
            if token.lastgroup:
                if token.lastgroup != "redirect" and not redirected:
                    self._tokens.append(token[0])
                redirected = token.lastgroup == "redirect"

    def run(self) -> frozenset[bool]:
        ends = self._list("")
        return ends.goes_on | ends.exits

    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _take(self, *tokens: str) -> str:
        return self._tokens.popleft() if self._tokens and self._next() in tokens else ""

    def _list(self, *closers: str) -> _Ends:
        ends = _Ends(_OK)
        while self._next() not in _CLOSERS:
            if self._take(*_SEPARATORS):
                continue
            step = self._and_or()
            if self._take("&"):
                step = _Ends(_OK)
            elif self._errexit:
                step = _Ends(step.goes_on, step.exits | step.goes_on & _BAD)
            ends = ends.then(step, _EITHER)
        if self._next() not in closers:
            raise ValueError(self._next())
        return ends

    def _and_or(self) -> _Ends:
        ends = self._pipeline()
        while operator := self._take("&&", "||"):
            ends = ends.then(self._pipeline(), _OK if operator == "&&" else _BAD)
        return ends

    def _pipeline(self) -> _Ends:
        while self._take("\n"):
            pass
        negated = self._take("!")
        ends = self._command(piped=False)
        while self._take("|"):
            last = self._command(piped=True)
            earlier = (ends.goes_on | ends.exits) & _BAD if self._pipefail else frozenset()
            ends = _Ends(last.goes_on | last.exits | earlier)
        return _Ends(frozenset(not ok for ok in ends.goes_on), ends.exits) if negated else ends

    def _command(self, piped: bool) -> _Ends:
        if opener := self._take("(", "{"):
            ends = self._list(")" if opener == "(" else "}")
            self._tokens.popleft()
            return _Ends(ends.goes_on | ends.exits) if opener == "(" else ends
        if self._take("if"):
            return self._if()
        words = []
        while self._next() not in _OPERATORS:
            words.append(self._tokens.popleft())
        if not words or words[0] in _NOT_FOLLOWED or self._next() == "(":
            raise ValueError(words)
        while len(words) > 1 and _ASSIGNMENT.match(words[0]):
            del words[0]
        return self._program(words[0].removeprefix("/usr").removeprefix("/bin/"), words[1:], piped)

    def _if(self) -> _Ends:
        test = self._list("then")
        self._tokens.popleft()
        yes = self._list("elif", "else", "fi")
        closer = self._tokens.popleft()
        no = self._if() if closer == "elif" else self._list("fi") if closer == "else" else _Ends(_OK)
        if closer == "else":
            self._tokens.popleft()
        return _Ends(yes.goes_on | no.goes_on, test.exits | yes.exits | no.exits)

    def _program(self, name: str, arguments: list[str], piped: bool) -> _Ends:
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
        if name in _SHELLS and len(arguments) > 1 and re.fullmatch(r"-[a-z]*c[a-z]*+", arguments[-2]):
            return self._shell(arguments[:-1], arguments[-1])
        self.checks = True
        return _Ends(_EITHER, _EITHER if name in _MAY_LEAVE else frozenset())

    def _shell(self, options: list[str], quoted: str) -> _Ends:
        [text] = shlex.split(quoted)
        inner = _Script(text, "pipefail" in options, any(map(_ERREXIT.fullmatch, options)))
        ends = inner.run()
        self.checks |= inner.checks
        self.curls |= inner.curls
        return _Ends(ends)
